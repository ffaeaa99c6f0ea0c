// Building a mesh set, refitting it, and moving its parts. The peer's time ends before its upload.
import { Mesh } from 'three/webgpu';
import { BVHComputeData } from 'three-mesh-bvh/webgpu';
import * as gpu from 'webgpu-broadphase';
import { submit } from '../../verify/device.js';
import { buffersLeftBy } from '../../verify/instruments/profile.js';
import { ballMesh } from '../../verify/scenes/models.js';
import type { Bench, Benchmark } from '../benchmark.js';
import { inTurns } from '../measure.js';
import { BVH_COMPUTE, createBvhCompute, geometryOf, objectsOf } from '../peers/bvh-compute.js';
import { castOn, checkAgainstPeer, treeOf } from './queries.js';
import { loneMesh, placedParts, raysAbout, type Scene } from './scenes.js';

const TRIANGLES = 1e6;

async function checkByRays(
  bench: Bench,
  scene: Scene,
  tree: gpu.Tree,
  peer: Awaited<ReturnType<typeof createBvhCompute>>,
) {
  const rays = raysAbout(scene, 1000);
  const theirs = peer.rays(rays);
  const [answer, { distances }] = [await theirs.run(), await (await castOn(bench, tree, rays)).frame()];
  checkAgainstPeer(scene, distances, (ray) => theirs.distanceIn(answer, ray));
}

const build: Benchmark = {
  name: 'model build 1M triangles',
  async run({ device }) {
    const mesh = ballMesh(TRIANGLES);
    const geometry = geometryOf(mesh);
    (await gpu.createMeshSet(device, [ballMesh(TRIANGLES / 10)])).destroy();
    const { ms } = await inTurns({
      async ours() {
        const set = await gpu.createMeshSet(device, [mesh]);
        await device.queue.onSubmittedWorkDone();
        set.destroy();
      },
      [BVH_COMPUTE]: () => new BVHComputeData(new Mesh(geometry.clone())).update(),
    });
    return { ms };
  },
};

const memory: Benchmark = {
  name: 'model memory 1M triangles',
  async run({ device, keep }) {
    const { bytes } = await buffersLeftBy(device, async () =>
      keep(await gpu.createMeshSet(device, [ballMesh(TRIANGLES)])),
    );
    return { facts: { bytes, bytesPerObject: bytes / TRIANGLES } };
  },
};

const refit: Benchmark = {
  name: 'model refit 1M triangles',
  async run(bench) {
    const [scene, moved] = [0.1, 0.15].map((bumps) => ballMesh(TRIANGLES, bumps)).map(loneMesh);
    const { tree, inputs } = await treeOf(bench, scene.model);
    const objects = objectsOf(scene.model);
    const peer = await createBvhCompute(bench, objects);
    const [{ positions }, { geometry }] = [moved.model.meshes[0], objects[0]];
    const span = bench.upload(positions);
    geometry.attributes.position.array.set(positions);
    const { ms } = await inTurns({
      ours() {
        submit(bench.device, (encoder) => {
          inputs.meshes.refit(encoder, { mesh: 0, positions: span });
          tree.encode(encoder, inputs);
        });
        return tree.read();
      },
      [BVH_COMPUTE]() {
        geometry.boundsTree?.refit();
        return peer.data.update();
      },
      'three-mesh-bvh, for the CPU alone': () => geometry.boundsTree?.refit(),
    });
    await checkByRays(bench, moved, tree, peer);
    return { ms };
  },
};

const move: Benchmark = {
  name: 'model move 100,000 parts',
  async run(bench) {
    const scene = placedParts(100_000);
    const { matrices } = scene.model;
    const { tree, inputs } = await treeOf(bench, scene.model);
    const peer = await createBvhCompute(bench, objectsOf(scene.model));
    const { ms } = await inTurns({
      ours() {
        bench.device.queue.writeBuffer(inputs.matrices.buffer, 0, matrices as Float32Array<ArrayBuffer>);
        submit(bench.device, (encoder) => tree.encode(encoder, inputs));
        return tree.read();
      },
      [BVH_COMPUTE]: () => peer.data.updateTransforms(),
    });
    await checkByRays(bench, scene, tree, peer);
    return { ms };
  },
};

export const MODEL_UPKEEP_BENCHMARKS = [build, memory, refit, move];
