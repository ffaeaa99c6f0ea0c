// Bounds a mesh by its vertices. Its own bounding box holds all of its thin instances.
import { type Box, boxOf, emptyRange } from '../engines/box.js';
import type { Mirror } from '../engines/mirrors.js';
import type { Positions } from './internals/inputs.js';

const boxes = /* @__PURE__ */ new WeakMap<object, { mirror: Mirror; version: number; count: number; box: Box }>();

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
