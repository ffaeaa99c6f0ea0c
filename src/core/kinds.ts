/** The shape of a bounding volume. See docs/volumes.md for the layouts. */
export type Kind = 'sphere' | 'aabb' | 'obb' | 'dop14' | 'dop18' | 'dop26';

/** Volumes of one kind, packed one after another with no padding. */
export interface Volumes {
  kind: Kind;
  data: Float32Array;
}

/** What differs between kinds. `name` and `shape` end the names of the WGSL functions. */
export const KINDS = {
  sphere: { floats: 4, name: 'Sphere', shape: 'Sphere' },
  aabb: { floats: 6, name: 'Aabb', shape: 'Aabb' },
  obb: { floats: 12, name: 'Obb', shape: 'Obb' },
  dop14: { floats: 14, name: 'Dop14', shape: 'Dop' },
  dop18: { floats: 18, name: 'Dop18', shape: 'Dop' },
  dop26: { floats: 26, name: 'Dop26', shape: 'Dop' },
} as const;

/** How many floats one volume of a kind takes. */
export function floatsPerVolume(kind: Kind): number {
  return KINDS[kind].floats;
}

export function isDop(kind: Kind): boolean {
  return KINDS[kind].shape === 'Dop';
}

/** The defines that specialise a kernel for a kind. */
export function kindDefines(kind: Kind) {
  const { name, shape, floats } = KINDS[kind];
  return { Kind: name, Shape: shape, WORDS: floats };
}
