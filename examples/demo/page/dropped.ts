// The files that a visitor drops, with all that is in any folder among them.
import type { ChosenFile } from '../model.js';

export const chosenFile = (file: File): ChosenFile => ({ path: file.name, read: () => file.arrayBuffer() });

/** Call this during the event: its items are gone afterwards. A folder comes before its files, and cannot be read. */
export async function droppedFiles({ items }: DataTransfer): Promise<ChosenFile[]> {
  const lists = Array.from(items, (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry) : file ? [chosenFile(file)] : [];
  });
  return (await Promise.all(lists)).flat();
}

async function filesIn(entry: FileSystemEntry): Promise<ChosenFile[]> {
  const path = entry.fullPath.slice(1);
  if (entry.isFile) {
    const open = () => new Promise<File>((...settle) => (entry as FileSystemFileEntry).file(...settle));
    return [{ path, read: async () => (await open()).arrayBuffer() }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const entries: FileSystemEntry[] = [];
  // They come a hundred at a time.
  for (let known = -1; entries.length > known; ) {
    known = entries.length;
    entries.push(...(await new Promise<FileSystemEntry[]>((...settle) => reader.readEntries(...settle))));
  }
  // Hidden files include those in which macOS keeps notes on a model, under the model's own ending.
  const shown = entries.filter(({ name }) => !name.startsWith('.')).sort((a, b) => a.name.localeCompare(b.name));
  return [{ path }, ...(await Promise.all(shown.map(filesIn))).flat()];
}
