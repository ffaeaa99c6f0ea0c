// The octant test of Assarsson and Möller (2000), for spheres and a frustum that is symmetric about
// its view axis: folding the centre into one octant leaves three of the six planes to test.
#include "../kinds/sphere.wgsl"

struct SymmetricFrustum {
  // From world space to a rigid frame with the view axis as z, and z = 0 midway between near and far.
  toLocal: mat4x3f,
  // The planes at +x and +y in that frame, as (normal across, normal along z, offset).
  right: vec3f,
  halfDepth: f32,
  top: vec3f,
}

fn passesOctantSphere(sphere: Sphere, frustum: SymmetricFrustum) -> bool {
  let magnitude = sumOf(abs(shrunk(sphere.centre)) + abs(shrunk(frustum.toLocal[3])));
  if magnitude > 1e30 { return true; }
  let c = frustum.toLocal * vec4f(sphere.centre, 1);
  let heights = vec3f(
    dot(frustum.right, vec3f(abs(c.x), c.z, 1)),
    dot(frustum.top, vec3f(abs(c.y), c.z, 1)),
    frustum.halfDepth - abs(c.z),
  );
  let slack = (magnitude + shrunkScalar(sphere.radius)) * (2 * ROUNDING_SLACK / SHRINK) + TINY_LENGTH;
  return smallestOf(heights) + slack >= -sphere.radius;
}
