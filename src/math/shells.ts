// What a mesh's triangles enclose.
import { placeOfCorner, type TriangleMesh, triangleCountOf } from '../arguments/meshes.js';
import type { MeshBox } from './mesh-box.js';
import { xyz } from './vector.js';

/** Holes with less than this share of the area count as cracks. */
const CRACKS = 1e-3;
/** The share of its area that a flat mesh may lose in rounding, as seen along its normal. */
const UNEVENNESS = 1e-5;

/** Lengths are in units that make the mesh's box a cube from -1 to 1. */
export interface Enclosure {
  isClosed: boolean;
  /** Negative if its faces are wound inward. */
  volume: number;
  /** Of its faces, as seen along each axis; and the same with those that look the other way taken off. */
  areas: number[];
  openings: number[];
  /** Whether all its faces look one way. */
  isFlat: boolean;
}

/**
 * A mesh is closed if as much of any linear flow without sources enters it as leaves it. Unlike a count of edges, this
 * needs no welding, and allows T-junctions.
 */
export function enclosureOf(mesh: TriangleMesh, { center, half }: MeshBox): Enclosure {
  const { positions } = mesh;
  const [x, y, z] = center;
  const [perX, perY, perZ] = half.map((length) => 1 / length);
  // For each axis, the area that faces along it, and that area's moments in x, y and z.
  const flows = new Float64Array(12);
  const addFlows = (at: number, area: number, midX: number, midY: number, midZ: number) => {
    flows[at] += area;
    flows[at + 1] += area * midX;
    flows[at + 2] += area * midY;
    flows[at + 3] += area * midZ;
    return Math.abs(area);
  };
  let [area, areaX, areaY, areaZ] = [0, 0, 0, 0];
  for (let corner = 0, end = 3 * triangleCountOf(mesh); corner < end; corner += 3) {
    const a = placeOfCorner(mesh, corner);
    const b = placeOfCorner(mesh, corner + 1);
    const c = placeOfCorner(mesh, corner + 2);
    const ux = (positions[b] - positions[a]) * perX;
    const uy = (positions[b + 1] - positions[a + 1]) * perY;
    const uz = (positions[b + 2] - positions[a + 2]) * perZ;
    const vx = (positions[c] - positions[a]) * perX;
    const vy = (positions[c + 1] - positions[a + 1]) * perY;
    const vz = (positions[c + 2] - positions[a + 2]) * perZ;
    const midX = (positions[a] - x) * perX + (ux + vx) / 3;
    const midY = (positions[a + 1] - y) * perY + (uy + vy) / 3;
    const midZ = (positions[a + 2] - z) * perZ + (uz + vz) / 3;
    const nx = (uy * vz - uz * vy) / 2;
    const ny = (uz * vx - ux * vz) / 2;
    const nz = (ux * vy - uy * vx) / 2;
    areaX += addFlows(0, nx, midX, midY, midZ);
    areaY += addFlows(4, ny, midX, midY, midZ);
    areaZ += addFlows(8, nz, midX, midY, midZ);
    area += Math.sqrt(nx * nx + ny * ny + nz * nz);
  }
  // These three each measure the volume.
  const volume = flows[1];
  for (const at of [1, 6, 11]) flows[at] -= volume;
  const isClosed = flows.every((flow) => Math.abs(flow) <= CRACKS * area);
  const openings = [0, 4, 8].map((at) => Math.abs(flows[at]));
  return {
    isClosed,
    volume,
    areas: [areaX, areaY, areaZ],
    openings,
    isFlat: Math.hypot(...openings) >= (1 - UNEVENNESS) * area,
  };
}

/** A vertex of each shell. Triangles are in one shell if they share a corner's position, or a chain of them does. */
export function pointsOfShells(mesh: TriangleMesh): number[][] {
  const { positions } = mesh;
  // Zero for a vertex that no triangle uses; otherwise one more than its parent's index.
  const parents = new Uint32Array(positions.length / 3);
  function rootOf(start: number): number {
    parents[start] ||= start + 1;
    let vertex = start;
    while (parents[vertex] !== vertex + 1) {
      parents[vertex] = parents[parents[vertex] - 1];
      vertex = parents[vertex] - 1;
    }
    return vertex;
  }
  const used: number[] = [];
  let shells = 0;
  function join(first: number, second: number): void {
    const a = rootOf(first);
    const b = rootOf(second);
    if (a === b) return;
    parents[Math.max(a, b)] = Math.min(a, b) + 1;
    shells--;
  }
  for (let corner = 0, last = 0, end = 3 * triangleCountOf(mesh); corner < end; corner++) {
    const vertex = placeOfCorner(mesh, corner) / 3;
    if (parents[vertex] === 0) {
      used.push(vertex);
      shells++;
    }
    if (corner % 3 === 0) rootOf(vertex);
    else join(last, vertex);
    last = vertex;
  }
  if (shells > 1) weld(positions, used, join);
  return used.filter((vertex) => parents[vertex] === vertex + 1).map((vertex) => xyz(positions, 3 * vertex));
}

/** Joins the vertices whose bits are the same. */
function weld(positions: Float32Array, vertices: number[], join: (first: number, second: number) => void): void {
  const bits = new Int32Array(positions.buffer, positions.byteOffset, positions.length);
  const shift = Math.clz32(2 * vertices.length);
  const table = new Int32Array(2 ** (32 - shift)).fill(-1);
  const mixed = (hash: number, word: number) => Math.imul(hash ^ word ^ (word >>> 15) ^ (hash >>> 13), 0x9e3779b1);
  const isSame = (a: number, b: number) =>
    bits[a] === bits[b] && bits[a + 1] === bits[b + 1] && bits[a + 2] === bits[b + 2];
  for (const vertex of vertices) {
    const at = 3 * vertex;
    let slot = mixed(mixed(mixed(0, bits[at]), bits[at + 1]), bits[at + 2]) >>> shift;
    while (table[slot] >= 0 && !isSame(3 * table[slot], at)) slot = (slot + 1) % table.length;
    if (table[slot] < 0) table[slot] = vertex;
    else join(table[slot], vertex);
  }
}
