// The matrices in a mirror of an instance buffer, as the shared culling takes them.
import { createAffineCheck } from '../engines/affine.js';
import type { Items } from '../engines/job.js';
import type { Mirror } from '../engines/mirrors.js';

export type Matrices = ReturnType<typeof matricesIn>;

/** `offset` and `stride` are in bytes. */
export function matricesIn(mirror: Mirror, offset: number, stride: number) {
  const version = () => mirror.version;
  const floats = mirror.floats.subarray(offset / 4);

  return {
    mirror,
    offset,
    /** From the first matrix on. */
    floats,
    items: { contents: mirror.floats, offset, stride, version } satisfies Items,
    /** All of each instance's data. */
    columns: [{ items: { contents: mirror.floats, offset: 0, stride, version }, withId: false }],
    areAffine: createAffineCheck(mirror, offset, stride),
  };
}
