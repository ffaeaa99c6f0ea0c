import { createCuller, createDrawCuller, frustumFromMatrix } from 'webgpu-broadphase';
import { symmetricFrustum } from 'webgpu-broadphase/cpu';
import type { FrustumData } from '../src/frustum/frustum.js';
import { expectSame } from '../verify/checks/common.js';
import { checkVisible } from '../verify/checks/cull.js';
import { sceneCamera, sceneVolumes, worldSide } from '../verify/scenes/standard.js';
import { type Benchmark, COUNTS } from './benchmark.js';
import { readingKernel, summingKernel } from './kernels.js';
import { inTurns, prepare } from './measure.js';
import { threeCull } from './peers/three.js';

function oneView(kind: 'sphere' | 'aabb', size: string, count: number): Benchmark {
  return {
    name: `cull ${kind} ${size}`,
    async run(bench) {
      const [scene, camera] = [sceneVolumes(kind, 'uniform', count), sceneCamera(worldSide(count))];
      const [volumes, view] = [bench.upload(scene.data), frustumFromMatrix(camera)];
      const ours = await prepare(bench, () => createCuller(bench.device, { kind, maxObjects: count }), {
        volumes,
        count,
        views: [view],
      });
      const { ms, answers } = await inTurns({
        ours: ours.frame,
        'three.js': () => threeCull(scene, camera),
        'reading kernel': await readingKernel(bench, volumes, scene.data),
      });
      checkVisible(answers.ours.visible[0], scene, view, false, answers['three.js']);
      return { ms, ...(await ours.explain()) };
    },
  };
}

const intoDraws: Benchmark = {
  name: 'cull 1M into 1,000 draws in 5 views',
  async run(bench) {
    const [count, drawCount] = [1e6, 1000];
    const scene = sceneVolumes('sphere', 'uniform', count);
    const cameras = [0, 1, 2, 3, 4].map((turn) => sceneCamera(worldSide(count), turn));
    const views = cameras.map((camera) => frustumFromMatrix(camera));
    const drawOf = Uint32Array.from({ length: count }, (_, id) => id % drawCount);
    const group = (ids: Uint32Array) => {
      const lists = Array.from({ length: drawCount }, (): number[] => []);
      for (const id of ids) lists[drawOf[id]].push(id);
      return lists;
    };
    const draws = Array.from({ length: drawCount }, () => ({ indexCount: 36, capacity: 300 }));
    const inputs = { volumes: bench.upload(scene.data), count, views, drawIndex: bench.upload(drawOf) };
    const ours = await prepare(
      bench,
      () => createDrawCuller(bench.device, { kind: 'sphere', maxObjects: count, maxViews: 5, draws }),
      inputs,
    );
    const { ms, answers } = await inTurns({
      ours: ours.frame,
      'three.js': () => cameras.map((camera) => group(threeCull(scene, camera))),
    });
    for (const [view, visible] of answers.ours.visible.entries()) {
      checkVisible(visible, scene, views[view], false, Uint32Array.from(answers['three.js'][view].flat()).sort());
      for (const [draw, ids] of group(visible).entries())
        expectSame(`Draw ${draw}`, answers.ours.draws[view][draw], ids);
    }
    return { ms, ...(await ours.explain()) };
  },
};

/** Whether the culler should fold spheres into an octant: the two tests in otherwise equal kernels. */
const octant: Benchmark = {
  name: 'cull 1M spheres, six planes',
  async run(bench) {
    const [scene, camera] = [sceneVolumes('sphere', 'uniform', 1e6), sceneCamera(worldSide(1e6))];
    const [spheres, view] = [bench.upload(scene.data), frustumFromMatrix(camera) as FrustumData];
    const form = symmetricFrustum(view) as number[];
    const vec3 = (at: number) => `vec3f(${form.slice(at, at + 3)})`;
    const folded = `SymmetricFrustum(mat4x3f(${[0, 4, 8, 12].map(vec3)}), ${vec3(16)}, ${form[19]}, ${vec3(20)})`;
    const behindAny = view.planes.map((plane) => `behindSphere(loadSphere(item), vec4f(${plane}))`).join(' | ');
    const { ms, answers } = await inTurns({
      ours: await summingKernel(bench, spheres, 'PackedSphere', `u32(!(${behindAny}))`),
      'octant test': await summingKernel(
        bench,
        spheres,
        'PackedSphere',
        `u32(passesOctantSphere(loadSphere(item), ${folded}))`,
      ),
    });
    const visible = threeCull(scene, camera).length;
    if (Object.values(answers).some((kept) => kept < visible || kept > 1.001 * visible))
      throw new Error('A sphere test kept the wrong number.');
    return { ms };
  },
};

export const CULL_BENCHMARKS: Benchmark[] = [
  ...(['sphere', 'aabb'] as const).flatMap((kind) =>
    Object.entries(COUNTS).map(([size, count]) => oneView(kind, size, count)),
  ),
  intoDraws,
  octant,
];
