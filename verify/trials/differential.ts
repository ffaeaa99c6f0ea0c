// One seed is one random trial of the GPU against the CPU reference.

import type { Kind, PairOptions, Volumes } from 'webgpu-broadphase';
import * as gpu from 'webgpu-broadphase';
import { isDop } from '../../src/kinds/kinds.js';
import { checkClashes } from '../checks/clashes.js';
import { countOf } from '../checks/common.js';
import { checkClasses, checkVisible } from '../checks/cull.js';
import { checkPairs } from '../checks/pairs.js';
import { checkHits, checkNearest, checkNeighbors } from '../checks/queries.js';
import { checkFit, checkTransform } from '../checks/volumes.js';
import { submit } from '../device.js';
import {
  awkwardMatrices,
  awkwardMesh,
  awkwardNeighbors,
  awkwardView,
  awkwardVolumes,
  finiteOrEndless,
  randomWorld,
} from '../scenes/awkward.js';
import { awkwardParts, crowdedSolids } from '../scenes/awkward-clashes.js';
import { awkwardPoints, awkwardRays } from '../scenes/awkward-queries.js';
import { ringMesh, strewnMatrices } from '../scenes/clashes.js';
import { createRandom } from '../scenes/random.js';
import { ALL_KINDS, FITTED_KINDS, MIXING_KINDS, TUNINGS } from '../scenes/standard.js';
import { keptOrder } from './kept-order.js';
import { models } from './models.js';
import { queryScene, treeOver } from './query-scene.js';
import { elements, events, swept } from './simulation.js';
import { transformCull } from './transform-cull.js';
import { runWith, someWorlds, type Trial } from './trial.js';
import { walks } from './walks.js';

/** Each returns how many pairs of objects it decided. */
const TRIALS: ((trial: Trial) => Promise<number>)[] = [
  pairs,
  pairs,
  cull,
  transform,
  fit,
  rays,
  nearest,
  neighbors,
  events,
  swept,
  elements,
  clashes,
  models,
  keptOrder,
  transformCull,
  walks,
];

/** Only the reference for pairs is quick enough for larger sets. */
const MOST_FOR_SLOW_REFERENCES = 5000;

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
  const most = run === pairs || run === neighbors ? size : Math.min(size, MOST_FOR_SLOW_REFERENCES);
  try {
    return await runWith(device, run, { random, kind, tuning, size: most });
  } catch (error) {
    throw new Error(`Seed ${seed} at size ${size} (${run.name} ${kind}, ${tuning}): ${(error as Error).message}`, {
      cause: error,
    });
  }
}

/** One or two awkward sets with their options, as arrays and as spans. */
function pairScene({ random, kind, size, scatter }: Trial) {
  const wanted = random.chance(0.6) ? size - random.below(size / 4) : random.below(200);
  const world = randomWorld(random, wanted);
  const twoSets = random.chance(0.5);
  const againstKind = isDop(kind) || !twoSets ? kind : random.pick(MIXING_KINDS);
  const [volumes, against] = twoSets
    ? awkwardNeighbors(random, [kind, againstKind], wanted, world)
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
    worlds: someWorlds(random, count),
    ...(against && { againstFilters: tags(2), againstGroups: tags(1), againstWorlds: someWorlds(random, count) }),
  };
  const spansOf = (set: Volumes, filters?: Uint32Array, groups?: Uint32Array, worlds?: Uint32Array) => ({
    count: random.chance(0.3) ? scatter(Uint32Array.of(count), 1) : count,
    volumes: scatter(set.data, gpu.floatsPerVolume(set.kind)),
    filters: filters && scatter(filters, 2),
    groups: groups && scatter(groups, 1),
    worlds: worlds && scatter(worlds, 1),
  });
  const first = spansOf(volumes, options.filters, options.groups, options.worlds);
  const second = against && spansOf(against, options.againstFilters, options.againstGroups, options.againstWorlds);
  const decided = against ? count * count : (count * (count - 1)) / 2;
  return { volumes, options, margin, againstKind, count, first, second, decided };
}

async function pairs(trial: Trial): Promise<number> {
  const { device, random, kind, tuning, keep } = trial;
  const { volumes, options, margin, againstKind, count, first, second, decided } = pairScene(trial);
  const maxObjects = count + 1 + random.below(50);
  const finder = keep(
    await gpu.createPairFinder(device, {
      kind,
      againstKind,
      maxObjects,
      maxAgainst: second ? maxObjects : 0,
      maxPairs: 100 * count,
      tuning,
    }),
  );
  const against =
    second && random.chance(0.3)
      ? { against: await treeOver(trial, againstKind, count, second) }
      : {
          against: second?.volumes,
          againstCount: second?.count,
          againstFilters: second?.filters,
          againstGroups: second?.groups,
          againstWorlds: second?.worlds,
        };
  submit(device, (encoder) => finder.encode(encoder, { ...first, ...against, margin }));
  checkPairs((await finder.read()).pairs, volumes, options);
  return decided;
}

async function neighbors(trial: Trial): Promise<number> {
  const { device, kind, tuning, keep } = trial;
  const { volumes, options, margin, againstKind, count, first, second, decided } = pairScene(trial);
  const tree = await treeOver(trial, againstKind, count, second ?? first);
  const sizes = { maxObjects: count + 50, maxNeighbors: 200 * count };
  const finder = keep(await gpu.createNeighborFinder(device, { kind: againstKind, queryKind: kind, ...sizes, tuning }));
  submit(device, (encoder) => finder.encode(encoder, { ...(second && first), tree, margin }));
  checkNeighbors(await finder.read(), volumes, options);
  return decided;
}

async function rays(trial: Trial): Promise<number> {
  const { device, random, kind, tuning, scatter, keep } = trial;
  const { world, volumes, count, options, inputs, decided } = await queryScene(trial);
  const [given, any] = [awkwardRays(random, volumes, count, world), random.chance(0.2)];
  const caster = keep(await gpu.createRayCaster(device, { kind, maxRays: count + random.below(5000), tuning }));
  submit(device, (encoder) => caster.encode(encoder, { ...inputs, rays: scatter(given, 8), any }));
  checkHits(await caster.read(), volumes, given, { ...options, any });
  return decided;
}

async function nearest(trial: Trial): Promise<number> {
  const { device, random, kind, tuning, scatter, keep } = trial;
  const { world, volumes, count, options, inputs, decided } = await queryScene(trial);
  const points = awkwardPoints(random, volumes, count, world);
  const [k, maxDistance] = [
    random.pick([1, 5]),
    Math.fround(world.unit * random.pick([Infinity, Infinity, 0, 1, 2.5])),
  ];
  const finder = keep(
    await gpu.createNearestFinder(device, { kind, k, maxPoints: count + random.below(5000), tuning }),
  );
  submit(device, (encoder) => finder.encode(encoder, { ...inputs, points: scatter(points, 3), maxDistance }));
  checkNearest(await finder.read(), volumes, points, { ...options, k, maxDistance });
  return decided;
}

async function clashes({ device, random, tuning, size }: Trial): Promise<number> {
  const count = 2 + random.below(20);
  const scene = random.chance(0.5)
    ? crowdedSolids(random, Math.min(count, 10))
    : awkwardParts(random, count, Math.min(size / 16, 400));
  const { meshes, matrices, ...options } = scene;
  checkClashes(await gpu.findClashes(device, meshes, matrices, { ...options, tuning }), scene);
  // Few pairs of many triangles get rough trees.
  const rings = {
    meshes: [ringMesh(400)],
    matrices: strewnMatrices(3, 2, random.below(2 ** 30)),
    meshIndex: new Uint32Array(3),
  };
  const unnamed = { meshIndex: rings.meshIndex, classify: false, tuning };
  checkClashes(await gpu.findClashes(device, rings.meshes, rings.matrices, unnamed), rings);
  const parts = matrices.length / 16;
  return (parts * (parts - 1)) / 2 + 3;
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
  const local = finiteOrEndless(awkwardVolumes(random, kind, count, world));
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
