// A snapshot's placements as a flat list of parts: one surface under one matrix.
import { Matrix4, Vector3 } from 'three/webgpu';
import type { Placement } from './placements.js';

export interface SceneParts {
  placements: readonly Placement[];
  count: number;
  /** The placement of each part, and the first part of each placement. */
  owners: Uint32Array;
  firstParts: Uint32Array;
  /** From each part's rounded positions to the world. */
  matrices: Float64Array;
  /** How many dimensions its matrix leaves each part: 3, 2, or 0 for one that has no area or is not finite. */
  ranks: Uint8Array;
  hasFlat: boolean;
  /** The three edges, added, of a part that is on the small side. */
  smallSize: number;
}

/** The mesh trees need room for a few sums in float32. */
const FARTHEST = 2 ** 110;
const SIZE_SAMPLES = 256;

const countOf = ({ matrices }: Placement) => (matrices ? Math.floor(matrices.length / 16) : 1);

/** From the surface to the world. three.js draws without an instance matrix's last row, so programs keep other data there. */
export function matrixOf({ world, matrices }: Placement, instance: number, target: Matrix4): Matrix4 {
  if (!matrices) return target.copy(world);
  const { elements } = target.fromArray(matrices, 16 * instance);
  elements[3] = elements[7] = elements[11] = 0;
  elements[15] = 1;
  return target.premultiply(world);
}

export function listParts(placements: readonly Placement[]): SceneParts {
  const count = placements.reduce((sum, placement) => sum + countOf(placement), 0);
  const owners = new Uint32Array(count);
  const firstParts = new Uint32Array(placements.length);
  const matrices = new Float64Array(16 * count);
  const ranks = new Uint8Array(count);
  const sizes: number[] = [];
  const sampleStep = Math.ceil(count / SIZE_SAMPLES);
  const [matrix, point] = [new Matrix4(), new Vector3()];
  let [part, nextSample] = [0, 0];
  placements.forEach((placement, owner) => {
    const { shift, center, sides } = placement.surface.rounded;
    const reach = 1 + Math.hypot(...center) + Math.hypot(...sides);
    firstParts[owner] = part;
    for (let instance = 0; instance < countOf(placement); instance++, part++) {
      const m = matrixOf(placement, instance, matrix).elements;
      matrix.setPosition(point.fromArray(shift).applyMatrix4(matrix)).toArray(matrices, 16 * part);
      owners[part] = owner;
      ranks[part] = rankOf(m, reach);
      if (part < nextSample || ranks[part] === 0) continue;
      nextSample = part + sampleStep;
      sizes.push(sides.reduce((sum, side, k) => sum + side * point.fromArray(m, 4 * k).length(), 0));
    }
  });
  const smallSize = Float64Array.from(sizes).sort()[sizes.length >> 2] || 1;
  return { placements, count, owners, firstParts, matrices, ranks, hasFlat: ranks.includes(2), smallSize };
}

const x = /* @__PURE__ */ new Vector3();
const y = /* @__PURE__ */ new Vector3();
const z = /* @__PURE__ */ new Vector3();
const across = /* @__PURE__ */ new Vector3();

function rankOf(m: number[], reach: number): number {
  const linear =
    x.fromArray(m, 0).manhattanLength() + y.fromArray(m, 4).manhattanLength() + z.fromArray(m, 8).manhattanLength();
  if (!(linear * reach + across.fromArray(m, 12).manhattanLength() < FARTHEST)) return 0;
  if (across.crossVectors(x, y).dot(z) !== 0) return 3;
  return across.lengthSq() + y.cross(z).lengthSq() + z.cross(x).lengthSq() > 0 ? 2 : 0;
}
