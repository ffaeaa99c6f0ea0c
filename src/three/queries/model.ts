// The scene on the GPU: a mesh for each surface, and the parts that place them. It takes one call at a time.
import { FREE_SLOT } from '../../constants.js';
import { submitChecked, watchingErrors } from '../../gpu/failures.js';
import { createMemory } from '../../gpu/memory.js';
import type { PassOptions } from '../../gpu/pass.js';
import type { Span } from '../../gpu/span.js';
import type { Triple } from '../../math/vector.js';
import { createMeshSet } from '../../meshes/mesh-set.js';
import type { MeshSet } from '../../meshes/types.js';
import { createPartTree } from '../../tree/part-tree.js';
import type { Tree } from '../../tree/types.js';
import { createGrowing } from './growing.js';
import { listParts, type SceneParts } from './parts.js';
import { chooseSites } from './sites.js';
import type { Snapshot } from './snapshot.js';
import type { Basis, Surface } from './surface.js';

/** The parts as a tree takes them, relative to some origin. */
export interface PlacedParts {
  meshes: MeshSet;
  count: number;
  matrices: Span;
  meshIndex: Span;
  sides: Span;
}

export type SceneModel = Awaited<ReturnType<typeof createSceneModel>>;

const REFITS_IN_A_SUBMIT = 64;

export async function createSceneModel(device: GPUDevice, options: PassOptions & { label: string }) {
  const { label } = options;
  const meshes = await createMeshSet(device, [], { ...options, maxEncodes: REFITS_IN_A_SUBMIT });
  const trees = createGrowing((maxObjects) => createPartTree(device, { ...options, kind: 'mesh', maxObjects }));
  const memory = createMemory(device, label);
  /** The mesh of each basis, and the positions that it has now. */
  const held = new Map<Basis, { mesh: number; positions: Float32Array }>();
  let parts = listParts([]);
  let leastRank = 0;
  let origin: Triple = [0, 0, 0];
  let placed: PlacedParts | undefined;
  let tree: Tree | undefined;

  function unplace(): void {
    memory.destroy();
    placed = tree = undefined;
  }

  async function add(surfaces: Surface[]): Promise<void> {
    const sources = surfaces.map(({ rounded, basis }) => ({ positions: rounded.positions, indices: basis.indices }));
    for (const [k, mesh] of (await meshes.add(sources)).entries())
      held.set(surfaces[k].basis, { mesh, positions: sources[k].positions });
  }

  async function refit(surfaces: Surface[]): Promise<void> {
    const moved = surfaces.map(({ basis, rounded }) => ({ basis, mesh: meshOf(basis), positions: rounded.positions }));
    const scratch = createMemory(device, label);
    await submitChecked(device, label, (encoder) => {
      for (const { mesh, positions } of moved)
        meshes.refit(encoder, { mesh, positions: { buffer: scratch.filled('positions', positions) } });
    }).finally(scratch.destroy);
    for (const { basis, ...now } of moved) held.set(basis, now);
  }

  const meshOf = (basis: Basis) => held.get(basis)?.mesh ?? FREE_SLOT;

  /** Builds or refits the meshes that have changed, and no others. */
  async function follow({ placements, forRays }: Snapshot, dropped: Basis[]): Promise<SceneParts> {
    for (const basis of dropped) {
      if (held.has(basis)) meshes.remove(meshOf(basis));
      held.delete(basis);
    }
    if (placements !== parts.placements) {
      unplace();
      parts = listParts([]);
      const surfaces = [...new Set(placements.map(({ surface }) => surface))];
      const added = surfaces.filter(({ basis }) => !held.has(basis));
      if (added.length > 0) await add(added);
      const moved = surfaces.filter(({ basis, rounded }) => held.get(basis)?.positions !== rounded.positions);
      for (let at = 0; at < moved.length; at += REFITS_IN_A_SUBMIT)
        await refit(moved.slice(at, at + REFITS_IN_A_SUBMIT));
      parts = listParts(placements);
    }
    // Raycaster misses a part whose matrix has no inverse.
    const wanted = forRays && parts.hasFlat ? 3 : 2;
    if (wanted !== leastRank) unplace();
    leastRank = wanted;
    return parts;
  }

  function upload(): PlacedParts {
    const { count, owners, ranks, placements } = parts;
    const meshOfPlacement = placements.map(({ surface }) => meshOf(surface.basis));
    const matrices = new Float32Array(parts.matrices);
    const [meshIndex, sides] = [new Uint32Array(count), new Uint32Array(count)];
    for (let part = 0; part < count; part++) {
      for (let k = 0; k < 3; k++) matrices[16 * part + 12 + k] = parts.matrices[16 * part + 12 + k] - origin[k];
      meshIndex[part] = ranks[part] >= leastRank ? meshOfPlacement[owners[part]] : FREE_SLOT;
      sides[part] = placements[owners[part]].side;
    }
    return {
      meshes,
      count,
      matrices: { buffer: memory.filled('matrices', matrices) },
      meshIndex: { buffer: memory.filled('meshIndex', meshIndex) },
      sides: { buffer: memory.filled('sides', sides) },
    };
  }

  async function partsAbout(wanted: Triple): Promise<PlacedParts> {
    if (wanted !== origin) unplace();
    origin = wanted;
    placed ??= await watchingErrors(device, label, upload);
    return placed;
  }

  async function treeAbout(wanted: Triple): Promise<Tree> {
    const inputs = await partsAbout(wanted);
    if (tree) return tree;
    const roomy = await trees.withRoomFor(inputs.count);
    await submitChecked(device, label, (encoder) => roomy.encode(encoder, { ...inputs, ignoreLastRow: true }));
    tree = roomy;
    return tree;
  }

  return {
    follow,
    sitesOf: (points: Float64Array) => chooseSites(points, origin, parts.smallSize),
    partsAbout,
    treeAbout,
    destroy(): void {
      for (const owned of [meshes, trees, memory]) owned.destroy();
    },
  };
}
