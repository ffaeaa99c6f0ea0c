// A tree of parts in a frame, and from a user's own shader.
import { Fn, float, instancedArray, instanceIndex, vec4 } from 'three/tsl';
import { expect, onTestFinished, test } from 'vitest';
import * as gpu from 'webgpu-broadphase';
import * as cpu from 'webgpu-broadphase/cpu';
import { treeNodes } from 'webgpu-broadphase/three';
import { geometryWgsl, treeWgsl } from 'webgpu-broadphase/wgsl';
import { mat4 } from 'wgpu-matrix';
import { placedParts } from '../../src/cpu/parts.js';
import { checkModelHits, checkModelNearest } from '../../verify/checks/models.js';
import { download } from '../../verify/device.js';
import { assortedMeshes, ballMesh, raysAtModel, strewnModel } from '../../verify/scenes/models.js';
import { createRandom } from '../../verify/scenes/random.js';
import { device, frame, make, ownKernel, submit, upload } from '../helpers/gpu.js';
import { createTestStage } from '../three/twins.js';

const { FREE_SLOT, StatusFlag } = gpu;
const triangle = { positions: Float32Array.of(0, 0, 0, 4, 0, 0, 0, 4, 0) };
const lifted = (...heights) => Float32Array.from(heights.flatMap((z) => [...mat4.translation([0, 0, z])]));

async function treeOf({ meshes, matrices, meshIndex }) {
  const set = await gpu.createMeshSet(device, meshes);
  onTestFinished(() => set.destroy());
  const count = matrices.length / 16;
  const tree = await make(gpu.createTree, { kind: 'mesh', maxObjects: count });
  const inputs = { meshes: set, matrices: upload(matrices), meshIndex: meshIndex && upload(meshIndex), count };
  submit((encoder) => tree.encode(encoder, inputs));
  return { set, tree, inputs };
}

async function castingDown(tree) {
  const caster = await make(gpu.createRayCaster, { kind: 'mesh', maxRays: 1 });
  const rays = upload(Float32Array.of(1, 1, 9, 0, 0, 0, -1, Infinity));
  return { caster, cast: () => frame(caster, { tree, rays, count: 1 }) };
}

test('a tree stands while other meshes change, and says when its own have', async () => {
  const model = { meshes: [ballMesh(100), triangle, triangle], matrices: lifted(2), meshIndex: Uint32Array.of(2) };
  const { set, tree, inputs } = await treeOf(model);
  const { cast } = await castingDown(tree);
  const positions = upload(triangle.positions.map((x, at) => (at % 3 === 2 ? 3 : x)));
  set.remove(0);
  await set.add([ballMesh(2000)]);
  submit((encoder) => set.refit(encoder, { mesh: 1, positions }));
  expect([...(await cast()).distances]).toEqual([7]);

  submit((encoder) => set.refit(encoder, { mesh: 2, positions }));
  await expect(cast()).rejects.toThrow(/out of date. Encode the tree after any refit/);
  await frame(tree, inputs);
  expect([...(await cast()).distances]).toEqual([4]);
  set.remove(2);
  await expect(cast()).rejects.toThrow(/out of date/);
  await expect(frame(tree, inputs)).rejects.toThrow(/each meshIndex must be that of a mesh/);
  set.destroy();
  expect(cast).toThrow(/mesh set was used after destroy/);
});

test('invalid parts and triangles are counted and left out', async () => {
  const matrices = lifted(5, 4, NaN, 2);
  matrices[16 + 3] = 0.5;
  const two = {
    positions: Float32Array.of(...triangle.positions.map((x, at) => (at % 3 === 2 ? 1 : x)), ...triangle.positions),
  };
  const { set, tree, inputs } = await treeOf({
    meshes: [two],
    matrices,
    meshIndex: Uint32Array.of(FREE_SLOT, 0, 0, 0),
  });
  const { caster, cast } = await castingDown(tree);
  expect(await cast()).toMatchObject({ ids: Uint32Array.of(3), triangles: Uint32Array.of(0), invalid: 2 });
  submit((encoder) => set.refit(encoder, { mesh: 0, positions: upload(two.positions.with(4, NaN)) }));
  await frame(tree, { ...inputs, ignoreLastRow: true });
  expect(await cast()).toMatchObject({ ids: Uint32Array.of(1), triangles: Uint32Array.of(1), invalid: 1 });

  submit((encoder) => tree.encode(encoder, { ...inputs, meshIndex: upload(Uint32Array.of(1, 0, 0, 0)) }));
  await expect(cast()).rejects.toThrow(/an index is out of range/);
  expect((await caster.readStatus()).flags).toBe(StatusFlag.BAD_INDEX);
});

test('the passes refuse what does not suit their kind', async () => {
  const { tree, inputs } = await treeOf({ meshes: [triangle], matrices: lifted(0) });
  const boxes = await make(gpu.createTree, { kind: 'obb', maxObjects: 2 });
  const roomy = await make(gpu.createTree, { kind: 'mesh', maxObjects: 2 });
  const caster = await make(gpu.createRayCaster, { kind: 'obb', maxRays: 1 });
  const encoder = device.createCommandEncoder();
  expect(() => boxes.encode(encoder, inputs)).toThrow(/create the tree with kind 'mesh'/);
  expect(() => tree.encode(encoder, { volumes: inputs.matrices, count: 1 })).toThrow(/takes meshes and matrices/);
  expect(() => tree.encode(encoder, { ...inputs, meshes: [triangle] })).toThrow(/pass a set from createMeshSet/);
  expect(() => roomy.encode(encoder, { ...inputs, matrices: upload(lifted(0, 1)), count: 2 })).toThrow(
    /there are 1 meshes/,
  );
  expect(() => caster.encode(encoder, { tree, rays: inputs.matrices, count: 1 })).toThrow(/holds 'mesh'/);
  expect(() => treeWgsl({ 'a b': 'mesh' })).toThrow(/name is 'a b'/);
});

const QUERIES = 64;

function sceneOfShaders() {
  const random = createRandom(5);
  const model = strewnModel(random, assortedMeshes(random, 3000), 40, 6);
  const rays = raysAtModel(random, model, QUERIES, 3).map((x) => Math.min(x, 1e30));
  return { model, rays, origins: rays.filter((_, at) => at % 8 < 3) };
}

/** From 12 floats for each query: id, triangle, distance and a spare, the point and u, the normal and v. */
function answerIn(floats, first) {
  const column = (...words) => floats.filter((_, at) => words.includes((at % 24) - first));
  const [ids, triangles] = [0, 1].map((word) => Uint32Array.from(column(word), (id) => Math.min(id, FREE_SLOT)));
  const distances = column(2).map((distance) => (distance > 3e38 ? Infinity : distance));
  return {
    ids,
    triangles,
    distances,
    spare: column(3),
    points: column(4, 5, 6),
    normals: column(8, 9, 10),
    barycentrics: column(7, 11),
  };
}

test('one WGSL shader walks a tree of parts and another tree', async () => {
  const { model, rays, origins } = sceneOfShaders();
  const { set, tree } = await treeOf(model);
  const crowd = await make(gpu.createTree, { kind: 'point', maxObjects: QUERIES });
  const keepFirst = (next) => `
    best = array(vec4f(0xffffffff, 0xffffffff, 3.1e38, 0), vec4f(), vec4f());
    while level_${next}(&walk) {
      let weights = level_hitBarycentrics(&walk);
      let found = vec4f(f32(walk.id), f32(walk.triangle), walk.distance, 0);
      if found.z == best[0].z && found.x > best[0].x { continue; }
      best = array(found, vec4f(level_hitPoint(&walk), weights.x), vec4f(level_hitNormal(&walk), weights.y));
      level_limitWalk(&walk, walk.distance);
    }`;
  const code = `${geometryWgsl}${treeWgsl({ level: 'mesh', crowd: 'point' })}
    @group(0) @binding(0) var<storage> level: array<vec4u>;
    @group(0) @binding(1) var<storage> level_meshes: array<vec4u>;
    @group(0) @binding(2) var<storage> crowd: array<vec4u>;
    @group(0) @binding(3) var<storage> rays: array<Ray>;
    @group(0) @binding(4) var<storage, read_write> results: array<array<vec4f, 3>>;

    @compute @workgroup_size(${QUERIES}) fn run(@builtin(local_invocation_index) query: u32) {
      let ray = rays[query];
      var best: array<vec4f, 3>;
      var walk: level_TreeWalk;
      level_startRayWalk(&walk, ray, NO_FILTER);
      ${keepFirst('nextHit')}
      var others: crowd_TreeWalk;
      crowd_startNearestWalk(&others, ray.origin, 2, NO_FILTER);
      while crowd_nextNearby(&others) { best[0].w += 1; }
      results[2 * query] = best;

      level_startNearestWalk(&walk, ray.origin, 1e9, NO_FILTER);
      ${keepFirst('nextNearby')}
      if level_isInsidePart(u32(best[0].x), ray.origin) { best[0].z *= -1; }
      level_startNearestWalk(&walk, ray.origin, 0.5, NO_FILTER);
      while level_nextNearby(&walk) { best[0].w += 1; }
      results[2 * query + 1] = best;
    }`;
  const results = upload(new Float32Array(24 * QUERIES));
  const dispatch = await ownKernel(code, [tree.binding, set.binding, crowd.binding, upload(rays), results]);
  submit((encoder) => {
    crowd.encode(encoder, { volumes: upload(origins), count: QUERIES });
    dispatch(encoder, 1);
  });
  const floats = new Float32Array(await download(device, results));
  const [hits, nearest] = [answerIn(floats, 0), answerIn(floats, 12)];
  checkModelHits(hits, model, rays);
  checkModelNearest(nearest, model, origins, { k: 1, signed: true });

  const points = { kind: 'point', data: origins };
  const triangles = {
    kind: 'triangle',
    data: Float32Array.from(placedParts(model).flatMap((part) => part.triangles.flat())),
  };
  const counts = (against, margin) => {
    const { offsets } = cpu.findNeighbors(points, { against, margin });
    return Float32Array.from({ length: QUERIES }, (_, k) => offsets[k + 1] - offsets[k]);
  };
  expect(hits.spare).toEqual(counts(points, 2));
  const [least, most] = [counts(triangles, 0.4999), counts(triangles, 0.5001)];
  expect(nearest.spare.filter((count, k) => count < least[k] || count > most[k]).length).toBe(0);
  expect(Math.max(...least)).toBeGreaterThan(500);
});

test('TSL asks a tree of parts, and follows its set into a new buffer', async () => {
  const { renderer } = await createTestStage();
  const { model, rays, origins } = sceneOfShaders();
  const { set, tree } = await treeOf(model);
  const nodes = treeNodes(renderer, tree);
  const [input, output] = [instancedArray(rays, 'vec4'), instancedArray(6 * QUERIES, 'vec4')];
  const kernel = Fn(() => {
    const [from, along] = [0, 1].map((k) => input.element(instanceIndex.mul(2).add(k)).toVar());
    const hit = nodes.castRay({ origin: from.xyz, tMin: from.w, direction: along.xyz, tMax: along.w });
    const quads = [hit, nodes.findNearest({ point: from.xyz, signed: true })].flatMap((found) => [
      vec4(float(found.id), float(found.triangle), found.distance, 0),
      vec4(found.point, found.barycentrics.x),
      vec4(found.normal, found.barycentrics.y),
    ]);
    for (const [k, quad] of quads.entries()) output.element(instanceIndex.mul(6).add(k)).assign(quad);
  })().compute(QUERIES);
  renderer.compute(kernel);
  const { buffer } = set.binding;
  await set.add([ballMesh(100)]);
  expect(set.binding.buffer).not.toBe(buffer);
  renderer.compute(kernel);
  const floats = new Float32Array(await renderer.getArrayBufferAsync(output.value));
  checkModelHits(answerIn(floats, 0), model, rays);
  checkModelNearest(answerIn(floats, 12), model, origins, { k: 1, signed: true });
  expect(answerIn(floats, 12).distances.some((distance) => distance < 0)).toBe(true);
});
