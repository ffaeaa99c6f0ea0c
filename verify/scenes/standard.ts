// The seeded scenes of the tests, the benchmarks and the command line.
import {
  floatsPerVolume,
  type Kind,
  obbCorners,
  obbFromPose,
  slabDirections,
  type Volumes,
} from 'webgpu-broadphase/cpu';
import { mat4, mat4d, vec3d } from 'wgpu-matrix';
import { createRandom, type Random } from './random.js';

export const FITTED_KINDS: Kind[] = ['sphere', 'aabb', 'obb', 'dop14', 'dop18', 'dop26'];
export const ALL_KINDS: Kind[] = [...FITTED_KINDS, 'point', 'triangle'];
/** The kinds that can be tested against each other. */
export const MIXING_KINDS: Kind[] = ['point', 'sphere', 'aabb', 'obb', 'triangle'];
export const TUNINGS = ['software', 'hardware'] as const;
export const SCENES = ['uniform', 'mixed', 'clustered'] as const;
export type SceneName = (typeof SCENES)[number];

/** The side of the cube that `count` boxes fill, at about half a pair a box. */
export function worldSide(count: number): number {
  return 2 * Math.cbrt(count);
}

/**
 * Boxes with sides from 0.5 to 1.5. Uniform: in one cube. Mixed: also 1% five times larger, eight slabs across
 * the world, and one far outlier. Clustered: 64 Gaussian clusters in a world 100 times wider, 3 pairs a box.
 */
export function sceneBoxes(scene: SceneName, count: number, seed = 1): Volumes {
  const random = createRandom(seed);
  const side = worldSide(count);
  const clusters = Array.from({ length: 64 }, () => random.vector(0, 100 * side));
  const sigma = 0.312 * Math.cbrt(count / 64);
  const data = new Float32Array(6 * count);
  for (let index = 0; index < count; index++) {
    const cluster = scene === 'clustered' && random.pick(clusters);
    const growth = scene === 'mixed' && random.chance(0.01) ? 5 : 1;
    for (let k = 0; k < 3; k++) {
      const center = cluster ? cluster[k] + sigma * random.gaussian() : random.between(0, side);
      const half = growth * random.between(0.25, 0.75);
      data[6 * index + k] = center - half;
      data[6 * index + k + 3] = center + half;
    }
  }
  if (scene === 'mixed' && count >= 9) {
    for (let slab = 0; slab < 8; slab++) {
      const box = [0, 0, 0, side, side, side];
      box[slab % 3] = random.between(0, side);
      box[3 + (slab % 3)] = box[slab % 3] + 0.1;
      data.set(box, 6 * Math.floor((slab * count) / 9));
    }
    data.set([1e6, 1e6, 1e6, 1e6 + 1, 1e6 + 1, 1e6 + 1], 6 * (count - 1));
  }
  return { kind: 'aabb', data };
}

/** The same scene in another kind. Boxes are turned at random, except for the slabs; spheres take the mean side. */
export function sceneVolumes(kind: Kind, scene: SceneName, count: number, seed = 1): Volumes {
  const boxes = sceneBoxes(scene, count, seed);
  if (kind === 'aabb') return boxes;
  const random = createRandom(seed + 1);
  const floats = floatsPerVolume(kind);
  const data = new Float32Array(floats * count);
  for (let index = 0; index < count; index++) {
    const box = boxes.data.subarray(6 * index, 6 * index + 6);
    const center = [0, 1, 2].map((k) => (box[k] + box[k + 3]) / 2);
    const halfExtents = [0, 1, 2].map((k) => (box[k + 3] - box[k]) / 2);
    const quaternion = Math.min(...halfExtents) < 0.1 ? [0, 0, 0, 1] : random.rotation();
    const sphere = [...center, Math.cbrt(halfExtents[0] * halfExtents[1] * halfExtents[2])];
    data.set(
      kind === 'sphere' ? sphere : obbAs(kind, obbFromPose({ center, halfExtents, quaternion })),
      floats * index,
    );
  }
  return { kind, data };
}

/** An OBB itself, a volume of another kind around it, its centre, or a triangle between three of its corners. */
export function obbAs(kind: Kind, obb: number[]): number[] {
  if (kind === 'obb') return obb;
  if (kind === 'point') return obb.slice(0, 3);
  if (kind === 'triangle') {
    const corners = obbCorners(obb);
    return [1, 2, 4].flatMap((corner) => corners.slice(3 * corner, 3 * corner + 3));
  }
  if (kind === 'sphere') return [...obb.slice(0, 3), Math.hypot(...obb.slice(3))];
  const along = (at: number, d: number[]) => obb[at] * d[0] + obb[at + 1] * d[1] + obb[at + 2] * d[2];
  const bounds = (side: number) =>
    slabDirections(kind).map(
      (d) => along(0, d) + side * (Math.abs(along(3, d)) + Math.abs(along(6, d)) + Math.abs(along(9, d))),
    );
  return [...bounds(-1), ...bounds(1)];
}

/** The projection × view matrix of a camera in the middle of a cube that starts at the origin. */
export function sceneCamera(side: number, turn = 0): Float32Array {
  const eye = [0.5 * side, 0.5 * side, 0.5 * side];
  const target = vec3d.add(eye, [Math.cos(turn + 0.4), 0.2, Math.sin(turn + 0.4)]);
  return mat4.multiply(
    mat4.perspective(Math.PI / 3, 16 / 9, 0.001 * side, 0.6 * side),
    mat4.lookAt(eye, target, [0, 1, 0]),
  );
}

/** Endless unit rays from anywhere in a cube that starts at the origin, in every direction. */
export function sceneRays(count: number, side: number, seed = 5): Float32Array {
  const random = createRandom(seed);
  const rays = new Float32Array(8 * count);
  for (let at = 0; at < rays.length; at += 8) {
    const direction = vec3d.normalize([random.gaussian(), random.gaussian(), random.gaussian()]);
    rays.set([...random.vector(0, side), 0, ...direction, Infinity], at);
  }
  return rays;
}

/** Packed points anywhere in such a cube. */
export function scenePoints(count: number, side: number, seed = 6): Float32Array {
  const random = createRandom(seed);
  return Float32Array.from({ length: 3 * count }, () => random.between(0, side));
}

/** A closed surface of at most `count` triangles, which fills most of the cube for that many boxes. */
export function bumpyBall(count: number): Volumes {
  const rings = Math.floor(Math.sqrt(count / 4));
  const half = worldSide(count) / 2;
  function vertex(ring: number, step: number): number[] {
    const [down, round] = [(Math.PI * ring) / rings, (Math.PI * (step % (2 * rings))) / rings];
    const width = ring % rings === 0 ? 0 : Math.sin(down);
    const radius = half * (0.85 + 0.12 * width * Math.sin(7 * down) * Math.sin(5 * round));
    return [width * Math.cos(round), Math.cos(down), width * Math.sin(round)].map((part) => half + radius * part);
  }
  const data = new Float32Array(36 * rings * rings);
  for (let quad = 0; quad < 2 * rings * rings; quad++) {
    const [ring, step] = [quad % rings, Math.floor(quad / rings)];
    const [a, b, c, d] = [0, 1, 2, 3].map((corner) => vertex(ring + (corner & 1), step + (corner >> 1)));
    data.set([a, b, c, c, b, d].flat(), 18 * quad);
  }
  return { kind: 'triangle', data };
}

/** A lopsided cloud of points, turned and moved at random. */
export function cloudMesh(random: Random, vertices: number): Float32Array {
  const matrix = mat4d.scale(mat4d.fromQuat(random.rotation()), random.vector(0.2, 1));
  mat4d.setTranslation(matrix, random.vector(-1, 1), matrix);
  const mesh = new Float32Array(3 * vertices);
  for (let at = 0; at < mesh.length; at += 3) {
    const point = random.vector(-1, 1);
    point[0] *= 0.6 + 0.4 * point[1];
    mesh.set(vec3d.transformMat4(point, matrix, point), at);
  }
  return mesh;
}

export function rotated(positions: Float32Array, quaternion: Float64Array): Float32Array {
  const result = new Float32Array(positions.length);
  for (let at = 0; at < result.length; at += 3)
    result.set(vec3d.transformQuat(positions.slice(at, at + 3), quaternion), at);
  return result;
}

/** Rotations with uneven, sometimes mirroring scales, spread over a cube. */
export function sceneMatrices(random: Random, count: number, side: number): Float32Array {
  const matrices = new Float32Array(16 * count);
  for (let index = 0; index < count; index++) {
    const scale = random.vector(0.4, 1).map((factor) => (random.chance(0.1) ? -factor : factor));
    const matrix = mat4d.scale(mat4d.fromQuat(random.rotation()), scale);
    matrices.set(mat4d.setTranslation(matrix, random.vector(0, side), matrix), 16 * index);
  }
  return matrices;
}
