// Line2, LineSegments2 and Wireframe draw one quad for each segment. Their `position` is only that quad.
import { type InstancedBufferGeometry, type Material, type Matrix4, type Mesh, Vector3 } from 'three/webgpu';
import { readPosition } from '../attributes.js';
import type { Drawn } from './drawn-vertices.js';

/** Half a line's width in world units. A width in pixels has no size in the world. */
export function radiusOf(material: Material): number {
  return Reflect.get(material, 'worldUnits') ? Reflect.get(material, 'linewidth') / 2 : 0;
}

export function segmentCountOf({ geometry }: Mesh): number {
  return Math.min((geometry as InstancedBufferGeometry).instanceCount ?? 1, geometry.attributes.instanceStart.count);
}

/** The two ends of each of the first `count` segments, packed. */
export function segmentEnds({ geometry }: Mesh, count: number): Float64Array {
  const { instanceStart, instanceEnd } = geometry.attributes;
  const ends = new Float64Array(6 * count);
  const point = new Vector3();
  for (let segment = 0; segment < count; segment++) {
    readPosition(instanceStart, segment, point).toArray(ends, 6 * segment);
    readPosition(instanceEnd, segment, point).toArray(ends, 6 * segment + 3);
  }
  return ends;
}

/** The corners of a box around each segment and its round caps. The ends are transformed first: the width is not. */
export function segmentBoxes(ends: Float64Array, matrix: Matrix4, radius: number): Float64Array {
  const corners = new Float64Array(4 * ends.length);
  const [start, end, along, across, up, corner] = Array.from({ length: 6 }, () => new Vector3());
  for (let segment = 0; segment < ends.length / 6; segment++) {
    start.fromArray(ends, 6 * segment).applyMatrix4(matrix);
    end.fromArray(ends, 6 * segment + 3).applyMatrix4(matrix);
    if (along.subVectors(end, start).normalize().lengthSq() === 0) along.set(1, 0, 0);
    if (Math.abs(along.y) < 0.9) up.set(0, 1, 0);
    else up.set(1, 0, 0);
    across.crossVectors(along, up).normalize();
    up.crossVectors(across, along);
    for (let k = 0; k < 8; k++) {
      corner.copy(k & 1 ? end : start).addScaledVector(along, k & 1 ? radius : -radius);
      corner.addScaledVector(across, k & 2 ? radius : -radius).addScaledVector(up, k & 4 ? radius : -radius);
      corner.toArray(corners, 3 * (8 * segment + k));
    }
  }
  return corners;
}

// biome-ignore format: a side to a group
const BOX_SIDES = [0, 1, 2, 1, 3, 2,  4, 6, 5, 5, 6, 7,  0, 4, 1, 1, 4, 5,  2, 3, 6, 3, 7, 6,  0, 2, 4, 2, 6, 4,  1, 5, 3, 3, 5, 7];

/** The triangles on the positions of `segmentBoxes`, or else of `segmentEnds`. */
export function drawnSegments(count: number, asBoxes: boolean): Drawn {
  const [corners, vertices] = asBoxes ? [BOX_SIDES, 8] : [[0, 1, 1], 2];
  const segmentAt = (corner: number) => Math.floor(corner / corners.length);
  return {
    indices: Uint32Array.from(
      { length: count * corners.length },
      (_, corner) => vertices * segmentAt(corner) + corners[corner % corners.length],
    ),
    nameOf: (triangle) => ({ faceIndex: segmentAt(3 * triangle) }),
  };
}
