// Which vertices of a geometry end up in a point, line or triangle.
import type { BufferGeometry, Material, Mesh } from 'three/webgpu';

type Topology = 'points' | 'segments' | 'strip' | 'triangles' | 'wireframe';

/** A run of a geometry's index, or of its vertices if it has none, that one call draws. */
export interface Range {
  start: number;
  end: number;
  topology: Topology;
}

export interface Call extends Range {
  material: Material;
  /** Tells the calls that one geometry can have apart. */
  key: string;
}

/** One call for a single material, or one for each group that has a material in the list. Hidden ones count. */
export function callsOf(object: Mesh): Call[] {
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
  if ('isLine' in object) return 'strip';
  return Reflect.get(material, 'wireframe') ? 'wireframe' : 'triangles';
}

/** Each drawn vertex once, in the order of first use, and whether the index names any that do not exist. */
export function drawnVertices({ index, attributes }: BufferGeometry, ranges: Range[]) {
  const { count } = attributes.position;
  const length = index?.count ?? count;
  const restart = index ? restartValueOf(index.array) : -1;
  const vertexAt = (at: number) => (index ? index.getX(at) : at);
  const used: number[] = [];
  let hasStrays = false;

  for (const range of ranges) {
    const { start, topology } = range;
    const end = Math.min(range.end, length);
    const use = (at: number) => {
      if (vertexAt(at) < count) used.push(vertexAt(at));
      else hasStrays = true;
    };
    if (topology === 'strip') {
      const isVertex = (at: number) => at >= start && at < end && vertexAt(at) !== restart;
      for (let at = start; at < end; at++) if (isVertex(at) && (isVertex(at - 1) || isVertex(at + 1))) use(at);
    } else if (topology === 'wireframe') {
      // A range counts edges here, each from one corner to the next, so a part of a triangle is drawn too.
      for (let at = start; at < end; at++) {
        const next = at % 3 === 2 ? at - 2 : at + 1;
        if (next < length) [at, next].forEach(use);
      }
    } else {
      const corners = { points: 1, segments: 2, triangles: 3 }[topology];
      const wholeEnd = start + corners * Math.floor((end - start) / corners);
      for (let at = start; at < wholeEnd; at++) use(at);
    }
  }
  return { vertices: distinct(used), hasStrays };
}

/** The index that ends one strip and starts another. WebGPURenderer widens bytes, so 255 is an ordinary index. */
function restartValueOf(array: { BYTES_PER_ELEMENT: number }): number {
  return array.BYTES_PER_ELEMENT === 4 ? 0xffffffff : 0xffff;
}

// The marks span only the vertices used, since a BatchedMesh asks about many small parts of one large geometry.
function distinct(vertices: number[]): number[] {
  if (vertices.length === 0) return vertices;
  const lowest = vertices.reduce((a, b) => Math.min(a, b));
  const highest = vertices.reduce((a, b) => Math.max(a, b));
  const seen = new Uint8Array(highest - lowest + 1);
  return vertices.filter((vertex) => {
    const isNew = seen[vertex - lowest] === 0;
    seen[vertex - lowest] = 1;
    return isNew;
  });
}
