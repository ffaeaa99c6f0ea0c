import { createAffineCheck } from '../engines/affine.js';
import type { Mirror } from '../engines/mirrors.js';
import type { Stream } from './internals/inputs.js';

/** Shared by all of a mesh's passes. Matrices are always packed, so a buffer needs only one. */
const checks = /* @__PURE__ */ new WeakMap<Mirror, (count: number) => boolean>();

export function affineCheckOf(mirror: Mirror, { offset, stride }: Stream): (count: number) => boolean {
  const check = checks.get(mirror) ?? createAffineCheck(mirror, offset, stride);
  checks.set(mirror, check);
  return check;
}
