// Rays, closest points and signs on placed meshes, in one call.
import { describe, expect, test } from 'vitest';
import * as gpu from 'webgpu-broadphase';
import { mat4 } from 'wgpu-matrix';
import { THREAD_STEPS } from '../../src/gpu/tuning.js';
import { checkModelHits, checkModelNearest } from '../../verify/checks/models.js';
import { raysPastSheets, sheets } from '../../verify/scenes/costly-queries.js';
import {
  assortedMeshes,
  bakedMesh,
  ballMesh,
  PLACINGS,
  pipeMesh,
  pointsNearModel,
  raysAtModel,
  strewnModel,
  surfaceMesh,
} from '../../verify/scenes/models.js';
import { createRandom } from '../../verify/scenes/random.js';
import { counting, turnsOf } from '../helpers/counting.js';
import { device, ENGINES } from '../helpers/gpu.js';

const { FREE_SLOT, Side } = gpu;
const modelOf = (mesh, ...matrices) => ({
  kind: 'mesh',
  meshes: [mesh],
  matrices: Float32Array.from(matrices.flatMap((matrix) => [...matrix])),
  meshIndex: new Uint32Array(matrices.length),
});
const triangle = { positions: Float32Array.of(0, 0, 0, 4, 0, 0, 0, 4, 0) };
const down = Float32Array.of(1, 2, 3, 0, 0, 0, -2, Infinity);
const lists = (answer) =>
  Object.fromEntries(Object.entries(answer).map(([name, values]) => [name, [...values].map((value) => value + 0)]));

async function checkBoth(model, random, reach, count = 250, options = {}) {
  const [rays, points] = [raysAtModel, pointsNearModel].map((make) => make(random, model, count, reach));
  checkModelHits(await gpu.castRays(device, model, rays, options), model, rays, options);
  const nearest = { ...options, k: 3, signed: true, maxDistance: reach };
  checkModelNearest(await gpu.findNearest(device, model, points, nearest), model, points, nearest);
}

describe.each(ENGINES.slice(0, 2))('$name', (engine) => {
  test('gives the part, the triangle and the place on it', async () => {
    const model = modelOf(triangle, mat4.translation([9, 0, 0]), mat4.scaling([1, 2, 1]));
    const place = { ids: [1], triangles: [0], barycentrics: [0.25, 0.25], normals: [0, 0, 1] };
    expect(lists(await engine.castRays(model, down))).toEqual({ ...place, distances: [1.5] });
    const found = await engine.findNearest(model, down.slice(0, 3), { k: 1 });
    expect(lists(found)).toEqual({ ...place, distances: [3], points: [1, 2, 0] });
  });

  test('gives closest points on plain triangles too', async () => {
    const triangles = {
      kind: 'triangle',
      data: Float32Array.of(...triangle.positions.map((x) => x + 9), ...triangle.positions),
    };
    expect(lists(await engine.findNearest(triangles, down.slice(0, 3), { k: 3, maxDistance: 5 }))).toEqual({
      ids: [1, FREE_SLOT, FREE_SLOT],
      distances: [3, Infinity, Infinity],
      points: [1, 2, 0, ...Array(6).fill(0)],
      barycentrics: [0.25, 0.5, 0, 0, 0, 0],
    });
  });

  test('judges sides in the mesh’s own space, and keeps a mirrored normal on its side', async () => {
    const model = modelOf(triangle, mat4.scaling([1, 1, -1]), mat4.identity(), mat4.rotationZ(0));
    const hitWith = async (...sides) =>
      lists(await engine.castRays({ ...model, sides: Uint32Array.from(sides) }, down));
    expect(await hitWith(Side.BACK, Side.BOTH, Side.BOTH)).toMatchObject({ ids: [0], normals: [0, 0, -1] });
    expect(await hitWith(Side.FRONT, Side.BACK, Side.FRONT)).toMatchObject({ ids: [2], normals: [0, 0, 1] });
  });

  test('is inside shells that are wound either way, overlap or have a hole, and outside a cavity', async () => {
    const ball = ballMesh(600, 0);
    const shells = (...matrices) =>
      bakedMesh(
        ball,
        matrices.flatMap((matrix) => [...matrix]),
      );
    const points = Float32Array.of(0.1, 0, 0, 0.8, 0, 0, 3, 0, 0);
    for (const [mesh, signs] of [
      [shells(mat4.scaling([1, 1, -1])), [-1, -1, 1]],
      [shells(mat4.identity(), mat4.translation([0.5, 0, 0])), [-1, -1, 1]],
      [{ ...ball, indices: ball.indices.slice(300) }, [-1, -1, 1]],
      [shells(mat4.identity(), mat4.scaling([0.5, 0.5, -0.5])), [1, -1, 1]],
    ]) {
      const { distances } = await engine.findNearest(modelOf(mesh, mat4.identity()), points, { k: 1, signed: true });
      expect([...distances].map(Math.sign)).toEqual(signs);
    }
    // An open tube wraps its middle only if it is long in the world.
    const tubes = modelOf(pipeMesh(1, 1), mat4.scaling([1, 1, 0.2]), mat4.scaling([1, 1, 9]));
    const { distances } = await engine.findNearest(tubes, new Float32Array(3), { k: 2, signed: true });
    expect([...distances].map(Math.sign).sort()).toEqual([-1, 1]);
  });

  test('finds nothing in a model of nothing', async () => {
    const free = { ...modelOf(triangle, Array(16).fill(NaN)), meshIndex: Uint32Array.of(FREE_SLOT) };
    for (const model of [{ kind: 'mesh', meshes: [], matrices: new Float32Array() }, free])
      expect([...(await engine.castRays(model, down)).triangles]).toEqual([FREE_SLOT]);
  });

  test('refuses bad input', async () => {
    const good = modelOf(triangle, mat4.identity());
    for (const [change, message] of [
      [{ meshIndex: Uint32Array.of(1) }, /meshIndex\[0\] is 1/],
      [{ matrices: mat4.perspective(1, 1, 1, 9) }, /index 0 is invalid/],
      [{ matrices: mat4.scaling([3e38, 1, 1]) }, /index 0 is invalid/],
      [{ meshes: [{ positions: triangle.positions.with(4, NaN) }] }, /vertex at index 1/],
      [{ sides: Uint32Array.of(3) }, /sides\[0\] is 3/],
      [{ meshIndex: undefined, boundsIndex: Uint32Array.of(0) }, /did you mean meshIndex/],
    ])
      await expect(engine.castRays({ ...good, ...change }, down)).rejects.toThrow(message);
    await expect(engine.castRays(good, down.with(0, NaN))).rejects.toThrow(/ray at index 0/);
    await expect(engine.castRays(good, down, { groups: Uint32Array.of(1, 2) })).rejects.toThrow(/1 parts need 1/);
    const points = { kind: 'point', data: new Float32Array(3) };
    await expect(engine.findNearest(points, points.data, { k: 1, signed: true })).rejects.toThrow(/signed is for/);
  });
});

test.each(PLACINGS)('agrees with the reference on parts that are %s', async (placing) => {
  const random = createRandom(PLACINGS.indexOf(placing));
  const model = strewnModel(random, assortedMeshes(random, 500), 30, 8, [placing]);
  await checkBoth({ ...model, sides: model.meshIndex.map(() => random.below(3)) }, random, 3);
});

test.each([
  ['tiny', 1e-11, 1, 0],
  ['huge', 1e11, 1, 0],
  ['made of tiny meshes', 1, 1e-11, 0],
  ['made of meshes far from their origin', 1, 1, 3e4],
])('agrees with the reference on a model that is %s', async (_, scale, meshScale, shift) => {
  const random = createRandom(9);
  const given = assortedMeshes(random, 200);
  const meshes = given.map((mesh) => ({ ...mesh, positions: mesh.positions.map((x) => meshScale * x + shift) }));
  const model = strewnModel(random, meshes, 20, 8);
  for (let at = 0; at < model.matrices.length; at += 16) {
    const matrix = model.matrices.subarray(at, at + 16);
    mat4.translate(mat4.uniformScale(matrix, 1 / meshScale, matrix), [-shift, -shift, -shift], matrix);
    mat4.multiply(mat4.uniformScaling(scale), matrix, matrix);
  }
  await checkBoth(model, random, 3 * scale);
});

test('takes filters, groups and worlds', async () => {
  const random = createRandom(3);
  const numbers = (count, choices) => Uint32Array.from({ length: count }, () => random.pick(choices));
  const worlds = [0, 1, 2, gpu.EVERY_WORLD];
  const [filters, groups] = [numbers(400, [1, 2, 3]), numbers(200, [0, 1, 2])];
  const queries = {
    masks: numbers(150, [1, 2, 3]),
    ignoreGroups: numbers(150, [0, 1]),
    queryWorlds: numbers(150, worlds),
  };
  const options = { filters, groups, worlds: numbers(200, worlds), ...queries, tuning: 'hardware' };
  await checkBoth(strewnModel(random, assortedMeshes(random, 50), 200, 10), random, 3, 150, options);
});

test('no ray from inside a closed part slips through an edge or a corner', async () => {
  const random = createRandom(4);
  const ball = ballMesh(20000, 0);
  for (const placing of ['sheared', 'stretched', 'upright']) {
    const model = strewnModel(random, [ball], 1, 1000, [placing]);
    const { positions } = bakedMesh(ball, model.matrices);
    const center = model.matrices.subarray(12, 15);
    const rays = Float32Array.from({ length: 8 * 20000 }, (_, at) => {
      const [ray, word] = [at >> 3, at % 8];
      if (word < 4) return center[word] ?? 0;
      const [from, to] = [ray >> 1, (ray >> 1) + (ray % 2)].map((vertex) => positions[3 * vertex + word - 4]);
      return word === 7 ? Infinity : (from + to) / 2 - center[word - 4];
    });
    expect((await gpu.castRays(device, model, rays)).ids.filter((id) => id !== 0).length).toBe(0);
  }
});

test('is as fine on one huge mesh as its triangles are', async () => {
  const ground = surfaceMesh(60, 60, (u, v) => [(2 * u - 1) ** 9 * 1e6, (2 * v - 1) ** 9 * 1e6, 0]);
  const model = modelOf(ground, mat4.rotationX(0.3));
  const points = Float32Array.from({ length: 90 }, (_, at) => 1e-3 * Math.sin(at));
  const rays = Float32Array.from(
    { length: 240 },
    (_, at) => [...points.subarray(3 * (at >> 3)).slice(0, 3), 0, 0.1, 0.2, -1, 1][at % 8],
  );
  checkModelHits(await gpu.castRays(device, model, rays), model, rays);
  checkModelNearest(await gpu.findNearest(device, model, points, { k: 1 }), model, points, { k: 1 });
});

test('a long search pauses within parts and between them, and loses nothing', async () => {
  const stack = modelOf({ positions: sheets(30000).data }, ...[2, 0, 1].map((z) => mat4.translation([0, 0, z / 100])));
  const rays = raysPastSheets(3);
  const cast = await turnsOf(() => gpu.castRays(counting, stack, rays));
  checkModelHits(cast.result, stack, rays);

  // Every triangle is about as near, and none is far enough to be summed up with others.
  const tubes = modelOf(
    surfaceMesh(12000, 1, (u, v) => [Math.cos(6.28 * u), Math.sin(6.28 * u), 9 * v - 4]),
    mat4.identity(),
    mat4.rotationX(1),
  );
  const [points, options] = [Float32Array.of(0, 0, 0, 1e-7, 0, 0), { k: 2, signed: true }];
  const nearest = await turnsOf(() => gpu.findNearest(counting, tubes, points, options));
  checkModelNearest(nearest.result, tubes, points, options);
  expect([...nearest.result.distances].map(Math.sign)).toEqual([-1, -1, -1, -1]);

  const dots = Array.from({ length: 6000 }, (_, k) => mat4.translate(mat4.rotationZ(k), [9, 0, 0]));
  const ring = modelOf(triangle, ...dots);
  const around = await turnsOf(() => gpu.findNearest(counting, ring, points, { k: 4 }));
  checkModelNearest(around.result, ring, points, { k: 4 });
  for (const { submits, longest } of [cast, nearest, around]) {
    expect(submits.length).toBeGreaterThan(2);
    expect(longest).toBeLessThan(4 * THREAD_STEPS);
  }
});
