import type { Mirror } from '../engines/mirrors.js';

/** How many of a buffer's first matrices are known to be affine. */
const affineCounts = /* @__PURE__ */ new WeakMap<Mirror, { version: number; count: number }>();

/** The engine's shaders use a matrix's last row, and culling does not. A matrix of zeros draws nothing, so it passes. */
export function areAffine(mirror: Mirror, count: number): boolean {
  const { floats, version } = mirror;
  let known = affineCounts.get(mirror);
  if (known?.version !== version) {
    known = { version, count: 0 };
    affineCounts.set(mirror, known);
  }
  const end = Math.min(16 * count, floats.length - 15);
  let at = 16 * known.count;
  for (; at < end; at += 16) {
    const isAffine = floats[at + 3] === 0 && floats[at + 7] === 0 && floats[at + 11] === 0 && floats[at + 15] === 1;
    if (!isAffine && !isZero(floats, at)) break;
  }
  known.count = at / 16;
  return at >= end;
}

function isZero(floats: Float32Array, at: number): boolean {
  for (let k = 0; k < 16; k++) if (floats[at + k] !== 0) return false;
  return true;
}
