// Bounds a mesh by its vertices. Its own bounding box holds all of its thin instances.
import type { Box } from '../engines/box.js';
import type { Mirror } from '../engines/mirrors.js';
import { boxOfPositions } from '../engines/stored-positions.js';
import type { Positions } from './internals/inputs.js';

const boxes = /* @__PURE__ */ new WeakMap<object, { mirror: Mirror; version: number; count: number; box: Box }>();

/** The same array while the positions are unchanged. */
export function boxAround(positions: Positions, mirror: Mirror): Box {
  const { identity, count } = positions;
  const known = boxes.get(identity);
  if (known?.mirror === mirror && known.version === mirror.version && known.count === count) return known.box;
  const box = boxOfPositions(mirror.floats.buffer, positions);
  boxes.set(identity, { mirror, version: mirror.version, count, box });
  return box;
}
