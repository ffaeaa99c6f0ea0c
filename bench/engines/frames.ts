// Whole frames of a world in each engine, with and without cullScene.
import { drawnBy } from '../../verify/instruments/drawn.js';
import type { Benchmark, Row, Times } from '../benchmark.js';
import { median } from '../measure.js';
import type { Stage } from './stage.js';

/** Frames that are timed whole, and for how long at most. */
const [ROUNDS, BUDGET_MS] = [21, 10_000];
/** Frames that draw next to nothing come first: some so that the JavaScript is compiled, and some to time it alone. */
const [WARMING_FRAMES, BARE_FRAMES] = [300, 300];
/** A stage that has no such frames is warmed with whole ones, for this long. */
const WARMING_MS = 3000;

// Each engine is loaded only if one of its benchmarks runs.
const ENGINES = {
  'three.js': () => import('./three.js'),
  'Babylon.js': () => import('./babylon.js'),
  PlayCanvas: () => import('./playcanvas.js'),
};
const LAYOUTS = [
  ['50 scattered meshes', 'scattered'],
  ['200 tiles', 'tiles'],
  ['600 small meshes, partly in view', 'partly in view'],
  ['600 small meshes, wholly in view', 'wholly in view'],
] as const;

async function createContender(name: string, { device, prepare, render, pixelsAt, setBare }: Stage) {
  async function time(step: number) {
    prepare?.(step);
    const begun = performance.now();
    render(step);
    const scriptMs = performance.now() - begun;
    await device.queue.onSubmittedWorkDone();
    return { scriptMs, frameMs: performance.now() - begun };
  }
  const { scriptMs: firstScriptMs } = await time(0);
  const warmUntil = performance.now() + WARMING_MS;
  for (let step = 1; step < 3 || (!setBare && step < WARMING_FRAMES && performance.now() < warmUntil); step++)
    await time(step % ROUNDS);
  const pixels = new Uint32Array((await pixelsAt(0)).buffer);
  const drawn = await drawnBy(device, () => render(0));
  return {
    name,
    time,
    firstScriptMs,
    setBare,
    drawn,
    pixels,
    whole: [] as Awaited<ReturnType<typeof time>>[],
    bare: [] as number[],
  };
}

/** The clock ticks in tenths of a millisecond, which a mean sees through. The slowest tenth are left out. */
function trimmedMean(values: number[]): number {
  const kept = values.toSorted((a, b) => a - b).slice(0, Math.ceil(0.9 * values.length));
  return kept.reduce((sum, value) => sum + value, 0) / kept.length;
}

/** `ties` is the share of the pixels in which our frame may differ from the plain one. */
export async function timeFrames(stages: Record<string, Stage>, ties = 0): Promise<Omit<Row, 'name'>> {
  const contenders: Awaited<ReturnType<typeof createContender>>[] = [];
  for (const [name, stage] of Object.entries(stages)) contenders.push(await createContender(name, stage));
  const [plain, ours] = contenders;
  if (new Set(plain.pixels).size < 20) throw new Error('The plain frame shows next to nothing.');
  const changedIn = (pixels: Uint32Array) => pixels.filter((pixel, k) => pixel !== plain.pixels[k]).length;
  if (changedIn(ours.pixels) > ties * plain.pixels.length)
    throw new Error(`cullScene changed ${changedIn(ours.pixels)} pixels.`);

  const withBare = contenders.filter(({ setBare }) => setBare);
  for (const { setBare } of withBare) setBare?.(true);
  for (let frame = 0; frame < WARMING_FRAMES + BARE_FRAMES; frame++) {
    for (const { time, bare } of withBare) {
      const { scriptMs } = await time(frame % ROUNDS);
      if (frame >= WARMING_FRAMES) bare.push(scriptMs);
    }
  }
  for (const { setBare, time } of withBare) {
    setBare?.(false);
    await time(0);
  }
  for (let step = 0; step < ROUNDS; step++) {
    for (const { time, whole } of contenders)
      if (whole.reduce((sum, { frameMs }) => sum + frameMs, 0) < BUDGET_MS) whole.push(await time(step));
  }

  const engineFrames = contenders.map(
    ({ name, drawn: { submits, dispatches, draws, instances }, pixels, firstScriptMs, whole, bare }) => ({
      culling: name,
      submits,
      dispatches,
      draws: draws.length,
      instances,
      vertices: draws.reduce((sum, draw) => sum + draw.vertices * draw.instances, 0),
      changedPixels: changedIn(pixels),
      firstScriptMs,
      frameMs: median(whole.map(({ frameMs }) => frameMs)),
      scriptMs: trimmedMean(whole.map(({ scriptMs }) => scriptMs)),
      bareScriptMs: trimmedMean(bare),
    }),
  );
  const ms = Object.fromEntries(engineFrames.map(({ culling, frameMs }) => [culling, frameMs])) as Times;
  return { ms, engineFrames };
}

export const ENGINE_BENCHMARKS: Benchmark[] = Object.entries(ENGINES).flatMap(([engine, load]) =>
  LAYOUTS.map(
    ([scene, layout]): Benchmark => ({
      name: `frame ${engine} ${scene}`,
      run: async (bench) => timeFrames(await (await load()).createStages(bench, layout)),
    }),
  ),
);
