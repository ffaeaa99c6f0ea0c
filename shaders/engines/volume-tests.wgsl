// Judges an instance or a batched object: against the frustum, by its size, and against the kernel's `pyramid`.
#include "../occlusion/may-show.wgsl"
#include "view.wgsl"

// The bits of 2^40. An instance with a larger number, or a NaN, is drawn untested.
const LARGEST_BITS = 0x53800000u;

// A box with rounded edges, in the mesh's space. `padding` is for displacement and rounding. It is in `axes` too, but not in
// `ownAxes`, which give the size.
struct Volume { testable: bool, centre: vec3f, axes: mat3x3f, ownAxes: mat3x3f, radius: f32, padding: f32 }

// `columns` are the bits of an affine matrix.
fn boxUnder(columns: array<vec3u, 4>, centre: vec3f, half: vec3f, padding: f32) -> Volume {
  var worst = max(magnitudesOf(centre), magnitudesOf(half));
#for k in 0..4
  worst = max(worst, magnitudeBits(columns[$k]));
#end
  let linear = mat3x3f(bitcast<vec3f>(columns[0]), bitcast<vec3f>(columns[1]), bitcast<vec3f>(columns[2]));
  let shift = bitcast<vec3f>(columns[3]);
  let rounding = sumOf(magnitudesOfColumns(linear) * (abs(centre) + half)) * ROUNDING_SLACK;
  let axes = scaledColumns(linear, half + padding);
  return Volume(all(worst < vec3u(LARGEST_BITS)), linear * centre + shift, axes, scaledColumns(linear, half), 0, padding + rounding);
}

// For four planes at once, whose x, y and z are the columns.
fn lengthsOf(m: mat3x4f) -> vec4f { return sqrt(m[0] * m[0] + m[1] * m[1] + m[2] * m[2]); }
fn reachOf(arms: mat3x4f) -> vec4f { return abs(arms[0]) + abs(arms[1]) + abs(arms[2]); }

// A point's heights above the four sides, and above the two ends (twice over), from its clip coordinates.
const SIDES = mat4x4f(vec4f(1, -1, 0, 0), vec4f(0, 0, 1, -1), vec4f(0), vec4f(1));
const ENDS = mat4x4f(vec4f(0), vec4f(0), vec4f(1, -1, 1, -1), vec4f(0, 1, 0, 1));

// Four planes by columns, with what an error of `magnitudes` times a point's reach, and of `leeway`, does to each.
struct Planes { normals: mat3x4f, offsets: vec4f, lengths: vec4f, magnitudes: mat3x4f, leeway: vec4f }

// From the mesh's space to clip space. A vertex may lie `magnitudes` times its reach from there, and `leeway` more.
struct Projection { toClip: mat4x4f, magnitudes: mat3x4f, leeway: vec4f }

fn projectionOf(toWorldByRows: mat3x4f, worldPadding: f32, view: View) -> Projection {
  let toWorld = transpose(toWorldByRows);
  let linear = mat3x3f(toWorld[0], toWorld[1], toWorld[2]);
  let fromWorld = mat3x4f(view.toClip[0], view.toClip[1], view.toClip[2]);
  let turned = fromWorld * linear;
  return Projection(
    mat4x4f(turned[0], turned[1], turned[2], view.toClip * vec4f(toWorld[3], 1)),
    mat3x4f(abs(fromWorld[0]), abs(fromWorld[1]), abs(fromWorld[2])) * magnitudesOfColumns(linear) * ROUNDING_SLACK,
    view.leeway + view.gains * worldPadding,
  );
}

fn planesOf(projection: Projection, mix: mat4x4f) -> Planes {
  let m = projection.toClip;
  let normals = mix * mat3x4f(m[0], m[1], m[2]);
  let weights = mat4x4f(abs(mix[0]), abs(mix[1]), abs(mix[2]), abs(mix[3]));
  return Planes(normals, mix * m[3], lengthsOf(normals), weights * projection.magnitudes, weights * projection.leeway + TINY_LENGTH);
}

fn isBehind(planes: Planes, volume: Volume) -> bool {
  let round = volume.radius + volume.padding;
  let reach = abs(volume.centre) + halfSpan(volume.axes) + round;
  let highest = planes.normals * volume.centre + planes.offsets + reachOf(planes.normals * volume.axes) + planes.lengths * round;
  return any(highest + planes.magnitudes * reach + planes.leeway < vec4f(0));
}

// A mesh's levels of detail work this out alike, so that exactly one of them takes each instance.
fn hasSizeWithin(least: f32, limit: f32, toWorld: mat3x4f, view: View, volume: Volume) -> bool {
  if !volume.testable { return limit == LARGEST_FLOAT; }
  let turn = transpose(mat3x3f(toWorld[0].xyz, toWorld[1].xyz, toWorld[2].xyz));
  let arms = turn * volume.ownAxes;
  let stretch = sqrt(max(dot(turn[0], turn[0]), max(dot(turn[1], turn[1]), dot(turn[2], turn[2]))));
  let radius = length(vec3f(length(arms[0]), length(arms[1]), length(arms[2]))) + volume.radius * stretch;
  let distance = mix(1f, length(vec4f(volume.centre, 1) * toWorld - view.eye), view.perspective);
  let size = min(radius * view.sizeScale / max(distance, 1e-20), 1e30);
  return size >= least && size < limit;
}

fn isHidden(projection: Projection, volume: Volume) -> bool {
  let m = projection.toClip;
  let hull = Hull(shrunk(volume.centre), shrunkColumns(volume.axes), volume.radius * SHRINK, 0);
  let rounding = projection.magnitudes * (abs(volume.centre) + halfSpan(volume.axes) + volume.radius);
  let leeway = projection.leeway + rounding + lengthsOf(mat3x4f(m[0], m[1], m[2])) * volume.padding;
  return !mayShow(footprintOf(hull, m, leeway), true);
}
