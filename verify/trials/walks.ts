// A user's walk around a point, which is limited at once, after a few candidates, or never.
import { EVERY_WORLD } from 'webgpu-broadphase';
import { geometryWgsl, treeWgsl } from 'webgpu-broadphase/wgsl';
import { countOf } from '../checks/common.js';
import { checkNearby } from '../checks/queries.js';
import { download, submit, upload } from '../device.js';
import { awkwardPoints } from '../scenes/awkward-queries.js';
import { queryScene } from './query-scene.js';
import type { Trial } from './trial.js';

const MOST_QUERIES = 32;

const SHADER = `
  struct Query { point: vec3f, maxDistance: f32, wanted: TreeFilter, limitedAfter: u32 }
  @group(0) @binding(0) var<storage> tree: array<vec4u>;
  @group(0) @binding(1) var<storage> queries: array<Query, ${MOST_QUERIES}>;
  // For each object and query, how often the walk came to it, and at what distance.
  @group(0) @binding(2) var<storage, read_write> met: array<array<vec2f, ${MOST_QUERIES}>>;

  @compute @workgroup_size(1) fn run(@builtin(global_invocation_id) id: vec3u) {
    let query = queries[id.x];
    var walk: TreeWalk;
    startNearestWalk(&walk, query.point, query.maxDistance, query.wanted);
    for (var taken = 0u; ; taken++) {
      if taken == query.limitedAfter { limitWalk(&walk, query.maxDistance); }
      if !nextNearby(&walk) { break; }
      met[walk.id][id.x] = vec2f(met[walk.id][id.x].x + 1, walk.distance);
    }
  }`;

/** Returns how many candidates the walks had. */
export async function walks(trial: Trial): Promise<number> {
  const { device, random, kind, keep } = trial;
  const scene = await queryScene(trial);
  const { world, volumes, options } = scene;
  const [objects, count] = [countOf(volumes), Math.min(scene.count, MOST_QUERIES)];
  const points = awkwardPoints(random, volumes, count, world);
  const floats = new Float32Array(8 * MOST_QUERIES);
  for (let query = 0; query < count; query++) {
    const maxDistance = world.unit * random.pick([0, 1, 2.5, 5, 8, 12, 100, Infinity]);
    const wanted = [
      options.masks?.[query] ?? 0xffffffff,
      options.ignoreGroups?.[query] ?? 0,
      options.queryWorlds?.[query] ?? EVERY_WORLD,
    ];
    floats.set([...points.subarray(3 * query, 3 * query + 3), maxDistance], 8 * query);
    new Uint32Array(floats.buffer).set([...wanted, random.pick([0, 1, 20, -1, -1])], 8 * query + 4);
  }
  const [queries, met] = [floats, new Float32Array(2 * MOST_QUERIES * (objects + 1))].map((data) => ({
    buffer: keep(upload(device, data).buffer),
  }));
  const pipeline = await device.createComputePipelineAsync({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code: geometryWgsl + treeWgsl(kind) + SHADER }) },
  });
  const entries = [scene.inputs.tree.binding, queries, met].map((resource, binding) => ({ binding, resource }));
  submit(device, (encoder) => {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.dispatchWorkgroups(count);
    pass.end();
  });

  const answers = new Float32Array(await download(device, met));
  let total = 0;
  for (let query = 0; query < count; query++) {
    const candidates = Array.from({ length: objects + 1 }, (_, id) => {
      const [times, distance] = answers.subarray(2 * (id * MOST_QUERIES + query));
      return Array.from({ length: times }, () => ({ id, distance }));
    }).flat();
    checkNearby(candidates, volumes, points, query, { ...options, maxDistance: floats[8 * query + 3] });
    total += candidates.length;
  }
  return total;
}
