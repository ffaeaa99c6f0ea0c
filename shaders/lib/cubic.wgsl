#include "round.wgsl"

// The first `count` of `roots` ascend; a repeated root is repeated.
struct Roots { roots: vec3f, count: u32 }

fn cubicAt(p: vec4f, x: f32) -> f32 { return ((p.x * x + p.y) * x + p.z) * x + p.w; }

// The sign of the polynomial, or 0 where rounding could account for its value.
fn cubicSignAt(p: vec4f, x: f32) -> f32 {
  let value = cubicAt(p, x);
  return select(sign(value), 0f, abs(value) <= 0x1p-22f * cubicAt(abs(p), abs(x)));
}

// Halves the range of floats, not of values, so 32 steps reach the last bit at any magnitude.
fn rootBetween(p: vec4f, start: f32, end: f32) -> f32 {
  var keys = orderKeys(vec3f(start, end, 0)).xy;
  let rising = cubicAt(p, end) > cubicAt(p, start);
  for (var step = 0; step < 32; step++) {
    let middle = (keys.x >> 1u) + (keys.y >> 1u) + (keys.x & keys.y & 1);
    let value = cubicAt(p, fromOrderKeys(vec3i(middle)).x);
    if value == 0 { return fromOrderKeys(vec3i(middle)).x; }
    keys = select(vec2i(middle, keys.y), vec2i(keys.x, middle), (value > 0) == rising);
  }
  return fromOrderKeys(keys.yyy).x;
}

fn quadraticRoots(coefficients: vec3f) -> Roots {
  let p = coefficients * unitScale(largestOf(abs(coefficients)));
  if abs(p.x) < 1e-37 {
    if abs(p.y) < 1e-37 { return Roots(); }
    return Roots(vec3f(-p.z / p.y, 0, 0), 1);
  }
  let discriminant = p.y * p.y - 4 * p.x * p.z;
  if abs(discriminant) <= 0x1p-21f * p.y * p.y { return Roots(vec3f(vec2f(-0.5 * p.y / p.x), 0), 2); }
  if discriminant < 0 { return Roots(); }
  let q = -0.5 * (p.y + select(1f, -1f, p.y < 0) * sqrt(discriminant));
  return Roots(vec3f(min(q / p.x, p.z / q), max(q / p.x, p.z / q), 0), 2);
}

// Real roots of a x³ + b x² + c x + d, by bisection between the turning points, since WGSL's acos and
// cos are too coarse for the closed form. `a` may be 0; a constant has no roots.
fn solveCubic(a: f32, b: f32, c: f32, d: f32) -> Roots {
  if a == 0 { return quadraticRoots(vec3f(b, c, d)); }
  // Substitutes x = 2^shift y, which makes the cubic monic with every root within 4 of zero.
  let parts = frexp(vec4f(a, b, c, d));
  let ratios = vec3f(parts.exp.yzw - parts.exp.x) / vec3f(1, 2, 3);
  let shift = i32(ceil(largestOf(select(ratios, vec3f(-126), vec3f(b, c, d) == vec3f(0)))));
  if shift > 124 { return quadraticRoots(vec3f(b, c, d)); }
  let exponents = clamp(parts.exp.yzw - parts.exp.x - vec3i(1, 2, 3) * shift, vec3i(-126), vec3i(2));
  let p = vec4f(1, ldexp(parts.fract.yzw / parts.fract.x, exponents));

  let turns = quadraticRoots(vec3f(3, 2 * p.y, p.z));
  let peak = cubicSignAt(p, turns.roots.x);
  let trough = cubicSignAt(p, turns.roots.y);
  let turning = turns.count == 2u;
  // Each root lies in one of three stretches; an empty stretch stands for a root at a turning point.
  var starts = vec3f(-8, turns.roots.xy);
  var ends = vec3f(turns.roots.xy, 8);
  var result = Roots(vec3f(0), 3);
  if !turning || peak < 0 || trough > 0 {
    starts = vec3f(-8);
    ends = vec3f(8);
    result.count = 1;
  } else if peak == 0 && trough == 0 {
    starts = vec3f(-p.y / 3);
    ends = starts;
  } else if peak == 0 {
    starts.x = ends.x;
    ends.y = ends.x;
  } else if trough == 0 {
    starts.y = starts.z;
    ends.z = starts.z;
  }
  for (var k = 0u; k < result.count; k++) { result.roots[k] = ldexp(rootBetween(p, starts[k], ends[k]), shift); }
  return result;
}
