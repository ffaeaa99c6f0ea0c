import {
  checkFitOptions,
  checkMeshes,
  checkMomentsOptions,
  type FitOptions,
  invalidVertex,
  overflowingFit,
} from '../arguments/fit.js';
import type { TuningOptions } from '../gpu/tuning.js';
import type { Volumes } from '../kinds/kinds.js';
import { REFERENCES } from '../kinds/reference.js';
import type { KindReference } from '../kinds/types.js';
import { momentsOf } from '../math/moments.js';
import { type Vector, xyz } from '../math/vector.js';
import { emptyVolume, packVolumes } from './volume.js';

/** Nine floats for each mesh: the mean xyz, then the covariance xx xy xz yy yz zz, divided by n. Zeros if it is empty. */
export function computeMoments(meshes: readonly Float32Array[], options: TuningOptions = {}): Float32Array {
  checkMomentsOptions(options);
  return Float32Array.from(pointsOf(meshes).flatMap((points, mesh) => checked(mesh, momentsOf(points))));
}

/** One volume for each mesh of packed xyz positions. It holds every vertex, with no tolerance. */
export function fitBounds(meshes: readonly Float32Array[], options: FitOptions): Volumes {
  const { kind, method } = checkFitOptions(options);
  const reference = REFERENCES[kind] as Required<KindReference>;
  const volumes = pointsOf(meshes).map((points, mesh) =>
    points.length === 0 ? emptyVolume(kind) : checked(mesh, reference.fit(points, method)),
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
