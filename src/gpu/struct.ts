import type { StructLayout } from './kernel-types.js';

/** Sets some integer members of one item in an array of WGSL structs. */
export function setMembers<Member extends string>(
  words: Uint32Array,
  layout: StructLayout<Member>,
  item: number,
  values: Partial<Record<Member, number>>,
): void {
  for (const member in values) words[item * layout.words + layout.at[member]] = values[member] as number;
}
