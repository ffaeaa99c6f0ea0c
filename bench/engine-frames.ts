// Whole three.js frames of an open world: plain, with cullScene, and with three's own MeshletDrawingPipeline.
import { MeshletDrawingPipeline } from 'three/addons/pipelines/MeshletDrawingPipeline.js';
import { RenderTarget, WebGPURenderer } from 'three/webgpu';
import { cullScene, deviceOf } from 'webgpu-broadphase/three';
import { drawnBy } from '../verify/drawn.js';
import { openWorld, type WorldOptions } from '../verify/open-world.js';
import { type Bench, type Benchmark, expectSame, median, type Row } from './measure.js';

const [INSTANCES, WIDTH, HEIGHT, SHADOW_SIZE] = [20_000, 640, 360, 512];
/** Frames that are timed whole, and for how long at most. */
const [ROUNDS, BUDGET_MS] = [9, 8000];
/** JavaScript is timed over many more frames, so that it is compiled as in a running app. Those draw next to nothing. */
const [WARMING_FRAMES, SCRIPT_FRAMES] = [300, 200];

const SETUPS = {
  plain: async () => {},
  ours: async (renderer, { scene }) => void (await cullScene(renderer, scene)),
  MeshletDrawingPipeline: async (renderer) =>
    void Object.assign(renderer, { drawingPipeline: new MeshletDrawingPipeline() }),
} satisfies Record<string, (renderer: WebGPURenderer, world: ReturnType<typeof openWorld>) => Promise<void>>;

type Name = keyof typeof SETUPS;

async function start({ keep }: Bench, name: Name, layout: WorldOptions['layout']) {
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

  /** The same calls, but on no vertices and few pixels. */
  function lighten(): void {
    for (const { geometry } of world.meshes) geometry.setDrawRange(0, 0);
    target.setSize(16, 9);
    world.sun.shadow.mapSize.setScalar(16);
  }
  return { name, time, lighten, drawn, pixels, frames: [] as number[], scripts: [] as number[] };
}

async function run(bench: Bench, layout: WorldOptions['layout']): Promise<Omit<Row, 'name'>> {
  const contenders: Awaited<ReturnType<typeof start>>[] = [];
  for (const name of Object.keys(SETUPS) as Name[]) contenders.push(await start(bench, name, layout));
  const [plain, ours, meshlets] = contenders;
  expectSame('cullScene', ours.pixels, plain.pixels);

  for (let step = 0; step < ROUNDS; step++) {
    for (const { time, frames, scripts } of contenders) {
      if (frames.reduce((sum, ms) => sum + ms, 0) > BUDGET_MS) continue;
      const { frameMs, scriptMs } = await time(step);
      frames.push(frameMs);
      if (frames === meshlets.frames) scripts.push(scriptMs);
    }
  }
  for (const { lighten } of [plain, ours]) lighten();
  for (let frame = 0; frame < WARMING_FRAMES + SCRIPT_FRAMES; frame++) {
    for (const { time, scripts } of [plain, ours]) {
      const { scriptMs } = await time(frame % ROUNDS);
      if (frame >= WARMING_FRAMES) scripts.push(scriptMs);
    }
  }

  const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;
  const engineFrames = contenders.map(
    ({ name, drawn: { submits, dispatches, draws, instances }, frames, scripts }) => ({
      culling: name,
      submits,
      dispatches,
      draws: draws.length,
      instances,
      frameMs: median(frames),
      // The clock ticks in tenths of a millisecond, which a mean sees through.
      scriptMs: mean(scripts.toSorted((a, b) => a - b).slice(0, Math.ceil(0.9 * scripts.length))),
    }),
  );
  const ms = Object.fromEntries(engineFrames.map(({ culling, frameMs }) => [culling, frameMs])) as Row['ms'];
  return { ms, engineFrames };
}

export const ENGINE_BENCHMARKS: Benchmark[] = [
  { name: 'frame three.js 50 scattered meshes', run: (bench) => run(bench, 'scattered') },
  { name: 'frame three.js 200 tiles', run: (bench) => run(bench, 'tiles') },
];
