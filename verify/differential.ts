// One seed is one random trial of the GPU against the CPU reference.

import type { Kind, PairOptions, Span, Tuning } from 'webgpu-broadphase';
import * as gpu from 'webgpu-broadphase';
import { isDop } from '../src/kinds/kinds.js';
import { checkClasses, checkPairs, checkVisible, countOf } from './agree.js';
import {
  awkwardMatrices,
  awkwardMesh,
  awkwardNeighbours,
  awkwardView,
  awkwardVolumes,
  randomWorld,
} from './awkward.js';
import { checkFit, checkTransform } from './contain.js';
import { submit, upload } from './device.js';
import { createRandom, type Random } from './random.js';
import { ALL_KINDS, FITTED_KINDS, MIXING_KINDS, TUNINGS } from './scenes.js';

interface Trial {
  device: GPUDevice;
  random: Random;
  kind: Kind;
  tuning: Tuning;
  /** The most objects or vertices to use. */
  size: number;
  /** Uploads items at a random offset and stride, with NaNs between them. */
  scatter(data: Float32Array | Uint32Array, itemWords: number): Span;
}

/** Each returns how many pairs of objects it decided. */
const TRIALS: ((trial: Trial) => Promise<number>)[] = [pairs, pairs, cull, transform, fit];

/** Throws, naming the seed, if the GPU and the reference disagree. Returns how many pairs of objects were decided. */
export async function runTrial(device: GPUDevice, seed: number, size: number): Promise<number> {
  const random = createRandom(seed);
  const run = TRIALS[seed % TRIALS.length];
  const kinds: Kind[] = [
    ...(run === fit ? FITTED_KINDS : [...ALL_KINDS, 'triangle' as const]),
    'obb',
    'obb',
    'aabb',
    'sphere',
  ];
  const [kind, tuning] = [random.pick(kinds), random.pick(TUNINGS)];
  const spans: Span[] = [];
  const scatter: Trial['scatter'] = (data, itemWords) => {
    const [offset, stride] = [random.pick([0, 1, 67]), itemWords + random.pick([0, 0, 1, 5])];
    const source = new Uint32Array(data.buffer, data.byteOffset, data.length);
    const words = new Uint32Array(offset + (source.length / itemWords) * stride).fill(0xffffffff);
    for (let item = 0; item < source.length / itemWords; item++)
      words.set(source.subarray(item * itemWords, (item + 1) * itemWords), offset + item * stride);
    spans.push(upload(device, words));
    return { ...spans[spans.length - 1], offset: 4 * offset, stride: 4 * stride };
  };
  try {
    return await run({ device, random, kind, tuning, size, scatter });
  } catch (error) {
    throw new Error(`Seed ${seed} at size ${size} (${run.name} ${kind}, ${tuning}): ${(error as Error).message}`, {
      cause: error,
    });
  } finally {
    for (const { buffer } of spans) buffer.destroy();
  }
}

async function pairs({ device, random, kind, tuning, size, scatter }: Trial): Promise<number> {
  const wanted = random.chance(0.6) ? size - random.below(size / 4) : random.below(200);
  const world = randomWorld(random, wanted);
  const twoSets = random.chance(0.5);
  const againstKind = isDop(kind) || !twoSets ? kind : random.pick(MIXING_KINDS);
  const [volumes, against] = twoSets
    ? awkwardNeighbours(random, [kind, againstKind], wanted, world)
    : [awkwardVolumes(random, kind, wanted, world)];
  const count = countOf(volumes);
  const tags = (each: number) =>
    random.chance(0.25) ? Uint32Array.from({ length: each * count }, () => random.below(6)) : undefined;
  const margin = random.chance(0.25) ? Math.fround(world.unit * random.between(0, 0.3)) : 0;
  const options: PairOptions = {
    against,
    margin,
    filters: tags(2),
    groups: tags(1),
    ...(against && { againstFilters: tags(2), againstGroups: tags(1) }),
  };
  const finder = await gpu.createPairFinder(device, {
    kind,
    againstKind,
    maxObjects: count + random.below(50),
    maxPairs: 100 * count,
    tuning,
  });
  const inputs = {
    margin,
    count: random.chance(0.3) ? scatter(Uint32Array.of(count), 1) : count,
    volumes: scatter(volumes.data, gpu.floatsPerVolume(kind)),
    filters: options.filters && scatter(options.filters, 2),
    groups: options.groups && scatter(options.groups, 1),
    against: against && scatter(against.data, gpu.floatsPerVolume(againstKind)),
    againstCount: count,
    againstFilters: options.againstFilters && scatter(options.againstFilters, 2),
    againstGroups: options.againstGroups && scatter(options.againstGroups, 1),
  };
  submit(device, (encoder) => finder.encode(encoder, inputs));
  checkPairs((await finder.read().finally(finder.destroy)).pairs, volumes, options);
  return against ? count * count : (count * (count - 1)) / 2;
}

async function cull({ device, random, kind, tuning, size, scatter }: Trial): Promise<number> {
  const count = random.below(size / 8);
  const world = randomWorld(random, count / 8 + 1);
  const volumes = awkwardVolumes(random, kind, count, world);
  const views = [awkwardView(random, world), awkwardView(random, world)];
  const exact = random.chance(0.5);
  const culler = await gpu.createCuller(device, {
    kind,
    maxObjects: count,
    maxViews: 3,
    exact,
    classify: exact,
    tuning,
  });
  submit(device, (encoder) =>
    culler.encode(encoder, { volumes: scatter(volumes.data, gpu.floatsPerVolume(kind)), count, views }),
  );
  const { visible, classes } = await culler.read().finally(culler.destroy);
  for (const [index, view] of views.entries()) {
    checkVisible(visible[index], volumes, view, exact);
    if (classes) checkClasses(classes[index], volumes, view);
  }
  return 0;
}

async function transform({ device, random, kind, tuning, size }: Trial): Promise<number> {
  const count = 1 + random.below(size / 16);
  const world = randomWorld(random, count);
  const local = awkwardVolumes(random, kind, count, world);
  // A bound near the end of float32 would overflow, which has tests of its own.
  local.data = local.data.map((value) => (Math.abs(value) > 1e30 ? value * Infinity : value));
  const matrices = awkwardMatrices(random, count, world);
  const boundsIndex = random.chance(0.5)
    ? Uint32Array.from({ length: count }, () => (random.chance(0.1) ? gpu.FREE_SLOT : random.below(count)))
    : undefined;
  checkTransform(
    await gpu.transformBounds(device, local, matrices, { boundsIndex, tuning }),
    local,
    matrices,
    boundsIndex,
  );
  return 0;
}

async function fit({ device, random, kind, tuning, size }: Trial): Promise<number> {
  const meshes = [4, 10, 100, size / 4].map((most) => awkwardMesh(random, random.below(most), randomWorld(random, 1)));
  const options = { kind, method: random.pick(['tight', 'tight', 'pca'] as const) };
  checkFit(await gpu.fitBounds(device, meshes, { ...options, tuning }), meshes, options);
  return 0;
}
