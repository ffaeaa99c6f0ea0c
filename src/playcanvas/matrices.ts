// The matrices in a mirror of an instance buffer, as the shared culling takes them.
import type { Items } from '../engines/job.js';
import type { Mirror } from '../engines/mirrors.js';

export type Matrices = ReturnType<typeof matricesIn>;

/** `offset` and `stride` are in bytes. */
export function matricesIn(mirror: Mirror, offset: number, stride: number) {
  const version = () => mirror.version;
  const floats = mirror.floats.subarray(offset / 4);
  let checkedVersion = Number.NaN;
  let affineCount = 0;

  /** The engine's shader uses a matrix's last row, and culling does not. A matrix of zeros draws nothing either way. */
  function isAffine(at: number): boolean {
    if (floats[at + 3] !== 0 || floats[at + 7] !== 0 || floats[at + 11] !== 0) return false;
    if (floats[at + 15] === 1) return true;
    for (let k = 0; k < 16; k++) if (floats[at + k] !== 0) return false;
    return true;
  }

  return {
    mirror,
    offset,
    /** From the first matrix on. */
    floats,
    items: { contents: mirror.floats, offset, stride, version } satisfies Items,
    /** All of each instance's data. */
    columns: [{ items: { contents: mirror.floats, offset: 0, stride, version }, withId: false }],

    areAffine(count: number): boolean {
      if (checkedVersion !== mirror.version) affineCount = 0;
      checkedVersion = mirror.version;
      while (affineCount < count && isAffine((affineCount * stride) / 4)) affineCount++;
      return affineCount >= count;
    },
  };
}
