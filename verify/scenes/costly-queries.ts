// Scenes in which a tree is of little help to a query.
import type { Volumes } from 'webgpu-broadphase';
import { createRandom } from './random.js';

/** A stack of sheets along z, from 0 to 1, each the lower left half of the unit square. The last is the other half. */
export function sheets(count: number): Volumes {
  const data = new Float32Array(9 * count);
  for (let sheet = 0; sheet < count; sheet++) {
    const [z, corner] = [sheet / count, Number(sheet === count - 1)];
    data.set([corner, corner, z, 1, 0, z, 0, 1, z], 9 * sheet);
  }
  return { kind: 'triangle', data };
}

/** Rays that go through the bounds of all sheets, and hit only the last. */
export function raysPastSheets(count: number): Float32Array {
  const random = createRandom(3);
  const rays = new Float32Array(8 * count);
  for (let at = 0; at < rays.length; at += 8)
    rays.set([random.between(0.6, 0.9), random.between(0.6, 0.9), -1, 0, 0, 0, 1, Infinity], at);
  return rays;
}

/** Balls around the origin that do not reach it, though the bounds of most hold it. */
export function shell(count: number): Volumes {
  const random = createRandom(4);
  const data = new Float32Array(4 * count);
  for (let at = 0; at < data.length; at += 4) {
    const way = [random.gaussian(), random.gaussian(), random.gaussian()];
    data.set([...way.map((part) => part / Math.hypot(...way)), random.between(0.9, 0.95)], at);
  }
  return { kind: 'sphere', data };
}
