// A mesh set that is built, added to and refitted, placed by a tree, and searched by both passes.
import * as gpu from 'webgpu-broadphase';
import { mat4 } from 'wgpu-matrix';
import { checkModelHits, checkModelNearest } from '../checks/models.js';
import { submit } from '../device.js';
import { assortedMeshes, pointsNearModel, raysAtModel, strewnModel } from '../scenes/models.js';
import { someWorlds, type Trial } from './trial.js';

/** The reference takes about a microsecond for each triangle and query. */
const MOST_QUERIES = 100;

/** Returns how many pairs of a query and a part it decided. */
export async function models({ device, random, tuning, size, scatter, keep }: Trial): Promise<number> {
  const [parts, count] = [random.below(random.pick([4, 20, 100])), random.below(MOST_QUERIES)];
  const [unit, meshUnit] = [0, 1].map(() => random.pick([1, 1, 1e-5, 1e5]));
  const [away, meshAway] = [unit, meshUnit].map((length) => length * random.pick([0, 0, 0, 1000]));
  const meshes = assortedMeshes(random, random.below(size / 4));
  for (const mesh of meshes) mesh.positions = mesh.positions.map((x) => meshUnit * x + meshAway);

  const sources = meshes.map((mesh): gpu.MeshSource => {
    if (random.chance(0.5)) return mesh;
    const [positions, indices] = [scatter(mesh.positions, 3), scatter(mesh.indices, 1)];
    return { positions, indices, indexFormat: 'uint32', count: mesh.indices.length / 3 };
  });
  const split = random.below(sources.length + 1);
  const set = keep(await gpu.createMeshSet(device, sources.slice(0, split), { tuning }));
  await set.add(sources.slice(split));
  for (const [mesh, moved] of meshes.entries()) {
    if (random.chance(0.7)) continue;
    moved.positions = moved.positions.map((x) => x + 0.3 * meshUnit * Math.sin((5 * x) / meshUnit));
    submit(device, (encoder) => set.refit(encoder, { mesh, positions: scatter(moved.positions, 3) }));
  }

  const tags = (length: number, limit = 6) =>
    random.chance(0.25) ? Uint32Array.from({ length }, () => random.below(limit)) : undefined;
  const model = { ...strewnModel(random, meshes, parts, 2 * Math.cbrt(parts)), sides: tags(parts, 3) };
  const fromMesh = mat4.translate(mat4.uniformScaling(1 / meshUnit), [-meshAway, -meshAway, -meshAway]);
  const toWorld = mat4.uniformScale(mat4.translation([away, 0, -away]), unit);
  for (let part = 0; part < parts; part++) {
    const matrix = model.matrices.subarray(16 * part, 16 * part + 16);
    mat4.multiply(toWorld, mat4.multiply(matrix, fromMesh), matrix);
    if (random.chance(0.05)) model.meshIndex[part] = gpu.FREE_SLOT;
  }

  const traits = { filters: tags(2 * parts), groups: tags(parts), worlds: someWorlds(random, parts) };
  const wishes = { masks: tags(count), ignoreGroups: tags(count), queryWorlds: someWorlds(random, count) };
  const spansOf = (arrays: Record<string, Uint32Array | undefined>) =>
    Object.fromEntries(
      Object.entries(arrays).map(([name, words]) => [name, words && scatter(words, name === 'filters' ? 2 : 1)]),
    );
  const countOf = (items: number) => (random.chance(0.3) ? scatter(Uint32Array.of(items), 1) : items);
  const room = (items: number) => items + random.below(50);
  const [k, any, maxDistance] = [
    random.pick([1, 4]),
    random.chance(0.2),
    unit * random.pick([Infinity, Infinity, 0.5]),
  ];
  const common = { kind: 'mesh', tuning } as const;
  const tree = keep(await gpu.createTree(device, { ...common, maxObjects: room(parts) }));
  const caster = keep(await gpu.createRayCaster(device, { ...common, maxRays: room(count) }));
  const finder = keep(await gpu.createNearestFinder(device, { ...common, maxPoints: room(count), k }));
  const [rays, points] = [raysAtModel, pointsNearModel].map((make) => make(random, model, count, 3 * unit));
  submit(device, (encoder) => {
    const { matrices, meshIndex, sides } = model;
    const placing = { meshes: set, matrices: scatter(matrices, 16), ...spansOf({ meshIndex, sides, ...traits }) };
    tree.encode(encoder, { ...placing, count: countOf(parts) });
    const inputs = { tree, count: countOf(count), ...spansOf(wishes) };
    caster.encode(encoder, { ...inputs, rays: scatter(rays, 8), any });
    finder.encode(encoder, { ...inputs, points: scatter(points, 3), maxDistance, signed: true });
  });
  checkModelHits(await caster.read(), model, rays, { ...traits, ...wishes, any });
  checkModelNearest(await finder.read(), model, points, { ...traits, ...wishes, k, maxDistance, signed: true });
  return 2 * parts * count;
}
