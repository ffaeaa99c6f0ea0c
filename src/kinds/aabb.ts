// Min xyz and max xyz.
import { WORLD_AXES } from '../math/vector.js';
import { slabsReference } from './slabs.js';
import type { KindInfo } from './types.js';

export const AABB = {
  floats: 6,
  name: 'Aabb',
  shape: 'Aabb',
  isItsBounds: true,
  hasAxes: false,
  fittedFrom: 'axis slabs',
} as const satisfies KindInfo;

export const AABB_REFERENCE = /* @__PURE__ */ slabsReference(WORLD_AXES);
