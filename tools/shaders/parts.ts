// Cuts shader files into parts that a bundler can drop, and finds those that a kernel may reach under any options.
import { dirname } from 'node:path';
import { declarationsIn } from '../../src/gpu/shader-text.js';
import { type Block, closureOf, linesOf, type ShaderFile } from './dialect.js';

/** One declaration, or a directive's block of several. */
export interface Part {
  file: ShaderFile;
  index: number;
  blocks: Block[];
}

export function partsOf(file: ShaderFile): Part[] {
  const parts: Part[] = [];
  for (const block of file.blocks) {
    const startsDeclaration = /^[\w@]/.test(linesOf([block])[0]?.text ?? '');
    if (startsDeclaration || parts.length === 0) parts.push({ file, index: parts.length, blocks: [] });
    parts[parts.length - 1].blocks.push(block);
  }
  return parts;
}

// A word that goes on with an option, such as `load$Kind`, may become any name that starts as it does.
const mayBe = (word: string, name: string) =>
  word === name || (word.endsWith('$') && name.startsWith(word.slice(0, -1)));

/** The kernel's own parts, and those of its includes that they or the entry point lead to. A constant that `shorten` writes out leads nowhere. */
export function partsReachedBy(kernel: ShaderFile, shorten = (word: string) => word): Part[] {
  const all = closureOf(kernel)
    .flatMap(partsOf)
    .map((part) => {
      const text = linesOf(part.blocks)
        .map((line) => line.text)
        .join('\n');
      const names = declarationsIn(text).map(({ name, text }) => (text.includes(` ${name}$`) ? `${name}$` : name));
      return { part, names, words: [...new Set(text.match(/(?<![\w$.])\w+\$?/g))] };
    });
  const reached = new Set(all.filter(({ part, names }) => part.file === kernel || names.includes('entry')));
  const tried = new Set<string>();
  for (const { words } of reached) {
    for (const word of words.filter((each) => !tried.has(each))) {
      tried.add(word);
      if (/^\d/.test(shorten(word))) continue;
      for (const other of all)
        if (other.names.some((name) => mayBe(word, name) || mayBe(name, word))) reached.add(other);
    }
  }
  return all.filter((each) => reached.has(each) || each.names.includes('')).map(({ part }) => part);
}

/** Gives the groups that some parts belong to. A module exports a group as one. */
export type Grouping = (parts: Part[]) => Part[][];

/**
 * Groups the parts of a file that the same folders' kernels reach. An app takes most of a folder's kernels or none, and
 * naming finer groups costs more bytes than it saves.
 */
export function groupingFor(kernels: ShaderFile[], shorten?: (word: string) => string): Grouping {
  const placeOf = ({ file, index }: Part) => `${file.path} ${index}`;
  const folders = new Map<string, Set<string>>();
  for (const kernel of kernels) {
    for (const place of partsReachedBy(kernel, shorten).map(placeOf))
      folders.set(place, (folders.get(place) ?? new Set<string>()).add(dirname(kernel.path)));
  }
  const keyOf = (part: Part) => `${part.file.path} ${[...(folders.get(placeOf(part)) ?? [])].sort()}`;
  return (parts) => {
    const files = new Map(parts.map((part) => [keyOf(part), part.file]));
    return [...files].map(([key, file]) => partsOf(file).filter((part) => keyOf(part) === key));
  };
}
