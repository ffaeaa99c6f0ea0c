// The engines' shaders use the last row of an instance's matrix, and culling does not.
import type { Mirror } from './mirrors.js';

/** A matrix of zeros draws nothing, so it passes too. */
function isAffine(floats: Float32Array, at: number): boolean {
  if (floats[at + 3] !== 0 || floats[at + 7] !== 0 || floats[at + 11] !== 0) return false;
  if (floats[at + 15] === 1) return true;
  for (let k = 0; k < 16; k++) if (floats[at + k] !== 0) return false;
  return true;
}

/**
 * The function tells whether the first `count` matrices that the buffer holds are affine. It reads each once between uploads.
 * `offset` and `stride` are in bytes.
 */
export function createAffineCheck(mirror: Mirror, offset: number, stride: number): (count: number) => boolean {
  const floats = mirror.floats.subarray(offset / 4);
  const held = Math.floor((floats.length - 16) / (stride / 4)) + 1;
  let checkedVersion = mirror.version;
  let affineCount = 0;

  return (count) => {
    if (checkedVersion !== mirror.version) affineCount = 0;
    checkedVersion = mirror.version;
    const end = Math.min(count, held);
    while (affineCount < end && isAffine(floats, (affineCount * stride) / 4)) affineCount++;
    return affineCount >= end;
  };
}
