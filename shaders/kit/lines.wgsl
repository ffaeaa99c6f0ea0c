// Lines, segments, planes and corners. A line is origin + s * direction; a plane is dot(xyz, p) + w = 0.
// No answer depends on the unit of length, and none is NaN.
#include "../kinds/obb.wgsl"

// What a Meeting's `kind` can be.
const MEET_NONE = 0u;
const MEET_POINT = 1u;
const MEET_OVERLAP = 2u;
const MEET_PARALLEL = 3u;
const MEET_COINCIDENT = 4u;
const MEET_SKEW = 5u;

// s and t are the parameters on the first and second line. For an overlap they are its ends on the first.
struct Meeting { kind: u32, s: f32, t: f32, distance: f32 }
struct ClosestPoint { point: vec3f, t: f32, distance: f32 }
struct PlanesMeeting { point: vec3f, found: bool }

// Sines and relative distances up to this are put down to rounding.
const LINE_TOLERANCE = ROUNDING_SLACK;

fn lengthAtAnyScale(v: vec3f) -> f32 { return directionAndLength(v).w; }

// point = a + t (b - a); t is 0 if a = b.
fn closestPointOnLine(p: vec3f, a: vec3f, b: vec3f) -> ClosestPoint {
  let line = directionAndLength(b - a);
  let offset = settled(p - a);
  if line.w == 0 { return ClosestPoint(a, 0, lengthAtAnyScale(offset)); }
  let along = dot(offset, line.xyz);
  return ClosestPoint(a + line.xyz * along, along / line.w, lengthAtAnyScale(offset - line.xyz * along));
}

// A line with a zero direction is a point: coincident if it lies on the other, else parallel.
fn intersectLines3(o1: vec3f, d1: vec3f, o2: vec3f, d2: vec3f) -> Meeting {
  let u = directionAndLength(d1);
  let v = directionAndLength(d2);
  let offset = settled(o2 - o1);
  let noise = LINE_TOLERANCE * (largestOf(abs(o1)) + largestOf(abs(o2)));
  let normal = normalTo(u.xyz, v.xyz);
  let sineSquared = dot(normal, normal);
  if sineSquared <= LINE_TOLERANCE * LINE_TOLERANCE {
    let along = select(u.xyz, v.xyz, u.w == 0);
    let apart = lengthAtAnyScale(offset - along * dot(offset, along));
    return Meeting(select(MEET_PARALLEL, MEET_COINCIDENT, apart <= noise), 0, 0, apart);
  }
  let reach = vec2f(dot(cross(offset, v.xyz), normal), dot(cross(offset, u.xyz), normal)) / sineSquared;
  let apart = abs(dot(offset, normal)) * inverseSqrt(sineSquared);
  let touch = apart <= noise + LINE_TOLERANCE * (abs(reach.x) + abs(reach.y));
  return Meeting(select(MEET_SKEW, MEET_POINT, touch), reach.x / u.w, reach.y / v.w, select(apart, 0f, touch));
}

fn intersectLines2(o1: vec2f, d1: vec2f, o2: vec2f, d2: vec2f) -> Meeting {
  return intersectLines3(vec3f(o1, 0), vec3f(d1, 0), vec3f(o2, 0), vec3f(d2, 0));
}

// The 2D cross product, or 0 where rounding could account for it.
fn turnBetween(a: vec2f, b: vec2f) -> f32 {
  let terms = a * b.yx;
  return select(terms.x - terms.y, 0f, abs(terms.x - terms.y) <= 0x1p-21f * (abs(terms.x) + abs(terms.y)));
}

fn scaledStep(start: vec2f, end: vec2f, scale: f32) -> vec2f { return settled(vec3f((end - start) * scale, 0)).xy; }
fn oneSide(a: f32, b: f32) -> bool { return sign(a) * sign(b) > 0; }

// Rejects on signs alone, and divides only once the segments are known to meet (Antonio, 1992).
fn intersectSegments2(p1: vec2f, p2: vec2f, q1: vec2f, q2: vec2f) -> Meeting {
  if any(max(p1, p2) < min(q1, q2)) || any(max(q1, q2) < min(p1, p2)) { return Meeting(); }
  let span = max(abs(p2 - p1), abs(q2 - q1));
  let scale = unitScale(max(span.x, span.y));
  let p = scaledStep(p1, p2, scale);
  let q = scaledStep(q1, q2, scale);
  let start = scaledStep(p1, q1, scale);
  let end = scaledStep(p1, q2, scale);
  let qSides = vec2f(turnBetween(p, start), turnBetween(p, end));
  let pSides = vec2f(turnBetween(q, -start), turnBetween(q, scaledStep(q1, p2, scale)));
  if oneSide(qSides.x, qSides.y) || oneSide(pSides.x, pSides.y) { return Meeting(); }
  if qSides.x != qSides.y && pSides.x != pSides.y {
    return Meeting(MEET_POINT, pSides.x / (pSides.x - pSides.y), qSides.x / (qSides.x - qSides.y), 0);
  }
  // On one line, and their bounds overlap.
  let ends = saturate(vec2f(dot(start, p), dot(end, p)) / max(dot(p, p), 1e-36));
  let first = min(ends.x, ends.y);
  if ends.x != ends.y { return Meeting(MEET_OVERLAP, first, max(ends.x, ends.y), 0); }
  return Meeting(MEET_POINT, first, saturate(dot(p * first - start, q) / max(dot(q, q), 1e-36)), 0);
}

fn unitPlane(plane: vec4f) -> vec4f {
  let normal = directionAndLength(plane.xyz);
  return select(vec4f(normal.xyz, plane.w / max(normal.w, 0x1p-120f)), vec4f(0), normal.w == 0);
}

// `found` is false if the planes have no single common point.
fn intersectPlanes(first: vec4f, second: vec4f, third: vec4f) -> PlanesMeeting {
  let a = unitPlane(first);
  let b = unitPlane(second);
  let c = unitPlane(third);
  let crosses = mat3x3f(cross(b.xyz, c.xyz), cross(c.xyz, a.xyz), cross(a.xyz, b.xyz));
  let volume = dot(a.xyz, crosses[0]);
  if abs(volume) <= LINE_TOLERANCE { return PlanesMeeting(); }
  return PlanesMeeting((crosses * vec3f(a.w, b.w, c.w)) / -volume, true);
}

// Corner 0 to 7: bit k of the index picks the sign of half-axis k.
fn obbCorner(box: Obb, index: u32) -> vec3f {
  let positive = (vec3u(index) & vec3u(1, 2, 4)) != vec3u(0);
  return box.centre + box.axes * select(vec3f(-1), vec3f(1), positive);
}

// Corner 0 to 7 of the planes left, right, bottom, top, near and far. Bits 0, 1 and 2 of the index pick
// right, top and far.
fn frustumCorner(planes: array<vec4f, 6>, index: u32) -> PlanesMeeting {
  return intersectPlanes(
    select(planes[0], planes[1], (index & 1u) != 0u),
    select(planes[2], planes[3], (index & 2u) != 0u),
    select(planes[4], planes[5], (index & 4u) != 0u),
  );
}
