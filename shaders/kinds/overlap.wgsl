// Overlap tests on solid volumes. Touching counts, and so does coming within `margin`. Rounding only
// ever errs toward overlap. Lengths are divided by 16 first, so that no sum can overflow.
#include "../lib/closest.wgsl"
#include "all.wgsl"

// From a to b, shrunk. It is settled, or a compiler could project each point before it subtracts.
fn offsetBetween(a: vec3f, b: vec3f) -> vec3f { return settled(shrunk(b) - shrunk(a)); }

fn withinRadius(offset: vec3f, radius: f32) -> bool {
  let padded = radius * (1 + ROUNDING_SLACK) + TINY_LENGTH;
  let scale = unitScale(max(largestOf(abs(offset)), padded));
  let d = settled(offset * scale);
  let r = settledScalar(padded * scale);
  return dot(d, d) <= r * r;
}

fn overlapSphereSphere(a: Sphere, b: Sphere, margin: f32) -> bool {
  let radius = sumOf(shrunk(vec3f(a.radius, b.radius, margin)));
  return withinRadius(offsetBetween(a.centre, b.centre), radius);
}

// The box as seen from `origin`, shrunk.
fn boxAbout(box: Aabb, origin: vec3f) -> Aabb {
  let finite = finitePart(box);
  return Aabb(offsetBetween(origin, finite.lo), offsetBetween(origin, finite.hi));
}

fn overlapSphereAabb(a: Sphere, b: Aabb, margin: f32) -> bool {
  let box = boxAbout(b, a.centre);
  return withinRadius(max(max(box.lo, -box.hi), vec3f(0)), shrunkScalar(a.radius) + shrunkScalar(margin));
}

// Exact for a rectangular box. A sheared one is judged by its faces and an enclosing rectangular box.
fn overlapSphereObb(a: Sphere, b: Obb, margin: f32) -> bool {
  let offset = offsetBetween(b.centre, a.centre);
  let radius = shrunkScalar(a.radius) + shrunkScalar(margin);
  let size = sumOf(halfSpan(shrunkColumns(b.axes))) + radius + largestOf(abs(offset)) + TINY_LENGTH;
  let scale = unitScale(size);
  let d = settled(offset * scale);
  let axes = settledColumns(shrunkColumns(b.axes) * scale);
  let r = settledScalar(radius * scale) + 8 * ROUNDING_SLACK;
  let frame = frameAlong(axes);
  let outside = max(abs(d * frame) - extentsIn(frame, axes), vec3f(0));
  let gap = Gap(d, axes, mat3x3f(), r);
  return dot(outside, outside) <= r * r && all(tryFaces(gap, axes, mat3x3f(), vec3f(0)) == vec3f(0));
}

fn slabsOverlap(a: Aabb, b: Aabb, margin: f32, normalLength: f32) -> bool {
  let touch = (orderKeys(a.lo) <= orderKeys(b.hi)) & (orderKeys(b.lo) <= orderKeys(a.hi));
  let p = finitePart(a);
  let q = finitePart(b);
  // Rounding is monotonic, so a gap that is within the margin never computes as more.
  let gap = max(offsetBetween(q.hi, p.lo), offsetBetween(p.hi, q.lo));
  let near = gap <= vec3f(shrunkScalar(margin) * normalLength + TINY_LENGTH);
  return all(touch | (near & vec3(bitcast<i32>(margin) > 0)));
}

fn overlapAabbAabb(a: Aabb, b: Aabb, margin: f32) -> bool { return slabsOverlap(a, b, margin, 1); }

// Both k-DOPs must have the same k.
fn overlapDopDop(a: Dop, b: Dop, margin: f32) -> bool {
  // The square roots of 3 and 2, rounded up.
  return slabsOverlap(a.axes, b.axes, margin, 1)
    & slabsOverlap(a.diagonal, b.diagonal, margin, 1.732052)
    & slabsOverlap(a.corners, b.corners, margin, 1.732052)
    & slabsOverlap(a.sums, b.sums, margin, 1.414215)
    & slabsOverlap(a.differences, b.differences, margin, 1.414215);
}

// Two boxes and the offset between their centres, scaled so that all lengths add up to under 2.
struct Gap { offset: vec3f, a: mat3x3f, b: mat3x3f, margin: f32 }

// Any axis is a fair witness, however roughly it was computed, so only this comparison needs slack.
// The slack is the reach of a tiny cube; its constant part stops a vanishing axis from separating.
// `reach` may leave out the two half-axes that the axis is normal to. Returns the axis, or else `known`.
fn tryAxis(gap: Gap, axis: vec3f, reach: f32, known: vec3f) -> vec3f {
  let slack = sumOf(abs(axis)) * (3 * ROUNDING_SLACK) + 1e-12;
  let clearance = abs(dot(gap.offset, axis)) - (reach + slack);
  return select(known, axis, clearance * abs(clearance) > gap.margin * gap.margin * dot(axis, axis) + 1e-30);
}

fn unitOrZero(v: vec3f) -> vec3f { return v * select(0f, inverseSqrt(dot(v, v) + 1e-37), dot(v, v) > 1e-24); }
fn reachOf(axis: vec3f, box: mat3x3f) -> f32 { return sumOf(abs(axis * box)); }

fn tryFaces(gap: Gap, box: mat3x3f, other: mat3x3f, known: vec3f) -> vec3f {
  var found = known;
#for k in 0..3
  {
    let axis = normalTo(unitOrZero(box[$k]), box[($k + 1) % 3]);
    found = tryAxis(gap, axis, abs(dot(axis, box[($k + 2) % 3])) + reachOf(axis, other), found);
  }
#end
  return found;
}

// The first half-axis of `box` against each of the other box's.
fn tryEdges(gap: Gap, box: mat3x3f, other: mat3x3f, known: vec3f) -> vec3f {
  var found = known;
#for k in 0..3
  {
    let axis = normalTo(unitOrZero(box[0]), other[$k]);
    let reach = abs(axis * mat4x3f(box[1], box[2], other[($k + 1) % 3], other[($k + 2) % 3]));
    found = tryAxis(gap, axis, sumOf(reach.xyz) + reach.w, found);
  }
#end
  return found;
}

// Whether a box has three clear directions, far from coplanar. Its axes then leave no corner of the
// test so sharp that the slack would reach far beyond it.
fn isWellShaped(box: mat3x3f) -> bool {
  let squares = vec3f(dot(box[0], box[0]), dot(box[1], box[1]), dot(box[2], box[2]));
  let volume = 4 * signedVolume(box);
  return smallestOf(squares) > 1e-12 && volume * volume > squares.x * squares.y * squares.z;
}

// The 15 axes of Gottschalk, Lin and Manocha (1996). Flat or collapsed boxes lack some of them,
// so unless one box is well shaped, the tiny cube of `tryAxis` lends its edges for 21 more.
fn findSeparatingAxis(gap: Gap) -> vec3f {
  var found = tryFaces(gap, gap.a, gap.b, tryFaces(gap, gap.b, gap.a, vec3f(0)));
  found = tryEdges(gap, gap.a, gap.b, tryEdges(gap, cycled(gap.a), gap.b, found));
  let wellShaped = isWellShaped(gap.a) | isWellShaped(gap.b);
  // The first step takes the last three of the 15, so that it is not wasted.
  var edges = cycled(cycled(gap.a));
  var others = gap.b;
  var step = 0;
  loop {
#for k in 0..3
    let axis$k = normalTo(unitOrZero(edges[0]), others[$k]);
    found = tryAxis(gap, axis$k, reachOf(axis$k, gap.a) + reachOf(axis$k, gap.b), found);
#end
    step++;
    edges = cycled(edges);
    others = WORLD_AXES;
    if step == 4 { edges = gap.b; }
    // The world's axes, crossed with one another, are the world's axes.
    if step == 7 { edges = WORLD_AXES; }
    continuing { break if wellShaped || step == 9 || any(found != vec3f(0)); }
  }
  return found;
}

fn scaledGap(offset: vec3f, a: mat3x3f, b: mat3x3f, margin: f32) -> Gap {
  let size = largestOf(abs(offset) + halfSpan(a) + halfSpan(b)) + margin + TINY_LENGTH;
  let scale = unitScale(size);
  return Gap(settled(offset * scale), settledColumns(a * scale), settledColumns(b * scale), settledScalar(margin * scale));
}

fn obbGap(a: Obb, b: Obb, margin: f32) -> Gap {
  return scaledGap(offsetBetween(a.centre, b.centre), shrunkColumns(a.axes), shrunkColumns(b.axes), shrunkScalar(margin));
}

// A unit axis that separates the boxes, pointing from a to b; zero if they overlap.
fn separatingAxis(a: Obb, b: Obb) -> vec3f {
  let gap = obbGap(a, b, 0);
  let axis = directionAndLength(findSeparatingAxis(gap)).xyz;
  return select(axis, -axis, dot(axis, gap.offset) < 0);
}

fn overlapObbObb(a: Obb, b: Obb, margin: f32) -> bool {
  return all(findSeparatingAxis(obbGap(a, b, margin)) == vec3f(0));
}

// The part of an AABB that is within `reach` of an origin, as seen from there and shrunk. A test on that part alone loses
// no precision to a ground plane.
struct Cut { exists: bool, centre: vec3f, axes: mat3x3f }

fn cutAbout(whole: Aabb, origin: vec3f, reach: vec3f) -> Cut {
  let padded = reach * (1 + ROUNDING_SLACK) + TINY_LENGTH;
  let box = boxAbout(whole, origin);
  let lo = max(box.lo, -padded);
  let hi = min(box.hi, padded);
  let half = 0.5 * (hi - lo);
  return Cut(all((box.lo <= padded) & (box.hi >= -padded)), 0.5 * (lo + hi), mat3x3f(half.x, 0, 0, 0, half.y, 0, 0, 0, half.z));
}

fn overlapAabbObb(a: Aabb, b: Obb, margin: f32) -> bool {
  let axes = shrunkColumns(b.axes);
  let cut = cutAbout(a, b.centre, halfSpan(axes) + shrunkScalar(margin));
  return cut.exists && all(findSeparatingAxis(scaledGap(cut.centre, cut.axes, axes, shrunkScalar(margin))) == vec3f(0));
}

fn overlapPointPoint(a: Point, b: Point, margin: f32) -> bool { return overlapSphereSphere(Sphere(a, 0), Sphere(b, 0), margin); }
fn overlapPointSphere(a: Point, b: Sphere, margin: f32) -> bool { return overlapSphereSphere(Sphere(a, 0), b, margin); }
fn overlapPointAabb(a: Point, b: Aabb, margin: f32) -> bool { return overlapSphereAabb(Sphere(a, 0), b, margin); }
// The test of a sphere is loose about a sheared box, and that of a box lets a margin reach further at corners.
fn overlapPointObb(a: Point, b: Obb, margin: f32) -> bool {
  return overlapSphereObb(Sphere(a, 0), b, margin) && overlapObbObb(Obb(a, mat3x3f()), b, margin);
}
fn overlapPointTriangle(a: Point, b: Triangle, margin: f32) -> bool { return overlapSphereTriangle(Sphere(a, 0), b, margin); }

// The corners as seen from `origin`, shrunk.
fn cornersAbout(corners: Triangle, origin: vec3f) -> mat3x3f {
  return mat3x3f(offsetBetween(origin, corners[0]), offsetBetween(origin, corners[1]), offsetBetween(origin, corners[2]));
}

fn overlapSphereTriangle(a: Sphere, b: Triangle, margin: f32) -> bool {
  let corners = cornersAbout(b, a.centre);
  let slack = largestEntry(corners) * (4 * ROUNDING_SLACK);
  return withinRadius(offsetToTriangle(corners), shrunkScalar(a.radius) + shrunkScalar(margin) + slack);
}

// A triangle, and another or a box. All lengths are under 2. The other is the mixes of `corners`, grown by `axes`.
struct TriangleGap { own: mat3x3f, corners: mat3x3f, axes: mat3x3f, margin: f32 }

// As with tryAxis, any axis is a fair witness, and the slack is the reach of a tiny cube.
// Tells whether the shapes are apart along it, and whether by more than the margin.
fn separatesTriangle(gap: TriangleGap, axis: vec3f) -> vec2<bool> {
  let own = axis * gap.own;
  let other = axis * gap.corners;
  let slack = sumOf(abs(axis)) * (4 * ROUNDING_SLACK) + 1e-12;
  let between = max(smallestOf(other) - largestOf(own), smallestOf(own) - largestOf(other));
  let clearance = between - (reachOf(axis, gap.axes) + slack);
  return vec2f(clearance * abs(clearance)) > vec2f(0, gap.margin * gap.margin * dot(axis, axis)) + 1e-30;
}

// Shapes that are closest at a corner are farthest apart along the way from there to a corner, or straight to an edge.
// The other shape has 3 corners, or as a box 8.
fn cornersBeyondMargin(gap: TriangleGap, otherCorners: u32) -> bool {
  var own = gap.own;
  var corners = gap.corners;
  let otherEdges = edgesOf(gap.corners) + gap.axes;
  var beyond = false;
  var step = 0u;
  loop {
    let signs = select(vec3f(-1), vec3f(1), (vec3u(step / 3u) & vec3u(1, 2, 4)) != vec3u(0));
    let way = unitOrZero(settled(own[0] - settled(corners[0] + gap.axes * signs)));
    // No edge leaves the way as it is.
    var edge = vec3f(0);
    var later = mat4x3f(settled(own[1] - own[0]), otherEdges[0], otherEdges[1], otherEdges[2]);
    for (var k = 0; k < 5; k++) {
      let along = unitOrZero(edge);
      beyond |= separatesTriangle(gap, unitOrZero(partAcross(partAcross(way, along), along))).y;
      edge = later[0];
      later = mat4x3f(later[1], later[2], later[3], edge);
    }
    step++;
    own = cycled(own);
    if step % 3u == 0u { corners = cycled(corners); }
    continuing { break if beyond || step == 3u * otherCorners; }
  }
  return beyond;
}

// Tries the normal of every two directions among both shapes' edges and the world's axes, which stand in for the edges
// that coplanar or collapsed shapes lack. The lengths are shrunk.
fn triangleMeets(own: mat3x3f, corners: mat3x3f, axes: mat3x3f, otherCorners: u32, margin: f32) -> bool {
  let scale = unitScale(largestEntry(own) + largestEntry(corners) + largestOf(halfSpan(axes)) + margin + TINY_LENGTH);
  let gap = TriangleGap(settledColumns(own * scale), settledColumns(corners * scale), settledColumns(axes * scale), settledScalar(margin * scale));
  let ownEdges = edgesOf(gap.own);
  let otherEdges = edgesOf(gap.corners) + gap.axes;
  // Faces come first, since they part most. Each step crosses the columns of `left` with those of `right`.
  var left = ownEdges;
  var right = cycled(ownEdges);
  var apart = vec2(false);
  var step = 0;
  loop {
#for k in 0..3
    apart |= separatesTriangle(gap, normalTo(unitOrZero(left[$k]), right[$k]));
#end
    step++;
    right = cycled(right);
    if step == 1 { left = otherEdges; right = cycled(otherEdges); }
    if step == 2 { right = ownEdges; }
    if step == 5 { right = WORLD_AXES; }
    if step == 8 { left = ownEdges; }
    if step == 11 { left = cycled(WORLD_AXES); }
    continuing { break if apart.y || step == 12; }
  }
  if apart.x & !apart.y { return !cornersBeyondMargin(gap, otherCorners); }
  return !apart.y;
}

fn overlapAabbTriangle(a: Aabb, b: Triangle, margin: f32) -> bool {
  let own = cornersAbout(b, b[0]);
  let cut = cutAbout(a, b[0], max(abs(own[1]), abs(own[2])) + shrunkScalar(margin));
  return cut.exists && triangleMeets(own, mat3x3f(cut.centre, cut.centre, cut.centre), cut.axes, 8u, shrunkScalar(margin));
}

fn overlapObbTriangle(a: Obb, b: Triangle, margin: f32) -> bool {
  return triangleMeets(cornersAbout(b, a.centre), mat3x3f(), shrunkColumns(a.axes), 8u, shrunkScalar(margin));
}

// Whether a's bits come before b's, in an order of all triangles.
fn precedes(a: Triangle, b: Triangle) -> bool {
  var earlier = false;
#for k in 0..3
  let a$k = bitcast<vec3u>(a[$k]);
  let b$k = bitcast<vec3u>(b[$k]);
#for axis in x y z
  earlier = select(a$k.$axis < b$k.$axis, earlier, a$k.$axis == b$k.$axis);
#end
#end
  return earlier;
}

// The two are put in a fixed order, so that even rounding is the same either way round.
fn overlapTriangleTriangle(a: Triangle, b: Triangle, margin: f32) -> bool {
  var first = b;
  var second = a;
  if precedes(a, b) {
    first = a;
    second = b;
  }
  return triangleMeets(cornersAbout(first, first[0]), cornersAbout(second, first[0]), mat3x3f(), 3u, shrunkScalar(margin));
}
