// Some engines' shaders use the last row of an instance's matrix, and culling does not.
import { forChangedItems, type Items } from './uploads/contents.js';

/** A matrix of zeros draws nothing, so it passes too. */
function isAffine(floats: Float32Array, at: number): boolean {
  if (floats[at + 3] !== 0 || floats[at + 7] !== 0 || floats[at + 11] !== 0) return false;
  if (floats[at + 15] === 1) return true;
  for (let k = 0; k < 16; k++) if (floats[at + k] !== 0) return false;
  return true;
}

/** The function tells whether the first `count` matrices are affine. It reads each once between its changes. */
export function createAffineCheck(matrices: Items): (count: number) => boolean {
  const { contents, offset, stride } = matrices;
  let checkedVersion = contents.version;
  let affineCount = 0;

  /** The first from `first` on that is not, or else `end`. */
  function firstOther(first: number, end: number): number {
    let id = first;
    while (id < end && isAffine(contents.floats as Float32Array, offset + id * stride)) id++;
    return id;
  }

  function recheck(first: number, end: number): void {
    const other = firstOther(first, Math.min(end, affineCount));
    if (other < Math.min(end, affineCount)) affineCount = other;
  }

  return (count) => {
    if (checkedVersion !== contents.version) {
      const changes = contents.changesSince(checkedVersion);
      if (changes) forChangedItems(matrices, changes, recheck);
      else affineCount = 0;
      checkedVersion = contents.version;
    }
    if (affineCount < count) affineCount = firstOther(affineCount, count);
    return affineCount >= count;
  };
}
