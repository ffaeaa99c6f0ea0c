// Points under an affine matrix, with a bound on the rounding.
#include "round.wgsl"

fn linearPart(m: mat4x3f) -> mat3x3f { return mat3x3f(m[0], m[1], m[2]); }

// `error` bounds, on each axis, how far the exact image lies from `position`.
struct RoundedPoint { position: vec3f, error: vec3f, overflows: bool }

fn roundedImage(point: vec3f, m: mat4x3f) -> RoundedPoint {
  let linear = linearPart(m);
  let turned = settled(linear * point);
  let position = settled(turned + m[3]);
  // Far from the origin the translation is the only coarse step, so what it lost is measured.
  let lost = abs(settled(position - m[3]) - turned);
  let error = lost * (1 + ROUNDING_SLACK) + (errorColumns(linear) * errorMagnitudes(point)) * (0.625 * ROUNDING_SLACK);
  let overflows = largestOf(dwarfedColumns(linear) * dwarfed(point)) >= DWARFED_LIMIT
    || largestOf(abs(shrunk(turned) + shrunk(m[3]))) >= LARGEST_FLOAT * SHRINK;
  return RoundedPoint(position, error + TINY_LENGTH, overflows);
}
