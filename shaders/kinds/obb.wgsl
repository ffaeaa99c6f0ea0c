#include "common.wgsl"

alias PackedObb = array<u32, 12>;
// The columns of `axes` are the half-axis vectors.
struct Obb { centre: vec3f, axes: mat3x3f }

fn loadObb(w: PackedObb) -> Obb {
  return Obb(
    floatsOf(w[0], w[1], w[2]),
    mat3x3f(floatsOf(w[3], w[4], w[5]), floatsOf(w[6], w[7], w[8]), floatsOf(w[9], w[10], w[11])),
  );
}

fn stateObb(w: PackedObb) -> u32 {
  let box = loadObb(w);
  return finiteState(max(magnitudesOf(box.centre), worstOfColumns(box.axes)), w[0]);
}

fn isSolidObb(w: PackedObb) -> bool { return stateObb(w) == VOLUME_SOLID; }

fn storeObb(box: Obb) -> PackedObb {
  let c = bitcast<vec3u>(box.centre);
  let u = bitcast<vec3u>(box.axes[0]);
  let v = bitcast<vec3u>(box.axes[1]);
  let w = bitcast<vec3u>(box.axes[2]);
  return PackedObb(c.x, c.y, c.z, u.x, u.y, u.z, v.x, v.y, v.z, w.x, w.y, w.z);
}

fn emptyObb() -> PackedObb { return PackedObb(INFINITY_BITS, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0); }

fn boundsOfObb(box: Obb) -> Bounds { return boundsAbout(shrunk(box.centre), halfSpan(shrunkColumns(box.axes))); }
fn hullOfObb(box: Obb) -> Hull { return Hull(shrunk(box.centre), shrunkColumns(box.axes), 0, 0); }

// Below this volume of the unit directions, padding along them would be out of all proportion.
const NEARLY_SINGULAR = 0x1p-9f;

// The half-axes grow until the box holds its exact image, wherever rounding has moved that. They are
// worked on at a sixteenth of their length.
fn transformObb(box: Obb, m: mat4x3f) -> Obb {
  let centre = roundedImage(box.centre, m);
  let linear = linearPart(m);
  let longest = max(abs(box.axes[0]), max(abs(box.axes[1]), abs(box.axes[2])));
  let overflows = largestOf(dwarfedColumns(linear) * dwarfed(longest)) >= DWARFED_LIMIT;
  var axes = shrunkColumns(settledColumns(linear * box.axes));
  let rounding = errorColumns(linear) * halfSpan(settledColumns(errorColumns(box.axes) * (0.5 * ROUNDING_SLACK)));
  var error = (centre.error + rounding) * SHRINK;
  var units = mat3x3f(
    directionAndLength(axes[0]).xyz,
    directionAndLength(axes[1]).xyz,
    directionAndLength(axes[2]).xyz,
  );
  // Padding along sheared axes grows as one over `squareness`. Far from the origin, that could be more than the box itself.
  let squareness = abs(signedVolume(units));
  let size = sumOf(halfSpan(axes));
  if squareness < NEARLY_SINGULAR || (squareness < 0.25 && sumOf(error) > squareness * size * 0.125) {
    error += size * (2 * ROUNDING_SLACK);
    units = frameAlong(axes);
    axes = scaledColumns(units, extentsIn(units, axes));
  }
  // The error box in the coordinates of the unit directions, by Cramer's rule.
  let normals = mat3x3f(cross(units[1], units[2]), cross(units[2], units[0]), cross(units[0], units[1]));
  let gain = 1.01 / abs(dot(units[0], normals[0]));
  let padding = ((error + largestOf(error) * (2 * ROUNDING_SLACK * gain)) * magnitudesOfColumns(normals)) * gain;
  let padded = settledColumns(axes + scaledColumns(units, padding));
  let tooLong = largestEntry(padded) >= LARGEST_FLOAT * SHRINK;
  return Obb(spoiltIf(centre.overflows | overflows | tooLong, centre.position), padded * 16);
}

// A box in an orthonormal frame around two, the first at the origin and the second at `offset`: its middle, and its half-extents.
fn spanOfBoth(frame: mat3x3f, first: mat3x3f, second: mat3x3f, offset: vec3f) -> mat2x3f {
  let lo = min(-extentsIn(frame, first), offset * frame - extentsIn(frame, second));
  let hi = max(extentsIn(frame, first), offset * frame + extentsIn(frame, second));
  return mat2x3f(0.5 * (hi + lo), 0.5 * (hi - lo));
}

// The box lies along the first one's axes or along the way to the second, whichever gives the smaller surface.
fn encloseObb(a: Obb, b: Obb) -> Obb {
  let offset = settled(shrunk(b.centre) - shrunk(a.centre));
  let scale = unitScale(max(largestOf(abs(offset)), SHRINK * max(largestEntry(a.axes), largestEntry(b.axes))));
  let first = settledColumns(shrunkColumns(a.axes) * scale);
  let second = settledColumns(shrunkColumns(b.axes) * scale);
  let way = settled(offset * scale);
  var guide = first;
  var best = WORLD_AXES;
  var span = mat2x3f();
  var leastSurface = LARGEST_FLOAT;
  for (var candidate = 0; candidate < 2; candidate++) {
    let frame = frameAlong(guide);
    let tried = spanOfBoth(frame, first, second, way);
    if dot(tried[1], tried[1].yzx) < leastSurface {
      best = frame;
      span = tried;
      leastSurface = dot(tried[1], tried[1].yzx);
    }
    guide = mat3x3f(0.5 * way, longerOf(first[0], longerOf(first[1], first[2])), vec3f(0));
  }
  let unscale = inverseOfScale(scale);
  let centre = settled(shrunk(a.centre) + settled(best * span[0]) * unscale);
  // The frame is orthonormal only to within rounding, and the centre is rounded where it lies.
  let slack = sumOf(span[1]) * (8 * ROUNDING_SLACK) * unscale + sumOf(abs(centre) * 0x1p-22f) + TINY_LENGTH;
  let half = settled(settled(span[1] * 0.25) * unscale + 0.25 * slack);
  let overflows = max(largestOf(half), 0.25 * largestOf(abs(centre))) >= 0.25 * LARGEST_FLOAT * SHRINK;
  return Obb(spoiltIf(overflows, centre / SHRINK), scaledColumns(best, half * (4 / SHRINK)));
}

// The box has square corners, and no half-axis that is too short to point.
fn growObb(box: Obb, by: vec3f) -> Obb {
  let axes = shrunkColumns(box.axes);
  let frame = mat3x3f(directionAndLength(axes[0]).xyz, directionAndLength(axes[1]).xyz, directionAndLength(axes[2]).xyz);
  let more = shrunk(clampToFinite(by));
  let slack = sumOf((halfSpan(axes) + more) * (4 * ROUNDING_SLACK));
  let grown = settledColumns(axes + scaledColumns(frame, more * magnitudesOfColumns(frame) + slack));
  return Obb(spoiltIf(!allFinite(by) | (largestEntry(grown) >= LARGEST_FLOAT * SHRINK), box.centre), grown * (1 / SHRINK));
}

// `weight` bounds the length of plane.xyz and of whatever was summed to make it. With `isTriangle`, here and below, the
// box stands for a triangle's first corner and its three edges.
fn polytopeBehind(box: Obb, isTriangle: bool, plane: vec4f, weight: f32) -> bool {
  let centre = shrunk(box.centre);
  let axes = shrunkColumns(box.axes);
  let slack = sumOf(abs(centre) + halfSpan(axes)) * ROUNDING_SLACK * weight + TINY_LENGTH;
  let rises = plane.xyz * axes;
  let reach = select(sumOf(abs(rises)), largestOf(rises * vec3f(1, 0, -1)), isTriangle);
  return dot(plane.xyz, centre) + plane.w * SHRINK + reach < -slack;
}

fn behindObb(box: Obb, plane: vec4f) -> bool { return polytopeBehind(box, false, plane, 1); }
fn liesOffEdgesObb(box: Obb, view: u32) -> bool { return polytopeLiesOffEdges(box, false, view); }

// The separating axes that are left after the frustum's faces: edge against edge, and the box's faces.
fn polytopeLiesOffEdges(box: Obb, isTriangle: bool, view: u32) -> bool {
  let magnitude = sumOf(abs(shrunk(box.centre)) + halfSpan(shrunkColumns(box.axes)));
  if magnitude > 1e30 || frusta[view].edgeCount == 0u { return false; }
  var axes = mat3x3f(
    directionAndLength(box.axes[0]).xyz,
    directionAndLength(box.axes[1]).xyz,
    directionAndLength(box.axes[2]).xyz,
  );
  for (var k = 0; k < 3; k++) {
    let normal = 0.5 * directionAndLength(normalTo(axes[0], axes[1])).xyz;
    var lowest = LARGEST_FLOAT;
    var highest = -LARGEST_FLOAT;
    for (var e = 0u; e < frusta[view].edgeCount; e++) {
      let edge = frusta[view].edges[e];
      let first = frusta[view].planes[edge.planes.x];
      let second = frusta[view].planes[edge.planes.y];
      let weights = mixParallelTo(first, second, axes[0]);
      if polytopeBehind(box, isTriangle, first * weights.x + second * weights.y, weights.x + weights.y) { return true; }

      let t = vec2f(edge.start, edge.end);
      let heights = dot(normal, edge.origin) + dot(normal, edge.direction) * t;
      let slack = (sumOf(abs(edge.origin)) + abs(t)) * (0.5 * ROUNDING_SLACK);
      lowest = min(lowest, min(heights.x - slack.x, heights.y - slack.y));
      highest = max(highest, max(heights.x + slack.x, heights.y + slack.y));
    }
    if polytopeBehind(box, isTriangle, vec4f(normal, -lowest), 0.5) { return true; }
    if polytopeBehind(box, isTriangle, vec4f(-normal, highest), 0.5) { return true; }
    axes = cycled(axes);
  }
  return false;
}
