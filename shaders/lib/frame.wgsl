// Orthonormal frames for boxes that are flat, sheared or shrunk to a line or a point.
#include "float.wgsl"

const WORLD_AXES = mat3x3f(1, 0, 0, 0, 1, 0, 0, 0, 1);

fn longerOf(a: vec3f, b: vec3f) -> vec3f { return select(a, b, dot(b, b) > dot(a, a)); }

// Parallel to cross(unit, v), and still normal to both when the two are nearly parallel.
fn normalTo(unit: vec3f, v: vec3f) -> vec3f { return cross(unit, settled(v - unit * dot(unit, v))); }

// A right-handed orthonormal frame whose first axis is the unit vector u and whose second leans
// toward `hint`, which must not be parallel to u.
fn frameFrom(u: vec3f, hint: vec3f) -> mat3x3f {
  let w = unitVector(normalTo(u, hint));
  return mat3x3f(u, unitVector(cross(w, u)), w);
}

// Gram-Schmidt from the longest half-axis down, inventing the directions that are missing.
fn frameAlong(halfAxes: mat3x3f) -> mat3x3f {
  let largest = largestEntry(halfAxes);
  if largest < TINY_LENGTH { return WORLD_AXES; }
  let axes = settledColumns(halfAxes * unitScale(largest));
  let u = unitVector(longerOf(axes[0], longerOf(axes[1], axes[2])));
  // Crossing leaves nothing along u, where subtracting would leave the error in u's length.
  let normal = longerOf(normalTo(u, axes[0]), longerOf(normalTo(u, axes[1]), normalTo(u, axes[2])));
  let anyAcross = select(vec3f(1, 0, 0), vec3f(0, 1, 0), abs(u.x) > 0.7);
  return frameFrom(u, select(anyAcross, cross(normal, u), dot(normal, normal) > 4e-12));
}

// Half-extents, in an orthonormal frame, of the box that encloses the given half-axes.
fn extentsIn(frame: mat3x3f, halfAxes: mat3x3f) -> vec3f {
  return abs(halfAxes[0] * frame) + abs(halfAxes[1] * frame) + abs(halfAxes[2] * frame);
}
