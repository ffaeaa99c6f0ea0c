// The CPU reference and the scalar geometry: float64, synchronous, and free of WebGPU.

// The engine's one-call functions, by brute force.
export { computeMoments, fitBounds } from './fit.js';
export { transformBounds } from './transform.js';
export { findPairs } from './pairs.js';
export { classify, cull } from './cull.js';
export type { CullOptions, FitOptions, PairOptions, TransformOptions } from '../core/arguments.js';

// Volumes and views.
export { floatsPerVolume, type Kind, type Volumes } from '../core/kinds.js';
export { boundsOf, emptyVolume, packVolumes, slabDirections, stateOf, type Volume, volumeAt } from './volume.js';
export { type Frustum, type FrustumOptions, frustumFromMatrix } from '../core/frustum.js';
export { type BoxPose, obbCorners, obbFromPose, obbToPose } from './obb.js';

// Tests on single volumes.
export {
  overlapAabbAabb,
  overlapAabbObb,
  overlapDopDop,
  overlapObbObb,
  overlapSphereAabb,
  overlapSphereObb,
  overlapSphereSphere,
  overlaps,
  separatingAxis,
} from './overlap.js';
export {
  classifyVolume,
  frustumCorners,
  passesOctantSphere,
  passesPlanes,
  symmetricFrustum,
  touchesFrustum,
} from './frustum.js';

// Polynomials, matrices, lines and planes.
export { solveCubic } from './cubic.js';
export { type Eigen, eigenSymmetric } from './eigen.js';
export {
  closestPointOnLine,
  intersectLines2,
  intersectLines3,
  intersectSegments2,
  type LineMeeting2,
  type LineMeeting3,
  type SegmentMeeting,
} from './lines.js';
export { intersectPlanes } from '../core/vector.js';
