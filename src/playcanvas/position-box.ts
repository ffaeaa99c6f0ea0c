// Bounds a mesh by its vertices. Its own `aabb` may be out of date, or set by hand to hold all of its instances.
import type { VertexBuffer } from 'playcanvas';
import type { Box } from '../engines/box.js';
import type { Mirror } from '../engines/mirrors.js';
import { boxOfPositions } from '../engines/stored-positions.js';
import { positionLayoutOf } from './internals/vertex-formats.js';

const boxes = /* @__PURE__ */ new WeakMap<Mirror, { version: number; box: Box }>();

/** The same array while the buffer is unchanged. Null if it has no positions. */
export function boxAround(buffer: VertexBuffer, mirror: Mirror): Box | null {
  const known = boxes.get(mirror);
  if (known?.version === mirror.version) return known.box;
  const layout = positionLayoutOf(buffer);
  if (!layout) return null;
  const box = boxOfPositions(mirror.floats.buffer, layout);
  boxes.set(mirror, { version: mirror.version, box });
  return box;
}
