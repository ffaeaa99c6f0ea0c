// Judges culling by the CPU reference, within the documented tolerances.

import type { Frustum, Kind, Volume, Volumes } from 'webgpu-broadphase/cpu';
import * as cpu from 'webgpu-broadphase/cpu';
import { boundsOfEdges, edgesOfRegion } from '../../src/frustum/edges.js';
import type { FrustumData } from '../../src/frustum/frustum.js';
import { isDop } from '../../src/kinds/kinds.js';
import { lengthOf, xyz } from '../../src/math/vector.js';
import { countOf, fail, SMALLEST_LENGTH, sizeOf } from './common.js';

const CULL_TOLERANCE = 1e-5;

/** The frustum with every plane moved out by `share` of the tolerance for one volume. */
function loosened(view: Frustum, kind: Kind, volume: Volume, share: number): Frustum {
  const frustum = view as FrustumData;
  const limits = boundsOfEdges(edgesOfRegion(frustum.planes));
  const box = cpu.boundsOf(kind, volume);
  const nearest = [0, 1, 2].map((k) => Math.max(box[k], -box[k + 3], 0));
  const size = Math.min(sizeOf(kind, volume, limits), 1e38);
  // An orthographic view has no eye, but lies at least as far away as any plane that has the origin outside.
  const offsets = frustum.planes.map((plane) => plane[3]);
  const camera = frustum.eye
    ? lengthOf(frustum.eye)
    : Math.max(Math.min(...offsets.map(Math.abs)), -Math.min(...offsets));
  const distance = share * CULL_TOLERANCE * (size + lengthOf(nearest) + camera + SMALLEST_LENGTH);
  return { ...frustum, planes: frustum.planes.map((plane) => [...xyz(plane), plane[3] + distance]) } as FrustumData;
}

/** A k-DOP need only do as well as its AABB. */
function judgedAs(volumes: Volumes, id: number): [Kind, Volume] {
  const volume = cpu.volumeAt(volumes, id);
  if (!isDop(volumes.kind) || cpu.stateOf(volumes.kind, volume) !== 'solid') return [volumes.kind, volume];
  return ['aabb', cpu.boundsOf(volumes.kind, volume)];
}

/** The ids ascend, none that the reference keeps is missing, and each extra one is within tolerance. */
export function checkVisible(
  ids: Uint32Array,
  volumes: Volumes,
  view: Frustum,
  exact = false,
  expected = cpu.cull(volumes, view, { exact }),
) {
  const keeps = exact ? cpu.touchesFrustum : cpu.passesPlanes;
  let next = 0;
  for (const [k, id] of ids.entries()) {
    if (id <= ids[k - 1] || id >= countOf(volumes)) fail(`the id ${id} is out of order or range`);
    if (id > expected[next]) break;
    if (id === expected[next]) {
      next++;
      continue;
    }
    const [kind, volume] = judgedAs(volumes, id);
    if (!keeps(kind, volume, loosened(view, kind, volume, 1))) fail(`object ${id} is kept, though it is out of view`);
  }
  if (next < expected.length) fail(`object ${expected[next]} is dropped, though it is in view`);
}

/** Each class is the reference's, or 1 within tolerance of it. */
export function checkClasses(classes: Uint8Array, volumes: Volumes, view: Frustum): void {
  const expected = cpu.classify(volumes, view);
  if (classes.length !== expected.length) fail(`${classes.length} classes for ${expected.length} volumes`);
  for (const [id, wanted] of expected.entries()) {
    if (classes[id] === wanted) continue;
    const [kind, volume] = judgedAs(volumes, id);
    const blurred = cpu.classifyVolume(kind, volume, loosened(view, kind, volume, wanted === 0 ? 1 : -1));
    if (classes[id] !== 1 || blurred === wanted) fail(`object ${id} has class ${classes[id]}, not ${wanted}`);
  }
}
