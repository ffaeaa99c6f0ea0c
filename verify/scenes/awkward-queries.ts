// Rays and points that are meant to hurt: on corners, along edges and faces, from inside, and of no length.
import { boundsOf, obbCorners, stateOf, type Volumes, volumeAt } from 'webgpu-broadphase/cpu';
import { combine, unit, WORLD_AXES, xyz } from '../../src/math/vector.js';
import { countOf } from '../checks/common.js';
import type { World } from './awkward.js';
import type { Random } from './random.js';

/** Returns a function that gives points on the corners, edges and faces of one random volume, or inside it. */
function placesOnAVolume(random: Random, volumes: Volumes, world: World): () => number[] {
  const { kind } = volumes;
  const volume = volumeAt(volumes, random.below(countOf(volumes)));
  const anywhere = () => combine(random.vector(0, world.side), world.unit, world.origin, 1);
  if (volume.length === 0 || stateOf(kind, volume) !== 'solid') return anywhere;
  const box = boundsOf(kind, volume);
  function corner(): number[] {
    if (kind === 'triangle') return xyz(volume, 3 * random.below(3));
    if (kind === 'obb') return xyz(obbCorners(volume), 3 * random.below(8));
    if (kind === 'sphere') return combine(xyz(volume), 1, unit(random.vector(-1, 1)) ?? [1, 0, 0], volume[3]);
    return anywhere().map((near, k) => [box[k + 3 * random.below(2)], near].find((part) => Math.abs(part) < 1e19) ?? 0);
  }
  const mixOf = (a: number[], b: number[], share = random.pick([0, 0, 0.5, random.between(0, 1)])) =>
    combine(a, 1 - share, b, share);
  return () => mixOf(mixOf(corner(), corner()), corner());
}

export function awkwardRays(random: Random, volumes: Volumes, count: number, world: World): Float32Array {
  const rays = Array.from({ length: count }, () => {
    const place = placesOnAVolume(random, volumes, world);
    const target = place();
    const aim = random.pick([
      () => combine(random.vector(-1, 1), world.unit),
      () => combine(random.vector(-1, 1), world.unit),
      () => combine(random.pick(WORLD_AXES), random.pick([-world.unit, world.unit])),
      () => random.vector(-1, 1).map((part) => part * world.unit * random.pick([1, 1, 0, -0, 1e-7, 1e-17])),
      () => combine(place(), 1, target, -1),
    ])();
    const back = random.pick([0, 0.25, 1, 2, 2, world.side]);
    const speed = random.chance(0.02) ? 0 : random.pick([1, 1, 1 / world.unit, 1e-3, 37]);
    const arrival = back / (speed || 1);
    const tMin = random.pick([0, 0, 0, 0, arrival, arrival / 2, -arrival]);
    const tMax = random.pick([Infinity, Infinity, Infinity, arrival, 2 * arrival, tMin, 3e38]);
    return [...combine(target, 1, aim, -back), tMin, ...combine(aim, speed), tMax];
  });
  return Float32Array.from(rays.flat());
}

export function awkwardPoints(random: Random, volumes: Volumes, count: number, world: World): Float32Array {
  const points = Array.from({ length: count }, () => {
    const away = world.unit * random.pick([0, 0, 1e-3, 1, 1, 100 * world.side]);
    return random.chance(0.01)
      ? [Infinity, 0, 0]
      : combine(placesOnAVolume(random, volumes, world)(), 1, random.vector(-1, 1), away);
  });
  return Float32Array.from(points.flat());
}
