import { checkFitOptions, checkMeshes, type FitOptions, invalidVertex, overflowingFit } from '../core/arguments.js';
import { roundUpToFloat32 } from '../core/float32.js';
import type { Kind, Volumes } from '../core/kinds.js';
import type { Vector } from '../core/vector.js';
import { eigenSymmetric } from './eigen.js';
import { encloseAlong } from './obb.js';
import { ROUNDING } from './parallelepiped.js';
import { boundsOfSum } from './rounding.js';
import { distance, farthestFrom, smallestSphereCentre } from './smallest-sphere.js';
import { tightFrame } from './tight-frame.js';
import { emptyVolume, packVolumes, slabDirections, xyz } from './volume.js';

/** Nine floats for each mesh: the mean xyz, then the covariance xx xy xz yy yz zz, divided by n. Zeros if it is empty. */
export function computeMoments(meshes: readonly Float32Array[]): Float32Array {
  return Float32Array.from(pointsOf(meshes).flatMap((points, mesh) => checked(mesh, momentsOf(points))));
}

/** One volume for each mesh of packed xyz positions. It holds every vertex, with no tolerance. */
export function fitBounds(meshes: readonly Float32Array[], options: FitOptions): Volumes {
  const { kind, method } = checkFitOptions(options);
  const enclose = (points: Vector[]) => {
    if (kind === 'sphere') return fitSphere(points);
    if (kind !== 'obb') return fitSlabs(kind, points);
    const { vectors } = eigenSymmetric(momentsOf(points).slice(3));
    return encloseAlong(method === 'pca' ? vectors : tightFrame(points, vectors), points);
  };
  const volumes = pointsOf(meshes).map((points, mesh) =>
    points.length === 0 ? emptyVolume(kind) : checked(mesh, enclose(points)),
  );
  return packVolumes(kind, volumes);
}

function pointsOf(meshes: readonly Float32Array[]): Vector[][] {
  return checkMeshes(meshes).map((length, mesh) =>
    Array.from({ length }, (_, vertex) => {
      const point = xyz(meshes[mesh], 3 * vertex);
      if (!point.every(Number.isFinite)) throw invalidVertex(mesh, vertex);
      return point;
    }),
  );
}

function checked(mesh: number, result: number[]): number[] {
  if (!result.map(Math.fround).every(Number.isFinite)) throw overflowingFit(mesh);
  return result;
}

function momentsOf(points: readonly Vector[]): number[] {
  const average = (value: (point: Vector) => number) =>
    points.reduce<number>((sum, point) => sum + value(point), 0) / (points.length || 1);
  const mean = [0, 1, 2].map((k) => average((point) => point[k]));
  const covariance = [0, 1, 2].flatMap((i) =>
    [0, 1, 2].slice(i).map((j) => average((point) => (point[i] - mean[i]) * (point[j] - mean[j]))),
  );
  return [...mean, ...covariance];
}

function fitSphere(points: readonly Vector[]): number[] {
  const centre = Array.from(smallestSphereCentre(points), Math.fround);
  return [...centre, roundUpToFloat32(distance(farthestFrom(centre, points), centre) * (1 + ROUNDING))];
}

function fitSlabs(kind: Kind, points: readonly Vector[]): number[] {
  const slabs = slabDirections(kind).map(([x, y, z]) => {
    let [lo, hi] = [Infinity, -Infinity];
    for (const point of points) {
      const height = x * point[0] + y * point[1] + z * point[2];
      const doubt = ROUNDING * (Math.abs(point[0]) + Math.abs(point[1]) + Math.abs(point[2]));
      if (height - doubt > lo && height + doubt < hi) continue;
      const [below, above] = boundsOfSum([x * point[0], y * point[1], z * point[2]]);
      [lo, hi] = [Math.min(lo, below), Math.max(hi, above)];
    }
    return [lo, hi];
  });
  return [0, 1].flatMap((side) => slabs.map((slab) => slab[side]));
}
