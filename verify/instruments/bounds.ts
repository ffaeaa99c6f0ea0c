// Finds kernels that index a buffer or a global array past its end. Adapters mostly clamp such an index, but WGSL also lets it stop the thread.

import { closingOf, highestMarks } from './marks.js';

const GLOBAL =
  /var<(?:storage|uniform|workgroup|private)[^>]*>\s*(\w+)\s*:\s*(?:array<(?:\w+|\w+<\w+>)(?:,([^>]+))?>|(\w+))/g;
const MEMBER = /(\w+)\s*:\s*array<(?:\w+|\w+<\w+>)(?:,([^>]+))?>/g;
const CHECK = `
fn checkedIndex(index: u32, length: u32) -> u32 {
  if index >= length { markNumber(1); }
  return index;
}`;

/** Each array that is a global or a global's member, with the WGSL for its length. */
function arraysIn(code: string) {
  const arrayAt = (path: string, count?: string) => ({
    path,
    length: count ? `u32(${count})` : `arrayLength(&${path})`,
  });
  return [...code.matchAll(GLOBAL)].flatMap(([, name, count, type]) => {
    if (!type) return arrayAt(name, count);
    const members = new RegExp(`struct ${type}\\s*\\{[^}]*`).exec(code)?.[0] ?? '';
    return [...members.matchAll(MEMBER)].map(([, member, length]) => arrayAt(`${name}.${member}`, length));
  });
}

function withChecks(code: string): string {
  let checked = code;
  for (const { path, length } of arraysIn(code)) {
    // From the last to the first, so that an index within an index keeps its place.
    for (const { index } of [...checked.matchAll(new RegExp(`(?<![\\w.])${path}\\[`, 'g'))].reverse()) {
      if (isShadowed(checked, path.split('.')[0], index)) continue;
      const start = index + path.length + 1;
      const end = closingOf(checked, start - 1);
      checked = `${checked.slice(0, start)}checkedIndex(u32(${checked.slice(start, end)}), ${length})${checked.slice(end)}`;
    }
  }
  return checked + CHECK;
}

/** Whether the function that holds a place has declared a name of its own by then. */
function isShadowed(code: string, name: string, at: number): boolean {
  return new RegExp(`\\b(?:let|var) ${name}\\b|[(,]\\s*${name}\\s*:`).test(code.slice(code.lastIndexOf('fn ', at), at));
}

/** Runs `work` on the device with checks in its kernels. For each kernel that ran, tells whether it stayed within its buffers. */
export async function staysInBounds(device: GPUDevice, work: (checking: GPUDevice) => Promise<unknown>) {
  const marks = await highestMarks(device, withChecks, work);
  return Object.fromEntries(Object.entries(marks).map(([kernel, mark]) => [kernel, mark === 0]));
}
