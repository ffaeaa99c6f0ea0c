// The differential run's trials of what moves: events, swept volumes and a mesh's elements.
import * as gpu from 'webgpu-broadphase';
import { pairEvents } from 'webgpu-broadphase/cpu';
import { isDop } from '../../src/kinds/kinds.js';
import { fail } from '../checks/common.js';
import { checkElementVolumes, checkSwept } from '../checks/moving.js';
import { checkPairs } from '../checks/pairs.js';
import { submit } from '../device.js';
import { awkwardMatrices, awkwardMesh, awkwardVolumes, finiteOrEndless, randomWorld } from '../scenes/awkward.js';
import { FITTED_KINDS } from '../scenes/standard.js';
import type { Trial } from './trial.js';

/** A set that grows and shrinks. Its events must lead from each frame's pairs to the next's. */
export async function events({ device, random, kind, tuning, size, scatter, keep }: Trial): Promise<number> {
  const most = 1 + random.below(size);
  const volumes = awkwardVolumes(random, kind, most, randomWorld(random, most));
  const maxPairs = 100 * most;
  const finder = keep(await gpu.createPairFinder(device, { kind, maxObjects: most, maxAgainst: 0, maxPairs, tuning }));
  const tracker = keep(await gpu.createPairTracker(device, { maxPairs, tuning }));
  const span = scatter(volumes.data, gpu.floatsPerVolume(kind));
  let known: Uint32Array = new Uint32Array(0);
  for (const count of [random.below(most), most, random.below(most), most]) {
    const groups = scatter(
      Uint32Array.from({ length: most }, () => random.below(4)),
      1,
    );
    submit(device, (encoder) => {
      finder.encode(encoder, { volumes: span, count, groups });
      tracker.encode(encoder, finder);
    });
    const [{ pairs }, found] = await Promise.all([finder.read(), tracker.read()]);
    const expected = pairEvents(known, pairs);
    for (const list of ['began', 'ended'] as const)
      if (`${found[list]}` !== `${expected[list]}`) fail(`other pairs ${list} with ${count} objects`);
    known = pairs;
  }
  return 0;
}

export async function swept({ device, random, kind: given, tuning, size }: Trial): Promise<number> {
  const kind = FITTED_KINDS.includes(given) ? given : 'obb';
  const count = 1 + random.below(size / 16);
  const world = randomWorld(random, count);
  const local = finiteOrEndless(awkwardVolumes(random, kind, count, world));
  const [matrices, nextMatrices] = [0, 1].map(() => awkwardMatrices(random, count, world));
  const found = await gpu.transformBounds(device, local, matrices, { nextMatrices, tuning });
  checkSwept(found, local, matrices, { nextMatrices });
  return 0;
}

export async function elements({ device, random, kind: given, tuning, size }: Trial): Promise<number> {
  const kind = isDop(given) || given === 'triangle' ? given : 'aabb';
  const [vertices, count] = [1 + random.below(60), random.below(size / 16)];
  const corners = random.pick([1, 2, 3] as const);
  const world = randomWorld(random, 1);
  const [positions, next] = [0, 1].map(() => awkwardMesh(random, vertices, world));
  const mesh = { corners, indices: Uint32Array.from({ length: corners * count }, () => random.below(vertices)) };
  const options = { kind, nextPositions: kind !== 'triangle' && random.chance(0.5) ? next : undefined };
  const volumes = await gpu.fitElements(device, positions, mesh, { ...options, tuning });
  checkElementVolumes(volumes, positions, mesh, options);
  checkPairs(await gpu.findPairs(device, volumes, { elements: mesh, tuning }), volumes, { elements: mesh });
  return (count * Math.max(count - 1, 0)) / 2;
}
