// A ray against the nodes and faces of a placed mesh. Faces are carried into the ray's own space, where it is the third
// axis. Nodes meet the line that the mesh's space has there, which exists even if the matrix flattens the mesh.
#include "../query/hits.wgsl"
#include "descent.wgsl"
#include "view.wgsl"

// A point p of the mesh is at `(p - anchor) * across + origin` in the ray's space, in the view's units, where the ray runs
// from `first` to `last`.
//
// The line starts at `start` from the anchor, in lengths times `local`. It is then `ahead` of `first`, and gains `rate` for each
// length along it. Rounding moves it by up to `padding.x`, and `padding.y` more for each length from the anchor; a length is at
// most `stretch` in the view's units. `turn` is the sign of a face's area in the ray's space, if the ray meets its front.
struct Sight {
  across: mat3x3f,
  origin: vec3f,
  first: f32,
  last: f32,
  start: vec3f,
  direction: vec3f,
  ahead: f32,
  rate: f32,
  padding: vec2f,
  stretch: f32,
  turn: f32,
}

// No part reaches this far in its view's units.
const PAST_THE_PART = 256f;

fn inViewUnits(view: PartView, steps: f32) -> f32 { return timesPowerOfTwo(steps, exponentsOf(vec3f(view.scale)).x - 127, PAST_THE_PART); }

fn sightOf(view: PartView, beam: Beam, mirror: f32) -> Sight {
  // A ray that does not move is like any other that ends where it starts.
  let stands = f32(all(beam.direction == vec3f(0)));
  let shear = beam.shear + WORLD_AXES * stands;
  let across = settledColumns(transpose(view.linear) * shear);
  let origin = settled(view.shift * shear);
  let first = inViewUnits(view, beam.slabs.first);

  let stretch = sumOf(view.lengths.xyz) * inverseOfScale(view.local) + TINY_LENGTH;
  let scale = unitScale(stretch);
  let rows = settledColumns(settledColumns(across * inverseOfScale(view.local)) * scale);
  let normal = settled(cross(rows[0], rows[1]));
  let area = sqrt(dot(normal, normal) + 1e-30);
  let along = normal / area;
  let rate = dot(along, rows[2]);
  // The least that the ray's space has across the ray for a length across the line. Where that is next to nothing, the
  // padding holds the whole mesh.
  let narrowest = max(area * inverseSqrt(dot(rows[0], rows[0]) + dot(rows[1], rows[1]) + 1e-6), ROUNDING_SLACK);
  let aside = clamp(origin.xy, vec2f(-64 * stretch), vec2f(64 * stretch)) * scale;
  let start = (cross(along, rows[1]) * aside.x + cross(rows[0], along) * aside.y) / max(area, 1e-9);
  let perLength = (4 * ROUNDING_SLACK) / narrowest;
  let padding = vec2f(perLength * (min(view.lengths.w * scale, 0x1p40f) + sumOf(abs(start))) + TINY_LENGTH, perLength);
  let ahead = origin.z + dot(start, rows[2]) * inverseOfScale(scale) - first;
  let turn = select(mirror, -mirror, signedVolume(shear) > 0);
  let pace = max(abs(rate), 0x1p-24f) * inverseOfScale(scale);
  return Sight(across, origin, first, inViewUnits(view, beam.slabs.last), start, select(-along, along, rate >= 0), ahead, pace, padding, stretch, turn);
}

// By how far past `first` the ray enters them. Floats that count as 0 if they are negative compare as integers.
fn keysAlongRay(view: PartView, sight: Sight, node: MeshNode) -> vec4i {
  let offset = settled(node.centre - view.anchor) * view.local;
  let size = node.size * view.local;
  let reach = sumOf(abs(offset) + 0.5 * size);
  let padding = sight.padding.x + sight.padding.y * reach;
  let early = padding * sight.stretch + abs(sight.ahead) * (2 * ROUNDING_SLACK);
  // The line is taken from where the ray starts, or from before the node if that is later.
  let farthest = sight.rate * (reach + padding + sumOf(abs(sight.start)));
  let skipped = clamp(-sight.ahead - early, -farthest, farthest);
  let corner = (offset - sight.start - sight.direction * (skipped / sight.rate)) * node.frame - 0.5 * size;
  let direction = sight.direction * node.frame;
  let falls = direction < vec3f(0);
  let inverse = 1 / (direction + select(vec3f(0x1p-24f), vec3f(-0x1p-24f), falls));
  let slope = size * inverse;
  let nearBase = corner * inverse - padding * abs(inverse);
  let farBase = corner * inverse + padding * abs(inverse);
  var enter = vec4i(0);
  var exit = vec4i(NO_KEY);
#for axis in 0..3
  enter = max(enter, bitcast<vec4i>(select(node.lo[$axis], node.hi[$axis], falls[$axis]) * slope[$axis] + nearBase[$axis]));
  exit = min(exit, bitcast<vec4i>(select(node.hi[$axis], node.lo[$axis], falls[$axis]) * slope[$axis] + farBase[$axis]));
#end
  return keysOf(bitcast<vec4f>(enter) * sight.rate + (sight.ahead - early + skipped), enter <= exit);
}

// Bits of the faces that a ray passes through.
const PASSES_BACKS = 1u;
const PASSES_FRONTS = 2u;

// The steps to a face, MISSED, or UNSURE if the ray grazes it or ends near it. The ray counts as a square as wide as rounding
// can move a corner, so it cannot slip between two faces.
fn quickStepsToFace(view: PartView, sight: Sight, face: Face, passes: u32) -> f32 {
  let offsets = fromAnchor(view, face.corners);
  let blur = 1.5 * blurWithin(view, reachOfCorners(offsets));
  let x = settled(sight.across[0] * offsets + sight.origin.x);
  let y = settled(sight.across[1] * offsets + sight.origin.y);
  let z = sight.across[2] * offsets + sight.origin.z;
  let dx = settled(x.yzx - x);
  let dy = settled(y.yzx - y);
  let areas = x * dy - y * dx;
  let slack = blur * (abs(dx) + abs(dy));
  let isBeside = all(x > vec3f(blur)) | all(x < vec3f(-blur)) | all(y > vec3f(blur)) | all(y < vec3f(-blur));
  let isOutside = isBeside | (any(areas > slack) & any(areas < -slack));

  // From two directions at right angles, the plane holds even the thinnest face.
  let edge = vec3f(dx.x, dy.x, z.y - z.x);
  let other = partAcross(vec3f(dx.y, dy.y, z.z - z.y), edge);
  let normal = cross(edge, other);
  let isSteep = normal.z * normal.z > 0x1p-10f * dot(edge, edge) * dot(other, other) + 1e-36;
  let tilt = normal.xy / select(1f, normal.z, isSteep);
  let depth = z.x + tilt.x * x.x + tilt.y * y.x;
  let doubt = blur * (1 + abs(tilt.x) + abs(tilt.y));
  let within = min(depth - sight.first, sight.last - depth);
  let isInside = all(areas > slack) | all(areas < -slack);
  let isPassed = (passes & select(PASSES_BACKS, PASSES_FRONTS, normal.z * sight.turn > 0)) != 0u;
  let steps = select(UNSURE, depth * inverseOfScale(view.scale), isSteep & isInside & (within > doubt));
  return select(steps, MISSED, isOutside | (isSteep & (within < -doubt)) | isPassed | !face.isValid);
}

fn stepsToGrazedFace(view: PartView, beam: Beam, face: Face) -> f32 {
  let offsets = settledColumns(seenCorners(view, face.corners) * inverseOfScale(view.scale));
  let blur = 0.5 * blurWithin(view, reachOfCorners(fromAnchor(view, face.corners))) * inverseOfScale(view.scale);
  let scale = unitScale(largestEntry(offsets) + blur + TINY_LENGTH);
  let corners = settledColumns(offsets * scale);
  let edges = edgesOf(corners);
  let shape = Polytope(corners, WORLD_AXES * (blur * scale), settledColumns(edges * unitScale(largestEntry(edges))));
  return stepsOfPassage(beam, clipToPolytope(Passage(-3, 3, -3), beam.direction, shape, 15), scale);
}
