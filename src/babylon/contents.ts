// What culling must know of a mesh's positions and matrices, worked out again only after an upload.
import { type Box, boxOf, emptyRange } from '../engines/box.js';
import type { Positions } from './internals.js';
import type { Mirror } from './mirrors.js';

const boxes = new WeakMap<object, { mirror: Mirror; version: number; count: number; box: Box }>();
const affineCounts = new WeakMap<Mirror, { version: number; count: number }>();

/** The same array while the positions are unchanged. */
export function boxAround(positions: Positions, mirror: Mirror): Box {
  const { identity, offset, stride, size, componentBytes, count, read } = positions;
  const known = boxes.get(identity);
  if (known?.mirror === mirror && known.version === mirror.version && known.count === count) return known.box;
  const data = new DataView(mirror.floats.buffer);
  const end = Math.min(offset + count * stride, data.byteLength - size * componentBytes + 1);
  const range = emptyRange();
  for (let at = offset; at < end; at += stride) {
    for (let k = 0; k < 3; k++) {
      const coordinate = k < size ? read(data, at + k * componentBytes) : 0;
      range[k] = Math.min(range[k], coordinate);
      range[k + 3] = Math.max(range[k + 3], coordinate);
    }
  }
  const box = boxOf(range);
  boxes.set(identity, { mirror, version: mirror.version, count, box });
  return box;
}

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
