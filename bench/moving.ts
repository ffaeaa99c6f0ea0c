// Against an incremental CPU broad phase, on its home ground: boxes that move only a little.
import RAPIER from '@dimforge/rapier3d-simd-compat';
import { createPairFinder } from 'webgpu-broadphase';
import { expectSame } from '../verify/checks/common.js';
import { pairKeys } from '../verify/checks/pairs.js';
import { createRandom } from '../verify/scenes/random.js';
import { sceneBoxes } from '../verify/scenes/standard.js';
import type { Benchmark } from './benchmark.js';
import { median, prepare } from './measure.js';
import { gridPairs } from './peers/grid.js';

const COUNT = 100_000;
const [WARM_UP_STEPS, STEPS] = [3, 14];
const FARTHEST_STEP = 0.25;

export const MOVING_BENCHMARK: Benchmark = {
  name: 'pairs 100k all moving',
  async run(bench) {
    await RAPIER.init();
    const boxes = sceneBoxes('uniform', COUNT);
    const { data } = boxes;
    const centerOf = (id: number) => ({
      x: (data[6 * id] + data[6 * id + 3]) / 2,
      y: (data[6 * id + 1] + data[6 * id + 4]) / 2,
      z: (data[6 * id + 2] + data[6 * id + 5]) / 2,
    });
    const world = new RAPIER.World({ x: 0, y: 0, z: 0 });
    bench.keep({ destroy: () => world.free() });
    world.profilerEnabled = true;
    const colliders = Array.from({ length: COUNT }, (_, id) => {
      const [x, y, z] = [0, 1, 2].map((k) => (data[6 * id + 3 + k] - data[6 * id + k]) / 2);
      return world.createCollider(
        RAPIER.ColliderDesc.cuboid(x, y, z).setSensor(true),
        world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setCanSleep(false)),
      );
    });
    const volumes = bench.upload(data);
    const ours = await prepare(
      bench,
      () => createPairFinder(bench.device, { kind: 'aabb', maxObjects: COUNT, maxPairs: COUNT }),
      { volumes, count: COUNT },
    );

    const random = createRandom(1);
    const [ourTimes, rapierTimes]: number[][] = [[], []];
    let pairs: Uint32Array = new Uint32Array(0);
    for (let step = 0; step < STEPS; step++) {
      for (let id = 0; id < COUNT; id++) {
        for (const [k, shift] of random.vector(-FARTHEST_STEP, FARTHEST_STEP).entries()) {
          data[6 * id + k] += shift;
          data[6 * id + k + 3] += shift;
        }
        colliders[id].parent()?.setTranslation(centerOf(id), true);
      }
      world.step();
      // Our time includes sending the moved boxes to the GPU.
      const start = performance.now();
      bench.device.queue.writeBuffer(volumes.buffer, 0, data as Float32Array<ArrayBuffer>);
      ({ pairs } = await ours.frame());
      ourTimes.push(performance.now() - start);
      rapierTimes.push(world.timingBroadPhase());
      expectSame('The pair finder', pairKeys(pairs), pairKeys(gridPairs(boxes)));
    }
    for (let at = 0; at < pairs.length; at += 2) {
      let known = false;
      world.intersectionPairsWith(colliders[pairs[at]], (other) => {
        known ||= other === colliders[pairs[at + 1]];
      });
      if (!known) throw new Error(`Rapier lacks the pair ${pairs[at]},${pairs[at + 1]}.`);
    }
    const [own, rapier] = [ourTimes, rapierTimes].map((all) => median(all.slice(WARM_UP_STEPS)));
    return { ms: { ours: own, Rapier: rapier }, ...(await ours.explain()) };
  },
};
