// Seeded scenes that defeat a tree built on centres and world axes alone.
import { obbFromPose, type Volumes } from 'webgpu-broadphase/cpu';
import { quatd, vec3d } from 'wgpu-matrix';
import { createRandom, type Random } from './random.js';

type Box = { center: number[]; half: number[] };

function aabbs(count: number, boxOf: (index: number, random: Random) => Box): Volumes {
  const random = createRandom(1);
  const data = new Float32Array(6 * count);
  for (let index = 0; index < count; index++) {
    const { center, half } = boxOf(index, random);
    data.set([...vec3d.subtract(center, half), ...vec3d.add(center, half)], 6 * index);
  }
  return { kind: 'aabb', data };
}

/** Two layers of a circuit board, with tracks along x on one and along y on the other. No pairs. */
export function tracks(count: number): Volumes {
  const side = count / 2;
  return aabbs(count, (index, random) => {
    const [along, across, half] = [random.between(0, side), index >> 1, side * random.between(0.05, 0.25)];
    const alongX = { center: [along, across, 0], half: [half, 0.2, 0.01] };
    const alongY = { center: [across, along, 1], half: [0.2, half, 0.01] };
    return index % 2 === 1 ? alongX : alongY;
  });
}

/** Thin pipes along x, y and z anywhere in a cube, with about three pairs each. */
export function pipes(count: number): Volumes {
  const side = Math.sqrt(count);
  return aabbs(count, (index, random) => ({
    center: random.vector(0, side),
    half: [0, 1, 2].map((axis) => (axis === index % 3 ? side * random.between(0.05, 0.25) : 0.1)),
  }));
}

/** Mats of bars that cross, in walls that face x. Each bar is tied to a few of the others. */
export function rebar(count: number): Volumes {
  const [barsInAWall, side] = [2000, 500];
  return aabbs(count, (index, random) => {
    const [wall, row] = [Math.floor(index / barsInAWall), (index % barsInAWall) >> 1];
    const [along, across, half] = [random.between(0, side), row / 2, random.between(10, 40)];
    const depth = 3 * wall + random.between(0, 1);
    const alongY = { center: [depth, along, across], half: [0.01, half, 0.01] };
    const alongZ = { center: [depth, across, along], half: [0.01, 0.01, half] };
    return index % 2 === 1 ? alongY : alongZ;
  });
}

/** A floor, and on it many tiny sparks and fewer crates. */
export function sparks(count: number): Volumes {
  const side = 2 * Math.sqrt(count);
  return aabbs(count, (index, random) => {
    const half = random.chance(0.6) ? 0.01 : 0.5;
    const resting = { center: [random.between(0, side), half, random.between(0, side)], half: [half, half, half] };
    return index > 0 ? resting : { center: [side / 2, -0.5, side / 2], half: [side / 2, 0.5, side / 2] };
  });
}

/** A bundle of parallel cables along x. No pairs. */
export function cables(count: number): Volumes {
  const row = Math.ceil(Math.sqrt(count));
  return aabbs(count, (index) => ({
    center: [0, 0.1 * (index % row), 0.1 * Math.floor(index / row)],
    half: [25, 0.01, 0.01],
  }));
}

/** Storeys of slabs, walls, beams and posts, which overlap where they join. */
export function building(count: number): Volumes {
  const parts: Box[] = [
    { center: [3, 0, 3], half: [3.05, 0.1, 3.05] },
    { center: [3, 1.5, 0], half: [2.5, 1.45, 0.1] },
    { center: [0, 2.7, 3], half: [0.1, 0.15, 3] },
    { center: [0, 1.5, 0], half: [0.2, 1.55, 0.2] },
  ];
  const row = Math.ceil(Math.cbrt(count / parts.length));
  return aabbs(count, (index) => {
    const { center, half } = parts[index % parts.length];
    const room = Math.floor(index / parts.length);
    const corner = [6 * (room % row), 3 * Math.floor(room / row ** 2), 6 * (Math.floor(room / row) % row)];
    return { center: [...vec3d.add(corner, center)], half };
  });
}

/** Takes x to the direction 1, 1, 1. */
export const SLANT = quatd.rotationTo([1, 0, 0], vec3d.normalize([1, 1, 1]));

/** AABBs as OBBs, turned as a whole about the origin. */
export function asObbs({ data }: Volumes, quaternion: Float64Array = quatd.identity()): Volumes {
  const obbs = new Float32Array(2 * data.length);
  for (let at = 0; at < data.length; at += 6) {
    const [lo, hi] = [data.subarray(at, at + 3), data.subarray(at + 3, at + 6)];
    const center = vec3d.transformQuat(vec3d.lerp(lo, hi, 0.5), quaternion);
    obbs.set(obbFromPose({ center, halfExtents: vec3d.scale(vec3d.subtract(hi, lo), 0.5), quaternion }), 2 * at);
  }
  return { kind: 'obb', data: obbs };
}

/** The same AABBs with x, y and z exchanged for y, z and x, in a random order. */
export function reordered({ data }: Volumes): Volumes {
  const random = createRandom(2);
  const draws = Array.from({ length: data.length / 6 }, (_, index) => ({ index, draw: random.between(0, 1) }));
  draws.sort((a, b) => a.draw - b.draw);
  const turn = [1, 2, 0, 4, 5, 3];
  return { kind: 'aabb', data: data.map((_, at) => data[6 * draws[Math.floor(at / 6)].index + turn[at % 6]]) };
}
