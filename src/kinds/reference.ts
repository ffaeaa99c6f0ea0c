// A table of its own, so that an app that only uses the GPU passes ships none of the CPU reference.
import { AABB_REFERENCE } from './aabb.js';
import { dopReference } from './dop.js';
import type { Kind } from './kinds.js';
import { OBB_REFERENCE } from './obb.js';
import { POINT_REFERENCE } from './point.js';
import { SPHERE_REFERENCE } from './sphere.js';
import { TRIANGLE_REFERENCE } from './triangle.js';
import type { KindReference } from './types.js';

export const REFERENCES: Record<Kind, KindReference> = {
  point: POINT_REFERENCE,
  sphere: SPHERE_REFERENCE,
  aabb: AABB_REFERENCE,
  obb: OBB_REFERENCE,
  triangle: TRIANGLE_REFERENCE,
  dop14: /* @__PURE__ */ dopReference(14),
  dop18: /* @__PURE__ */ dopReference(18),
  dop26: /* @__PURE__ */ dopReference(26),
};
