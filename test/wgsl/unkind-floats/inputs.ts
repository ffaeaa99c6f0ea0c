// Random volumes and matrices at the edges of what float32 and the kit's tests can tell apart.
import { stateOf } from 'webgpu-broadphase/cpu';
import { awkwardVolumes } from '../../../verify/scenes/awkward.js';
import { obbAs } from '../../../verify/scenes/standard.js';
import { LARGEST } from './floats.js';

export const EXTREMES = {
  'near overflow': { lengths: [0, 1, 1e19, 1e30, 1e37, 1e38, LARGEST], scales: [1e-9, 0.5, 1, 2, 2e19, 1e38] },
  'near underflow': { lengths: [0, 1e-44, 1e-38, 1e-36, 1e-30, 1e-19, 1, 1e30], scales: [1e-40, 1e-19, 1, 1e30] },
};

export const isSolid = (kind, volume) => stateOf(kind, volume) === 'solid';

function solid(kind, make) {
  const volume = Float32Array.from(make());
  return isSolid(kind, volume) ? volume : solid(kind, make);
}

function numbersUpTo(random, count, size) {
  return Array.from({ length: count }, () => size * random.pick([0, 1, random.between(-1, 1), random.between(-1, 1)]));
}

export function awkwardVolume(random, kind, world) {
  return solid(kind, () => awkwardVolumes(random, kind, 1, world).data);
}

export function extremeVolume(random, kind, { lengths }) {
  const numbers = (count) => numbersUpTo(random, count, random.pick(lengths));
  return solid(kind, () => obbAs(kind, [...numbers(3), ...numbers(9)]));
}

export function extremeMatrix(random, { lengths, scales }) {
  const scale = random.pick(scales);
  const columns = [scale, scale, scale, random.pick(lengths)].flatMap((size) => [...numbersUpTo(random, 3, size), 0]);
  return Float32Array.from(columns).with(15, 1);
}

/** Moves an OBB's enclosing volume along `path` as far as `passes` holds. Undefined if it fails from the start. */
export function lastToPass(kind, obb, path, passes) {
  const at = (t) => Float32Array.from(obbAs(kind, [...path.map((part, k) => obb[k] + t * part), ...obb.slice(3)]));
  if (!passes(at(0))) return undefined;
  let [inside, outside] = [0, 1];
  for (let step = 0; step < 28; step++) {
    const middle = (inside + outside) / 2;
    if (passes(at(middle))) inside = middle;
    else outside = middle;
  }
  return at(inside);
}
