// Whole three.js frames of an open world: plain, with cullScene, and with three's own MeshletDrawingPipeline.
import { MeshletDrawingPipeline } from 'three/addons/pipelines/MeshletDrawingPipeline.js';
import { RenderTarget, WebGPURenderer } from 'three/webgpu';
import { cullScene, deviceOf } from 'webgpu-broadphase/three';
import { expectSame } from '../../verify/checks/common.js';
import { drawnBy } from '../../verify/instruments/drawn.js';
import { openWorld, type WorldOptions } from '../../verify/scenes/open-world.js';
import type { Bench, Benchmark, Row, Times } from '../benchmark.js';
import { median } from '../measure.js';

const [INSTANCES, WIDTH, HEIGHT, SHADOW_SIZE] = [20_000, 640, 360, 512];
/** Frames that are timed whole, and for how long at most. */
const [ROUNDS, BUDGET_MS] = [21, 10_000];
/** Frames that draw next to nothing come first: some so that the JavaScript is compiled, and some to time it alone. */
const [WARMING_FRAMES, BARE_FRAMES] = [200, 150];

const SETUPS = {
  plain: async () => {},
  ours: async (renderer, { scene }) => void (await cullScene(renderer, scene)),
  MeshletDrawingPipeline: async (renderer) =>
    void Object.assign(renderer, { drawingPipeline: new MeshletDrawingPipeline() }),
} satisfies Record<string, (renderer: WebGPURenderer, world: ReturnType<typeof openWorld>) => Promise<void>>;

type Name = keyof typeof SETUPS;

async function createContender({ keep }: Bench, name: Name, layout: WorldOptions['layout']) {
  const renderer = new WebGPURenderer();
  const device = await deviceOf(renderer);
  keep({ destroy: () => renderer.dispose() });
  const target = new RenderTarget(WIDTH, HEIGHT);
  const world = openWorld({ layout, instances: INSTANCES, shadowSize: SHADOW_SIZE, aspect: WIDTH / HEIGHT });
  renderer.shadowMap.enabled = true;
  renderer.setRenderTarget(target);
  await SETUPS[name](renderer, world);
  await renderer.compileAsync(world.scene, world.camera);

  function render(step: number): void {
    world.walkTo(step);
    // three.js draws shadows once for each of its frames, which it counts by requestAnimationFrame.
    Reflect.get(renderer, '_nodes').nodeFrame.update();
    renderer.render(world.scene, world.camera);
  }
  async function time(step: number) {
    const begun = performance.now();
    render(step);
    const scriptMs = performance.now() - begun;
    await device.queue.onSubmittedWorkDone();
    return { scriptMs, frameMs: performance.now() - begun };
  }
  for (let step = 0; step < 3; step++) await time(step);
  const drawn = await drawnBy(device, () => render(0));
  const pixels = await renderer.readRenderTargetPixelsAsync(target, 0, 0, WIDTH, HEIGHT);

  /** A bare frame makes the same calls, but on no vertices and few pixels. */
  function setBare(isBare: boolean): void {
    for (const { geometry } of world.meshes) geometry.setDrawRange(0, isBare ? 0 : Number.POSITIVE_INFINITY);
    target.setSize(isBare ? 16 : WIDTH, isBare ? 9 : HEIGHT);
    world.sun.shadow.mapSize.setScalar(isBare ? 16 : SHADOW_SIZE);
  }
  return { name, time, setBare, drawn, pixels, whole: [] as Awaited<ReturnType<typeof time>>[], bare: [] as number[] };
}

/** The clock ticks in tenths of a millisecond, which a mean sees through. The slowest tenth are left out. */
function trimmedMean(values: number[]): number {
  const kept = values.toSorted((a, b) => a - b).slice(0, Math.floor(0.9 * values.length));
  return kept.reduce((sum, value) => sum + value, 0) / kept.length;
}

async function timeFrames(bench: Bench, layout: WorldOptions['layout']): Promise<Omit<Row, 'name'>> {
  const contenders: Awaited<ReturnType<typeof createContender>>[] = [];
  for (const name of Object.keys(SETUPS) as Name[]) contenders.push(await createContender(bench, name, layout));
  const [plain, ours] = contenders;
  expectSame('cullScene', ours.pixels, plain.pixels);

  // MeshletDrawingPipeline has no bare frames, since it draws from its own copies of the geometry.
  for (const { setBare } of [plain, ours]) setBare(true);
  for (let frame = 0; frame < WARMING_FRAMES + BARE_FRAMES; frame++) {
    for (const { time, bare } of [plain, ours]) {
      const { scriptMs } = await time(frame % ROUNDS);
      if (frame >= WARMING_FRAMES) bare.push(scriptMs);
    }
  }
  for (const { setBare, time } of [plain, ours]) {
    setBare(false);
    await time(0);
  }
  for (let step = 0; step < ROUNDS; step++) {
    for (const { time, whole } of contenders)
      if (whole.reduce((sum, { frameMs }) => sum + frameMs, 0) < BUDGET_MS) whole.push(await time(step));
  }

  const engineFrames = contenders.map(({ name, drawn: { submits, dispatches, draws, instances }, whole, bare }) => ({
    culling: name,
    submits,
    dispatches,
    draws: draws.length,
    instances,
    frameMs: median(whole.map(({ frameMs }) => frameMs)),
    scriptMs: trimmedMean(whole.map(({ scriptMs }) => scriptMs)),
    bareScriptMs: trimmedMean(bare),
  }));
  const ms = Object.fromEntries(engineFrames.map(({ culling, frameMs }) => [culling, frameMs])) as Times;
  return { ms, engineFrames };
}

export const ENGINE_BENCHMARKS: Benchmark[] = [
  { name: 'frame three.js 50 scattered meshes', run: (bench) => timeFrames(bench, 'scattered') },
  { name: 'frame three.js 200 tiles', run: (bench) => timeFrames(bench, 'tiles') },
];
