// Random input that is meant to hurt: flat, sheared, point-sized and barely touching shapes, at any scale.
import {
  emptyVolume,
  type Frustum,
  frustumFromMatrix,
  type Kind,
  obbFromPose,
  packVolumes,
  type Volumes,
} from 'webgpu-broadphase/cpu';
import { mat4, mat4d, quatd, vec3d } from 'wgpu-matrix';
import { isDop } from '../../src/kinds/kinds.js';
import { halfAxesOf } from '../../src/math/parallelepiped.js';
import { cornersOf, edgesOf } from '../../src/math/triangle.js';
import { combine, cross, dot, lengthOf, unit, xyz } from '../../src/math/vector.js';
import type { Random } from './random.js';
import { obbAs } from './standard.js';

/** Where a random scene is and how large: objects are about `unit` across, in a cube of `side` units. */
export interface World {
  unit: number;
  origin: number[];
  side: number;
  flat: boolean;
  onGrid: boolean;
}

export function randomWorld(random: Random, count: number): World {
  const unit = random.chance(0.5) ? 1 : 2 ** Math.round(random.between(-38, 34));
  const flat = random.chance(0.15);
  const distance = random.pick([0, 0, 0, 100, 1e4, 6e6]) * unit;
  const side = random.between(2, 4) * (flat ? Math.sqrt(count) : Math.cbrt(count));
  return { unit, origin: random.vector(-distance, distance), side, flat, onGrid: random.chance(0.2) };
}

/** Three half-axes, as nine numbers, about a unit long. */
export function awkwardAxes(random: Random, { flat, onGrid }: Pick<World, 'flat' | 'onGrid'>): number[] {
  const halfExtents = random.vector(0.1, 1).map((half) => half * random.pick([1, 1, 1, 1, 1, -1, 0, 1e-3, 1e-6]));
  const nearlyAligned = quatd.normalize([
    ...random.vector(-1, 1).map((part) => part * 10 ** random.between(-8, -2)),
    1,
  ]);
  const quaternion = random.pick([random.rotation(), random.rotation(), [0, 0, 0, 1], nearlyAligned]);
  const axes = halfAxesOf(obbFromPose({ center: [0, 0, 0], halfExtents, quaternion }));
  if (random.chance(0.15)) axes[1] = combine(axes[1], random.pick([1, 1e-3, 0]), axes[0], random.between(-1, 1));
  if (random.chance(0.1)) axes[2] = combine(axes[0], random.between(-1, 1), axes[1], random.between(-1, 1));
  return axes.flatMap((axis) =>
    axis.map((part, k) => (flat && k === 2 ? 0 : onGrid ? Math.round(2 * part) / 2 : part)),
  );
}

function farthestPoint(kind: Kind, shape: number[], direction: number[]): number[] {
  const volume = obbAs(isDop(kind) ? 'aabb' : kind, shape);
  if (kind === 'point') return volume;
  if (kind === 'triangle') {
    // The middle of the farthest corner, edge or face.
    const heights = cornersOf(volume).map((corner) => dot(corner, direction));
    const farthest = cornersOf(volume).filter((_, k) => heights[k] > Math.max(...heights) - 1e-9);
    return farthest.reduce((sum, corner) => combine(sum, 1, corner, 1 / farthest.length), [0, 0, 0]);
  }
  if (kind === 'sphere') return combine(xyz(volume), 1, direction, volume[3]);
  if (kind !== 'obb') return direction.map((part, k) => volume[part > 0 ? k + 3 : k]);
  return halfAxesOf(volume).reduce(
    (point, axis) =>
      combine(point, 1, axis, Math.abs(dot(axis, direction)) < 1e-9 ? 0 : Math.sign(dot(axis, direction))),
    xyz(volume),
  );
}

/** Two sets of volumes, in which each of the second nearly or just touches the first's of the same index. */
export function awkwardNeighbors(random: Random, kinds: [Kind, Kind], count: number, world: World): [Volumes, Volumes] {
  const sets: number[][][] = [[], []];
  for (let index = 0; index < count; index++) {
    const center = random
      .vector(0, world.side)
      .map((part, k) => (world.flat && k === 2 ? 0 : world.onGrid ? Math.round(part) : part));
    const growth = random.chance(0.01) ? world.side / 4 : 1;
    const first = [...center, ...combine(awkwardAxes(random, world), growth)];
    const second = [0, 0, 0, ...(random.chance(0.2) ? first.slice(3) : awkwardAxes(random, world))];
    const edges = [
      ...[first, second].flatMap((shape, side) =>
        kinds[side] === 'triangle' ? edgesOf(cornersOf(obbAs('triangle', shape))) : halfAxesOf(shape),
      ),
      random.vector(-1, 1),
    ];
    const aim = unit(random.chance(0.7) ? cross(random.pick(edges), random.pick(edges)) : random.pick(edges));
    const direction = (world.flat ? aim && unit([aim[0], aim[1], 0]) : aim) ?? [1, 0, 0];
    const contact = combine(
      farthestPoint(kinds[0], first, direction),
      1,
      direction,
      random.pick([0, 0, -1e-6, 1e-6, 1e-3, 3e-3, -0.01, 0.1]),
    );
    second.splice(0, 3, ...combine(contact, 1, farthestPoint(kinds[1], second, combine(direction, -1)), -1));
    for (const [side, shape] of [first, second].entries()) {
      const placed = shape.map((part, k) => part * world.unit + (k < 3 ? world.origin[k] : 0));
      sets[side].push(
        random.chance(0.02)
          ? emptyVolume(kinds[side])
          : withReach(random, kinds[side], obbAs(kinds[side], placed), count),
      );
    }
  }
  return [packVolumes(kinds[0], sets[0]), packVolumes(kinds[1], sets[1])];
}

/** Now and then stretches an AABB toward infinity. */
function withReach(random: Random, kind: Kind, volume: number[], count: number): number[] {
  if (kind !== 'aabb' || !random.chance(Math.min(0.05, 4 / count))) return volume;
  const far = random.pick([Infinity, 3e38, 1e20]);
  return volume.map((bound, k) => (random.chance(0.6) ? (k < 3 ? -far : far) : bound));
}

export function awkwardVolumes(random: Random, kind: Kind, count: number, world: World): Volumes {
  const halves = awkwardNeighbors(random, [kind, kind], Math.ceil(count / 2), world);
  const data = Float32Array.from([...halves[0].data, ...halves[1].data]);
  return { kind, data: data.slice(0, count === 0 ? 0 : (data.length / (2 * Math.ceil(count / 2))) * count) };
}

/** Gives all the OBBs the same axes, though not the same sizes, so that a tree over them is turned. */
export function turnAsAWhole(random: Random, { data }: Volumes, world: World): void {
  const quaternion = random.rotation();
  for (let at = 0; at < data.length; at += 12) {
    const halfExtents = random.vector(0.1, 1).map((half) => half * world.unit * random.pick([0, 0.1, 1, 3]));
    data.set(obbFromPose({ center: xyz(data, at), halfExtents, quaternion }), at);
  }
}

export function awkwardMatrices(random: Random, count: number, world: World): Float32Array {
  const matrices = new Float32Array(16 * count);
  for (let index = 0; index < count; index++) {
    const [x, y, z] = halfAxesOf([0, 0, 0, ...combine(awkwardAxes(random, world), random.pick([1, 2, 1e3, 1e-3]))]);
    const shift = combine(
      random.vector(0, world.side),
      random.pick([0, world.unit]),
      world.origin,
      random.pick([0, 1, -1]),
    );
    matrices.set([...x, 0, ...y, 0, ...z, 0, ...shift, 1], 16 * index);
  }
  return matrices;
}

export function awkwardMesh(random: Random, vertices: number, world: World): Float32Array {
  const axes = halfAxesOf([0, 0, 0, ...awkwardAxes(random, world)]);
  const shape = random.pick([
    (point: number[]) => point,
    (point: number[]) => combine(point, 1 / lengthOf(point)),
    (point: number[]) => point.map(Math.sign),
    (point: number[]) => (random.chance(0.98) ? [point[0], point[0], point[0]] : point),
  ]);
  const points = Array.from({ length: vertices }, () =>
    shape(random.vector(-1, 1)).reduce((sum, weight, k) => combine(sum, 1, axes[k], weight * world.unit), world.origin),
  );
  return Float32Array.from(points.flat());
}

/** A camera somewhere in the world, with any kind of projection, and perhaps clip planes. */
export function awkwardView(random: Random, { unit: size, origin, side }: World): Frustum {
  const [near, far] = [random.pick([0.01, 0.1]) * side * size, random.between(0.3, 1) * side * size];
  const [fov, aspect] = [random.between(0.2, 2.6), random.between(0.5, 2)];
  const projection = random.pick([
    mat4d.perspective(fov, aspect, near, far),
    mat4d.perspective(fov, aspect, near, Infinity),
    mat4d.perspectiveReverseZ(fov, aspect, near, far),
    mat4d.perspectiveReverseZ(fov, aspect, near),
    mat4d.frustum(0.2 * near, near, -near, 0.3 * near, near, far),
    mat4d.ortho(-0.3 * far, 0.4 * far, -0.2 * far, 0.2 * far, near, far),
  ]);
  const eye = combine(random.vector(0.2 * side, 0.8 * side), size, origin, 1);
  const turn = mat4d.fromQuat(random.chance(0.3) ? [0, 0, 0, 1] : random.rotation());
  const clipPlanes = Array.from({ length: random.pick([0, 0, 1, 6]) }, () => {
    const normal = random.vector(-1, 1);
    return [...normal, 0.3 * far - dot(normal, eye)];
  });
  const viewProjection = mat4.clone(mat4d.multiply(projection, mat4d.translate(turn, vec3d.negate(eye))));
  return frustumFromMatrix(viewProjection, { clipPlanes, dropNear: random.chance(0.2) });
}

/** A bound near the end of float32 would overflow in a transform, which has tests of its own. */
export function finiteOrEndless({ kind, data }: Volumes): Volumes {
  return { kind, data: data.map((value) => (Math.abs(value) > 1e30 ? value * Infinity : value)) };
}
