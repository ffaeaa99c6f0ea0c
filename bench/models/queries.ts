// Rays and closest points on trees that are built. The peer needs three.js's renderer, and so a page.
import * as gpu from 'webgpu-broadphase';
import { distance } from '../../src/math/vector.js';
import { fail } from '../../verify/checks/common.js';
import { checkModelHits, checkModelNearest } from '../../verify/checks/models.js';
import { submit } from '../../verify/device.js';
import { bakedMesh, PIPE_SLANTS, pipeMatrices, pipeMesh } from '../../verify/scenes/models.js';
import { sceneRays } from '../../verify/scenes/standard.js';
import type { Bench, Benchmark, Times } from '../benchmark.js';
import { inTurns, prepare } from '../measure.js';
import { BVH_COMPUTE, createBvhCompute, objectsOf } from '../peers/bvh-compute.js';
import { REAL_MESH_NAMES } from './real-meshes.js';
import { fetchMesh, loneMesh, placedParts, pointsAbout, raysAbout, type Scene } from './scenes.js';

const QUERIES = 50_000;
/** Brute force checks this many of the first queries, if the model is small enough for it. */
const SAMPLE = 10;

const PIPE_FORMS = ['one mesh', 'parts'] as const;

export async function treeOf({ device, keep, upload }: Bench, { meshes, matrices, meshIndex }: gpu.Model) {
  const count = matrices.length / 16;
  const inputs = {
    meshes: keep(await gpu.createMeshSet(device, meshes)),
    matrices: upload(matrices),
    meshIndex: meshIndex && upload(meshIndex),
    count,
  };
  const tree = keep(await gpu.createTree(device, { kind: 'mesh', maxObjects: count }));
  submit(device, (encoder) => tree.encode(encoder, inputs));
  return { tree, inputs };
}

export function castOn(bench: Bench, tree: gpu.Tree, rays: Float32Array) {
  const count = rays.length / 8;
  const create = () => gpu.createRayCaster(bench.device, { kind: 'mesh', maxRays: count });
  return prepare(bench, create, { tree, rays: bench.upload(rays), count });
}

/**
 * The peer's rays can slip between triangles, and it may take the wrong edge of an obtuse one. So it may find more, but
 * next to never less; a ray that it has first on another triangle passes within rounding of that.
 */
export function checkAgainstPeer({ lo, hi }: Scene, ours: Float32Array, theirs: (query: number) => number): void {
  const allowed = 1e-4 * distance(lo, hi);
  const [less, more] = [1, -1].map((side) => ours.filter((own, at) => side * (own - theirs(at)) > allowed).length);
  if (less > ours.length / 10_000 || more > ours.length / 20)
    fail(`${BVH_COMPUTE} has ${less} nearer answers, and ${more} farther`);
}

function onScene(name: string, load: () => Promise<Scene>): Benchmark[] {
  async function start(bench: Bench) {
    const scene = await load();
    const { model } = scene;
    return { scene, model, ...(await treeOf(bench, model)), peer: await createBvhCompute(bench, objectsOf(model)) };
  }
  return [
    {
      name: `model rays ${name}`,
      async run(bench) {
        const { scene, model, tree, peer } = await start(bench);
        const rays = raysAbout(scene, QUERIES);
        const [ours, theirs] = [await castOn(bench, tree, rays), peer.rays(rays)];
        await theirs.run();
        const { ms, answers } = await inTurns({ ours: ours.frame, [BVH_COMPUTE]: theirs.run });
        checkAgainstPeer(scene, answers.ours.distances, (ray) => theirs.distanceIn(answers[BVH_COMPUTE], ray));
        if (!model.meshIndex) checkModelHits(answers.ours, model, rays.subarray(0, 8 * SAMPLE));
        return { ms, ...(await ours.explain()) };
      },
    },
    {
      name: `model nearest ${name}`,
      async run(bench) {
        const { scene, model, tree, peer } = await start(bench);
        const count = QUERIES / 2;
        const points = pointsAbout(scene, count);
        const create = () => gpu.createNearestFinder(bench.device, { kind: 'mesh', maxPoints: count, k: 1 });
        const inputs = { tree, points: bench.upload(points), count };
        const [ours, signed] = [
          await prepare(bench, create, inputs),
          await prepare(bench, create, { ...inputs, signed: true }),
        ];
        const theirs = peer.nearest(points);
        await theirs.run();
        const { ms, answers } = await inTurns({ ours: ours.frame, [BVH_COMPUTE]: theirs.run, signed: signed.frame });
        checkAgainstPeer(scene, answers.ours.distances, (point) => theirs.distanceIn(answers[BVH_COMPUTE], point));
        if (!model.meshIndex)
          checkModelNearest(answers.signed, model, points.subarray(0, 3 * SAMPLE), { k: 1, signed: true });
        return { ms, ...(await ours.explain()) };
      },
    },
  ];
}

/** 5,000 pipes of 64 long triangles each. Ours is the time for those that are slanted all ways. */
function pipes(form: (typeof PIPE_FORMS)[number]): Benchmark {
  return {
    name: `model rays on pipes, as ${form}`,
    async run(bench) {
      const [pipe, count, rays] = [pipeMesh(0.05, 30), 5000, sceneRays(QUERIES / 2, 100)];
      const models = PIPE_SLANTS.map((slant): gpu.Model => {
        const matrices = pipeMatrices(count, slant);
        if (form === 'one mesh') return loneMesh(bakedMesh(pipe, matrices)).model;
        return { kind: 'mesh', meshes: [pipe], matrices, meshIndex: new Uint32Array(count) };
      });
      const frames: Record<string, () => Promise<gpu.RayHits>> = {};
      for (const [k, name] of [PIPE_SLANTS[0], PIPE_SLANTS[1], 'ours'].entries())
        frames[name] = (await castOn(bench, (await treeOf(bench, models[k])).tree, rays)).frame;
      const { ms, answers } = await inTurns(frames);
      checkModelHits(answers.ours, models[2], rays.subarray(0, 8 * SAMPLE));
      return { ms: ms as Times };
    },
  };
}

/** `folder` is the address of the real meshes, if they are there. */
export function modelQueryBenchmarks(folder: string | null): Benchmark[] {
  const real = REAL_MESH_NAMES.flatMap((name) =>
    folder === null ? [] : onScene(name, async () => loneMesh(await fetchMesh(folder, name.split(' ')[1]))),
  );
  return [...real, ...onScene('10,000 parts', async () => placedParts(10_000)), ...PIPE_FORMS.map(pipes)];
}
