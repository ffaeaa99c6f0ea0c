#include "common.wgsl"

alias PackedSphere = array<u32, 4>;
struct Sphere { centre: vec3f, radius: f32 }

fn loadSphere(w: PackedSphere) -> Sphere {
  return Sphere(floatsOf(w[0], w[1], w[2]), bitcast<f32>(w[3]));
}

fn stateSphere(w: PackedSphere) -> u32 {
  let worst = max(magnitudeBits(vec3u(w[0], w[1], w[2])), vec3u(w[3] & ~SIGN_BIT));
  return volumeState(worst, w[3] > SIGN_BIT, !all(areFinite(worst)));
}

// The same as a state of VOLUME_SOLID, in fewer steps.
fn isSolidSphere(w: PackedSphere) -> bool {
  return all(areFinite(vec3u(w[0], w[1], w[2]))) & ((w[3] < INFINITY_BITS) | (w[3] == SIGN_BIT));
}

fn storeSphere(sphere: Sphere) -> PackedSphere {
  let w = bitcast<vec4u>(vec4f(sphere.centre, sphere.radius));
  return PackedSphere(w.x, w.y, w.z, w.w);
}

fn emptySphere() -> PackedSphere { return PackedSphere(0, 0, 0, bitcast<u32>(-1f)); }

fn boundsOfSphere(sphere: Sphere) -> Bounds {
  return boundsAbout(shrunk(sphere.centre), vec3f(shrunkScalar(sphere.radius)));
}

fn hullOfSphere(sphere: Sphere) -> Hull { return Hull(shrunk(sphere.centre), mat3x3f(), shrunkScalar(sphere.radius), 0); }

// An upper bound on how far m stretches any length, within 3%: the largest row sum of (MᵀM)⁸ bounds
// its largest eigenvalue. The entries of m must be under 4.
fn largestStretch(m: mat3x3f) -> f32 {
  var power = transpose(m) * m;
  for (var i = 0; i < 3; i++) { power = power * power; }
  let rowSum = max(largestOf(halfSpan(power)), 1);
  return inverseSqrt(inverseSqrt(inverseSqrt(inverseSqrt(rowSum)))) * (1 + 2 * ROUNDING_SLACK);
}

fn transformSphere(sphere: Sphere, m: mat4x3f) -> Sphere {
  let centre = roundedImage(sphere.centre, m);
  let scale = unitScale(largestEntry(linearPart(m)));
  let stretch = largestStretch(settledColumns(linearPart(m) * scale));
  let radius = errorMagnitudes(vec3f(sphere.radius));
  let unscale = vec3f(inverseOfScale(scale));
  let drift = directionAndLength(centre.error).w * (1 + ROUNDING_SLACK);
  let overflows = (dwarfed(radius) * dwarfed(unscale)).x * stretch >= DWARFED_LIMIT;
  let grown = addUp(settled(radius * unscale) * stretch, vec3f(drift));
  return Sphere(spoiltIf(centre.overflows | overflows, centre.position), grown.x);
}

// Any centre would do, since the radius is measured from where it was put.
fn encloseSphere(a: Sphere, b: Sphere) -> Sphere {
  let radii = shrunk(vec3f(a.radius, b.radius, 0)).xy;
  let apart = directionAndLength(settled(shrunk(b.centre) - shrunk(a.centre)));
  let along = clamp(0.5 * (apart.w + radii.y - radii.x), 0, apart.w);
  let centre = settled(clamp(shrunk(a.centre) + apart.xyz * along, min(shrunk(a.centre), shrunk(b.centre)), max(shrunk(a.centre), shrunk(b.centre))));
  let reachA = directionAndLength(settled(centre - shrunk(a.centre))).w + radii.x;
  let reachB = directionAndLength(settled(centre - shrunk(b.centre))).w + radii.y;
  let radius = settledScalar(max(reachA, reachB) * (1 + 2 * ROUNDING_SLACK) + TINY_LENGTH);
  return Sphere(spoiltIf(radius >= LARGEST_FLOAT * SHRINK, centre / SHRINK), radius / SHRINK);
}

fn growSphere(sphere: Sphere, by: vec3f) -> Sphere {
  let more = directionAndLength(shrunk(clampToFinite(by))).w;
  let radius = settledScalar((shrunkScalar(sphere.radius) + more) * (1 + 2 * ROUNDING_SLACK) + TINY_LENGTH);
  return Sphere(spoiltIf(radius >= LARGEST_FLOAT * SHRINK, sphere.centre), radius / SHRINK);
}

fn behindSphere(sphere: Sphere, plane: vec4f) -> bool {
  let centre = shrunk(sphere.centre);
  let radius = shrunkScalar(sphere.radius);
  let reach = radius + (sumOf(abs(centre)) + radius) * ROUNDING_SLACK + TINY_LENGTH;
  return dot(plane.xyz, centre) + reach < plane.w * -SHRINK;
}

// The frustum's nearest point is on the plane that the centre is farthest behind, or else on an edge.
fn liesOffEdgesSphere(sphere: Sphere, view: u32) -> bool {
  let magnitude = sumOf(abs(shrunk(sphere.centre))) + shrunkScalar(sphere.radius);
  if magnitude > 1e30 { return false; }
  let slack = magnitude * (2 * ROUNDING_SLACK / SHRINK) + TINY_LENGTH;
  var depth = 0f;
  var foot = sphere.centre;
  for (var p = 0u; p < frusta[view].planeCount; p++) {
    let plane = frusta[view].planes[p];
    let height = dot(plane, vec4f(sphere.centre, 1));
    if height < depth {
      depth = height;
      foot = sphere.centre - plane.xyz * height;
    }
  }
  if passesPlanesSphere(Sphere(foot, 0.5 * slack), view) { return false; }
  for (var e = 0u; e < frusta[view].edgeCount; e++) {
    let edge = frusta[view].edges[e];
    let offset = settled(sphere.centre - edge.origin);
    let t = clamp(dot(offset, edge.direction), edge.start, edge.end);
    if directionAndLength(offset - edge.direction * t).w <= sphere.radius + slack { return false; }
  }
  return true;
}
