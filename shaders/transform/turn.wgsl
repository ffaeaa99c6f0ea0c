// How a body moves between two matrices: its origin goes straight, it turns the short way about one axis, and its scale and
// shear change evenly. The turn is cut into steps, whose poses are enclosed and then grown by how far an arc leaves its chord.
// It uses no sine or cosine, which WGSL lets be off by a part in two thousand.
#include "../lib/affine.wgsl"
#include "../lib/bounds.wgsl"
#include "../lib/frame.wgsl"

// The tangent of half of the largest step, which is a sixteenth of a half turn.
const LARGEST_STEP = 0.1f;
// In radians: how far off the rotation of a matrix with square corners may be, and how far off one that is of any use.
const LEAST_DOUBT = 0x1p-15f;
const MOST_DOUBT = 0x1p-7f;
// Whatever the turn, a point stays within this share of its two distances from the origin, added, of its chord.
const ANY_TURN = 0.72f;

fn squaresOf(m: mat3x3f) -> vec3f { return vec3f(dot(m[0], m[0]), dot(m[1], m[1]), dot(m[2], m[2])); }
fn cofactorsOf(m: mat3x3f) -> mat3x3f { return settledColumns(mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))); }
fn withUnitNorm(m: mat3x3f) -> mat3x3f { return settledColumns(m * inverseSqrt(sumOf(squaresOf(m)))); }

// `doubt` is large for a matrix that leaves only a line. One that leaves only a plane is as good mirrored as not.
struct Linear { matrix: mat3x3f, doubt: f32, isMirrored: bool, isFlat: bool }

fn linearOf(given: mat3x3f) -> Linear {
  let m = settledColumns(given * unitScale(largestEntry(given)));
  let squares = squaresOf(m);
  let area = sumOf(squaresOf(cofactorsOf(m)));
  if area < 0x1p-80f { return Linear(m, 1, false, true); }
  let skew = max(dot(squares, squares.yzx) / area, 1);
  let thickness = signedVolume(m) * sqrt(sumOf(squares)) / area;
  return Linear(m, LEAST_DOUBT * sqrt(skew), thickness < 0, abs(thickness) < 0x1p-10f + skew * ROUNDING_SLACK);
}

// The orthogonal factor of the polar decomposition, by Newton's iteration (Higham, 1986).
fn orientationOf(matrix: mat3x3f, isMirrored: bool) -> mat3x3f {
  var m = withUnitNorm(matrix);
  for (var k = 0; k < 6; k++) { m = withUnitNorm(m + withUnitNorm(cofactorsOf(m)) * select(1f, -1f, isMirrored)); }
  return m * 1.7320508;
}

// With a w that is not negative. Each candidate is a multiple of it, and the longest is the most accurate.
fn quaternionOf(m: mat3x3f) -> vec4f {
  let sums = vec3f(m[1].z + m[2].y, m[2].x + m[0].z, m[0].y + m[1].x);
  let differences = vec3f(m[1].z - m[2].y, m[2].x - m[0].z, m[0].y - m[1].x);
  let diagonal = vec3f(m[0].x, m[1].y, m[2].z);
  let own = 1 + 2 * diagonal - sumOf(diagonal);
  var q = vec4f(differences, 1 + sumOf(diagonal));
  let most = max(largestOf(own), q.w);
  if own.x == most { q = vec4f(own.x, sums.z, sums.y, differences.x); }
  if own.y == most { q = vec4f(sums.z, own.y, sums.x, differences.y); }
  if own.z == most { q = vec4f(sums.y, sums.x, own.z, differences.z); }
  return q * (inverseSqrt(dot(q, q)) * select(1f, -1f, q.w < 0));
}

fn rotationOf(q: vec4f) -> mat3x3f {
  let crossing = mat3x3f(0, q.z, -q.y, -q.z, 0, q.x, q.y, -q.x, 0);
  return WORLD_AXES + (crossing * q.w + crossing * crossing) * (2 / dot(q, q));
}

// An upper bound on the length of m * p, where p is within `extent` of the origin on each axis.
fn reachUnder(m: mat3x3f, extent: vec3f) -> f32 {
  return sqrt(dot(extent, magnitudesOfColumns(transpose(m) * m) * extent) + 0x1p-80f) * 1.001;
}

// After j steps, the linear part is step^j * (start + change * j / steps) * unscale. On each of the world's axes, no point
// is ever farther than `stray` from the hull of those poses. That is Infinity if there is no bound.
struct Turn { steps: u32, step: mat3x3f, start: mat3x3f, change: mat3x3f, unscale: f32, stray: vec3f }

fn haveSameLinearPart(a: mat4x3f, b: mat4x3f) -> bool {
  return all((orderKeys(a[0]) == orderKeys(b[0])) & (orderKeys(a[1]) == orderKeys(b[1])) & (orderKeys(a[2]) == orderKeys(b[2])));
}

// `bounds` are those of the local volume.
fn turnBetween(first: mat4x3f, next: mat4x3f, bounds: Bounds) -> Turn {
  let largest = max(max(largestEntry(linearPart(first)), largestEntry(linearPart(next))), 0x1p-80f);
  let scale = unitScale(largest);
  let start = settledColumns(linearPart(first) * scale);
  let end = settledColumns(linearPart(next) * scale);
  // WGSL has no constant for Infinity, but takes one that is made of a variable's bits.
  var endless = vec3u(INFINITY_BITS);
  var turn = Turn(1, WORLD_AXES, start, mat3x3f(), inverseOfScale(scale), bitcast<vec3f>(endless));
  let farthest = fromOrderKeys(max(max(abs(bounds.lo), abs(bounds.hi)), vec3i(bitcast<i32>(TINY_LENGTH))));
  if !allFinite(farthest) { return turn; }
  let localScale = unitScale(largestOf(farthest));
  let exponent = 254 - exponentsOf(vec3f(scale)).x - exponentsOf(vec3f(localScale)).x;
  if exponent > 117 { return turn; }
  let extent = settled(farthest * localScale);
  let reaches = vec2f(reachUnder(start, extent), reachUnder(end, extent));
  var stray = vec3f(ANY_TURN * (reaches.x + reaches.y));

  let before = linearOf(linearPart(first));
  let after = linearOf(linearPart(next));
  let doubt = before.doubt + after.doubt;
  let keepsHandedness = before.isFlat | after.isFlat | (before.isMirrored == after.isMirrored);
  if keepsHandedness && doubt < MOST_DOUBT && largest < 0x1p125f {
    let isMirrored = select(before.isMirrored, after.isMirrored, before.isFlat);
    let whole = quaternionOf(orientationOf(after.matrix, isMirrored) * transpose(orientationOf(before.matrix, isMirrored)));
    // A half turn is as short either way.
    if whole.w > doubt {
      var q = whole;
      for (; dot(q.xyz, q.xyz) > LARGEST_STEP * LARGEST_STEP * q.w * q.w; turn.steps *= 2u) {
        q.w += sqrt(dot(q, q));
      }
      turn.step = rotationOf(q);
      turn.change = settledColumns(transpose(rotationOf(whole)) * end) - start;
      let tangents = 2 * q.xyz / q.w;
      let squares = tangents * tangents + 0x1p-80f;
      let angle = sqrt(sumOf(squares));
      let reach = max(reaches.x, reaches.y);
      let stretch = reachUnder(turn.change, extent);
      // A curve leaves its chord by at most an eighth of its acceleration, which here lies across the axis.
      let bend = sqrt(squares.yzx + squares.zxy) * ((angle * reach + 2 * stretch / f32(turn.steps)) / 8);
      stray = bend + doubt * ((angle * f32(turn.steps) + doubt) * reach + stretch);
    }
  }
  turn.stray = settled(settled(stray) * bitcast<f32>(u32(max(exponent, -100) + 127) << 23u)) + TINY_LENGTH;
  if turn.steps > 1u {
    // The origin is rounded on its way.
    let moves = abs(settled(shrunk(next[3]) - shrunk(first[3])));
    let place = select(vec3f(0), max(abs(first[3]), abs(next[3])), moves > vec3f(0));
    turn.stray += settled(place * 0x1p-23f) + moves * (0x1p-21f / SHRINK);
  }
  return turn;
}

// The matrix after `done` steps, by which time the body has turned by `turned`.
fn matrixWithin(turn: Turn, done: u32, turned: mat3x3f, origin: vec3f, nextOrigin: vec3f) -> mat4x3f {
  let share = f32(done) * inverseOfScale(f32(turn.steps));
  let linear = settledColumns(turned * (turn.start + turn.change * share)) * turn.unscale;
  let ends = mat2x3f(shrunk(origin), shrunk(nextOrigin));
  let place = clamp(ends[0] + settled(settled(ends[1] - ends[0]) * share), min(ends[0], ends[1]), max(ends[0], ends[1]));
  return mat4x3f(linear[0], linear[1], linear[2], settled(place) * (1 / SHRINK));
}
