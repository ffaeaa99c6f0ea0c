// The points, segments and triangles that a geometry draws, and the vertices that end up in them.
import type { BufferGeometry, Material, Mesh } from 'three/webgpu';

type Topology = 'points' | 'segments' | 'strip' | 'loop' | 'triangles' | 'wireframe';

/** A run of a geometry's index, or of its vertices if it has none, that one call draws. */
export interface DrawnRange {
  start: number;
  end: number;
  topology: Topology;
}

export interface MaterialCall extends DrawnRange {
  material: Material;
  /** Tells the calls that one geometry can have apart. */
  key: string;
}

/** One call for a single material, or one for each group that has a material in the list. Hidden ones count. */
export function callsOf(object: Mesh): MaterialCall[] {
  const { geometry, material: materials } = object;
  const { drawRange, groups } = geometry;
  const uses = Array.isArray(materials)
    ? groups.map((group, id) => ({ ...group, id, material: materials[group.materialIndex as number] }))
    : [{ start: 0, count: Number.POSITIVE_INFINITY, id: 'all', material: materials }];
  return uses
    .filter(({ material }) => material)
    .map(({ start, count, id, material }) => {
      const topology = topologyOf(object, material);
      return {
        start: Math.max(start, drawRange.start, 0),
        end: Math.min(start + count, drawRange.start + drawRange.count),
        topology,
        material,
        key: `${id} ${topology}`,
      };
    });
}

function topologyOf(object: Mesh, material: Material): Topology {
  if ('isPoints' in object) return 'points';
  if ('isLineSegments' in object) return 'segments';
  if ('isLineLoop' in object) return 'loop';
  if ('isLine' in object) return 'strip';
  return Reflect.get(material, 'wireframe') ? 'wireframe' : 'triangles';
}

/** What a piece draws, as triangles. A segment or a point repeats its last vertex. */
export interface Drawn {
  /** Three for each triangle, into the piece's positions. */
  indices: Uint32Array;
  /** Which of the object's faces, segments or points a triangle is, as three.js's raycaster would say. */
  nameOf(triangle: number): { faceIndex: number | null; index?: number };
}

/** Takes the places in the index of three corners. */
type Visit = (a: number, b: number, c: number) => void;

function visitDrawn({ index, attributes }: BufferGeometry, ranges: DrawnRange[], visit: Visit): void {
  const length = index?.count ?? attributes.position.count;
  for (const range of ranges) {
    const { start, topology } = range;
    const end = Math.min(range.end, length);
    if (topology === 'strip' || topology === 'loop') {
      const isVertex = (at: number) => !index || index.getX(at) !== restartValueOf(index.array);
      let first = start;
      for (let at = start; at < end; at++) {
        if (!isVertex(at)) first = at + 1;
        else if (at + 1 < end && isVertex(at + 1)) visit(at, at + 1, at + 1);
        else if (topology === 'loop' && at > first + 1) visit(at, first, first);
      }
    } else if (topology === 'wireframe') {
      // A range counts edges here, each from one corner to the next, so a part of a triangle is drawn too.
      for (let at = start; at < end; ) {
        const isWhole = at % 3 === 0 && at + 3 <= end;
        const next = at % 3 === 2 ? at - 2 : at + 1;
        if (next < length) visit(at, next, isWhole ? at + 2 : next);
        at += isWhole ? 3 : 1;
      }
    } else {
      const last = { points: 0, segments: 1, triangles: 2 }[topology];
      for (let at = start; at + last < end; at += last + 1) visit(at, at + Math.min(last, 1), at + last);
    }
  }
}

function countVertices(geometry: BufferGeometry, ranges: DrawnRange[]): number {
  let count = 0;
  visitDrawn(geometry, ranges, () => count++);
  return count;
}

/** Each drawn vertex once, in the order of first use, and whether the index names any that do not exist. */
export function drawnVertices(geometry: BufferGeometry, ranges: DrawnRange[]) {
  const { index, attributes } = geometry;
  const { count } = attributes.position;
  const used = new Uint32Array(3 * countVertices(geometry, ranges));
  let uses = 0;
  let hasStrays = false;
  const use = (at: number) => {
    const vertex = index ? index.getX(at) : at;
    if (vertex < count) used[uses++] = vertex;
    else hasStrays = true;
  };
  visitDrawn(geometry, ranges, (a, b, c) => {
    use(a);
    if (b !== a) use(b);
    if (c !== b) use(c);
  });
  return { vertices: distinct(used.subarray(0, uses)), hasStrays };
}

/** `vertices` must hold all that the ranges draw. A corner that does not exist collapses onto one that does. */
export function drawnTriangles(object: Mesh, ranges: DrawnRange[], vertices: Uint32Array): Drawn {
  const { geometry } = object;
  const { index, attributes } = geometry;
  const { count } = attributes.position;
  const { lowest, length } = indexRangeOf(vertices);
  const slots = new Uint32Array(length);
  for (let slot = 0; slot < vertices.length; slot++) slots[vertices[slot] - lowest] = slot;
  const slotAt = (at: number) => {
    const vertex = index ? index.getX(at) : at;
    return vertex < count ? slots[vertex - lowest] : -1;
  };
  const places = new Uint32Array(countVertices(geometry, ranges));
  const corners = new Uint32Array(3 * places.length);
  let kept = 0;
  visitDrawn(geometry, ranges, (first, second, third) => {
    const a = slotAt(first);
    const b = slotAt(second);
    const c = slotAt(third);
    const any = Math.max(a, b, c);
    if (any < 0) return;
    corners[3 * kept] = a < 0 ? any : a;
    corners[3 * kept + 1] = b < 0 ? any : b;
    corners[3 * kept + 2] = c < 0 ? any : c;
    places[kept++] = first;
  });
  const indices = corners.subarray(0, 3 * kept);
  return {
    indices,
    nameOf(triangle) {
      if ('isPoints' in object) return { faceIndex: null, index: vertices[indices[3 * triangle]] };
      if ('isLine' in object) return { faceIndex: null, index: places[triangle] };
      return { faceIndex: Math.floor(places[triangle] / 3) };
    },
  };
}

/** Each of `count` vertices as a point. */
export function drawnPoints(count: number): Drawn {
  return {
    indices: Uint32Array.from({ length: 3 * count }, (_, corner) => Math.floor(corner / 3)),
    nameOf: (index) => ({ faceIndex: null, index }),
  };
}

/** The index that ends one strip and starts another. WebGPURenderer widens bytes, so 255 is an ordinary index. */
function restartValueOf(array: { BYTES_PER_ELEMENT: number }): number {
  return array.BYTES_PER_ELEMENT === 4 ? 0xffffffff : 0xffff;
}

/** For tables that span only the vertices used, since a BatchedMesh asks about many small parts of one large geometry. */
function indexRangeOf(vertices: Uint32Array): { lowest: number; length: number } {
  let [lowest, highest] = [vertices[0] ?? 0, -1];
  for (let k = 0; k < vertices.length; k++) {
    if (vertices[k] < lowest) lowest = vertices[k];
    if (vertices[k] > highest) highest = vertices[k];
  }
  return { lowest, length: highest - lowest + 1 };
}

/** Works in place. */
function distinct(vertices: Uint32Array): Uint32Array {
  const { lowest, length } = indexRangeOf(vertices);
  const seen = new Uint8Array(length);
  let kept = 0;
  for (let k = 0; k < vertices.length; k++) {
    if (seen[vertices[k] - lowest]) continue;
    seen[vertices[k] - lowest] = 1;
    vertices[kept++] = vertices[k];
  }
  return vertices.subarray(0, kept);
}
