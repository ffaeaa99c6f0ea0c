// Orthonormal frames for boxes that are flat, sheared or shrunk to a line or a point.
#include "float.wgsl"

const WORLD_AXES = mat3x3f(1, 0, 0, 0, 1, 0, 0, 0, 1);

fn longerOf(a: vec3f, b: vec3f) -> vec3f { return select(a, b, dot(b, b) > dot(a, a)); }

// A right-handed orthonormal frame whose first axis is the unit vector u and whose second leans
// toward `hint`, which must not be parallel to u.
fn frameFrom(u: vec3f, hint: vec3f) -> mat3x3f {
  let w = normalize(cross(u, hint - u * dot(u, hint)));
  return mat3x3f(u, normalize(cross(w, u)), w);
}

// Gram-Schmidt from the longest half-axis down, inventing the directions that are missing.
fn frameAlong(halfAxes: mat3x3f) -> mat3x3f {
  let largest = largestOf(max(abs(halfAxes[0]), max(abs(halfAxes[1]), abs(halfAxes[2]))));
  if largest < TINY_LENGTH { return WORLD_AXES; }
  let axes = halfAxes * unitScale(largest);
  let u = normalize(longerOf(axes[0], longerOf(axes[1], axes[2])));
  let along = u * axes;
  let across = longerOf(axes[0] - u * along.x, longerOf(axes[1] - u * along.y, axes[2] - u * along.z));
  let anyAcross = select(vec3f(1, 0, 0), vec3f(0, 1, 0), abs(u.x) > 0.7);
  return frameFrom(u, select(anyAcross, across, dot(across, across) > 4e-12));
}

// Half-extents, in an orthonormal frame, of the box that encloses the given half-axes.
fn extentsIn(frame: mat3x3f, halfAxes: mat3x3f) -> vec3f {
  return abs(halfAxes[0] * frame) + abs(halfAxes[1] * frame) + abs(halfAxes[2] * frame);
}
