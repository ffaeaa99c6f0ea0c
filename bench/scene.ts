// A whole frame on a real model, copied across a plane until there are enough objects.
import { Box3, Vector3 } from 'three/webgpu';
import { createCuller, createPairFinder, createTransformer, fitBounds, frustumFromMatrix } from 'webgpu-broadphase';
import { collectParts } from 'webgpu-broadphase/three';
import { mat4 } from 'wgpu-matrix';
import type { Model } from '../examples/models/model.js';
import { expectSame } from '../verify/checks/common.js';
import { checkVisible } from '../verify/checks/cull.js';
import { pairKeys } from '../verify/checks/pairs.js';
import { submit } from '../verify/device.js';
import { createTimer } from '../verify/instruments/profile.js';
import { type Benchmark, COUNTS } from './benchmark.js';
import { inTurns } from './measure.js';
import { boxIntersectPairs } from './peers/box-intersect.js';
import { threeCull, threeTransform } from './peers/three.js';

function tile({ root, partOf }: Model, count: number) {
  const model = collectParts(root, { partOf });
  const spacing = 1.1 * new Box3().setFromObject(root, true).getSize(new Vector3()).length();
  const row = Math.ceil(Math.sqrt(count / model.parts.length));
  const [matrices, boundsIndex] = [new Float32Array(16 * count), new Uint32Array(count)];
  for (let id = 0; id < count; id++) {
    const [copy, part] = [Math.floor(id / model.parts.length), id % model.parts.length];
    matrices.set(model.matrices.subarray(16 * part, 16 * part + 16), 16 * id);
    matrices[16 * id + 12] += spacing * (copy % row);
    matrices[16 * id + 14] += spacing * Math.floor(copy / row);
    boundsIndex[id] = model.boundsIndex[part];
  }
  const side = spacing * row;
  const camera = mat4.multiply(
    mat4.perspective(1, 1.8, side / 1000, side),
    mat4.lookAt([0, side / 20, 0], [side, 0, side / 2], [0, 1, 0]),
  );
  return { meshes: model.meshes, matrices, boundsIndex, camera };
}

export function sceneBenchmarks(name: string, load: () => Promise<Model>): Benchmark[] {
  return Object.entries(COUNTS).map(([size, count]) => ({
    name: `scene ${name} ${size}`,
    async run({ device, upload, keep }) {
      const { meshes, matrices, boundsIndex, camera } = tile(await load(), count);
      const [local, view] = [await fitBounds(device, meshes, { kind: 'aabb' }), frustumFromMatrix(camera)];
      const options = { kind: 'aabb', maxObjects: count } as const;
      const transformer = keep(await createTransformer(device, options));
      const finder = keep(await createPairFinder(device, { ...options, maxPairs: 12 * count }));
      const culler = keep(await createCuller(device, options));
      const timer = keep(createTimer(device, 3));
      const inputs = {
        volumes: upload(local.data),
        volumeCount: meshes.length,
        matrices: upload(matrices),
        boundsIndex: upload(boundsIndex),
        count,
      };
      const { ms, answers } = await inTurns({
        ours() {
          submit(device, (encoder) => {
            transformer.encode(encoder, { ...inputs, timestampWrites: timer.writes(0) });
            finder.encode(encoder, { volumes: transformer.volumes, count, timestampWrites: timer.writes(1) });
            culler.encode(encoder, {
              volumes: transformer.volumes,
              count,
              views: [view],
              timestampWrites: timer.writes(2),
            });
          });
          return Promise.all([finder.read(), culler.read()]);
        },
        'three.js and box-intersect'() {
          const world = threeTransform(local, matrices, boundsIndex);
          return { world, pairs: boxIntersectPairs(world)(), visible: threeCull(world, camera) };
        },
      });
      // The peers round to nearest where we round outward, so they judge our answers on our own boxes.
      const { volumes } = await transformer.read();
      const { data } = answers['three.js and box-intersect'].world;
      const reach = data.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
      if (volumes.data.some((bound, at) => !(Math.abs(bound - data[at]) <= 1e-6 * reach)))
        throw new Error("Our boxes differ from three.js's.");
      expectSame('box-intersect', pairKeys(boxIntersectPairs(volumes)()), pairKeys(answers.ours[0].pairs));
      checkVisible(answers.ours[1].visible[0], volumes, view, false, threeCull(volumes, camera));
      const stages = await timer.read();
      const kernels = Object.fromEntries(stages.map((time, k) => [['transform', 'pairs', 'cull'][k], time]));
      return { ms, kernels, gpuMs: stages.length > 0 ? stages[0] + stages[1] + stages[2] : undefined };
    },
  }));
}
