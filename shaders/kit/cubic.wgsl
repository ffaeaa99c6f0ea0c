// Real roots of polynomials up to cubics. Roots of very different sizes are split apart by the
// coefficients' exponents first, since no one scale would keep them all within float32.
#include "../lib/round.wgsl"

// The first `count` of `roots` ascend; a repeated root is repeated.
struct Roots { roots: vec3f, count: u32 }

// fraction * 2^exponent, for products and quotients that float32 could not hold.
struct WideFloat { fraction: f32, exponent: i32 }

// A root this many powers of two larger than the others leaves no trace in their digits.
const ROOT_GAP = 28;

fn wideFloat(x: f32) -> WideFloat {
  let bits = bitcast<u32>(x);
  let exponent = i32((bits >> 23u) & 0xffu);
  if exponent == 0 { return WideFloat(0, -10000); }
  return WideFloat(bitcast<f32>((bits & 0x807fffffu) | bitcast<u32>(1f)), exponent - 127);
}

// n / d / 2^shift, for a result under 2^100.
fn wideQuotient(n: WideFloat, d: WideFloat, shift: i32) -> f32 {
  return ldexp(n.fraction / d.fraction, max(n.exponent - d.exponent - shift, -125));
}

// Adds the root value * 2^shift in its place, unless float32 cannot hold it.
fn withRoot(known: Roots, value: f32, shift: i32) -> Roots {
  let wide = wideFloat(value);
  let exponent = wide.exponent + shift;
  if exponent > 127 { return known; }
  let root = select(ldexp(wide.fraction, max(exponent, -126)), 0f, exponent < -126);
  var result = Roots(known.roots, known.count + 1u);
  var place = known.count;
  for (; place > 0u && result.roots[place - 1u] > root; place--) { result.roots[place] = result.roots[place - 1u]; }
  result.roots[place] = root;
  return result;
}

// Adds the root of a x + b.
fn withLinearRoot(known: Roots, a: WideFloat, b: WideFloat) -> Roots {
  if a.fraction == 0 { return known; }
  return withRoot(known, -b.fraction / a.fraction, b.exponent - a.exponent);
}

fn quadraticRoots(a: WideFloat, b: WideFloat, c: WideFloat) -> Roots {
  if a.fraction == 0 { return withLinearRoot(Roots(), b, c); }
  if c.fraction == 0 { return withLinearRoot(Roots(vec3f(0), 1), a, b); }
  if 2 * b.exponent - a.exponent - c.exponent > ROOT_GAP { return withLinearRoot(withLinearRoot(Roots(), a, b), b, c); }
  // With x = 2^shift y this is y² + 2 half y + q, and q is near 1.
  let shift = (c.exponent - a.exponent) / 2;
  let half = wideQuotient(b, a, shift + 1);
  let q = wideQuotient(c, a, 2 * shift);
  let discriminant = half * half - q;
  if abs(discriminant) <= ROUNDING_SLACK * half * half { return withRoot(withRoot(Roots(), -half, shift), -half, shift); }
  if discriminant < 0 { return Roots(); }
  let larger = -half - select(1f, -1f, half < 0) * sqrt(discriminant);
  return withRoot(withRoot(Roots(), larger, shift), q / larger, shift);
}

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

// The roots, times 2^shift, of a monic cubic that has them all within 8 of zero. It bisects between the
// turning points, since WGSL's acos and cos are too coarse for the closed form.
fn monicRoots(p: vec4f, shift: i32) -> Roots {
  let turns = quadraticRoots(wideFloat(3), wideFloat(2 * p.y), wideFloat(p.z));
  let peak = cubicSignAt(p, turns.roots.x);
  let trough = cubicSignAt(p, turns.roots.y);
  // Each root lies in one of three stretches; an empty stretch stands for a root at a turning point.
  var starts = vec3f(-8, turns.roots.xy);
  var ends = vec3f(turns.roots.xy, 8);
  var count = 3u;
  if turns.count < 2u || peak < 0 || trough > 0 {
    starts = vec3f(-8);
    ends = vec3f(8);
    count = 1;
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
  var result = Roots();
  for (var k = 0u; k < count; k++) { result = withRoot(result, rootBetween(p, starts[k], ends[k]), shift); }
  return result;
}

// Whether a x³ + b x² + c x + d has one root far larger than the other two.
fn hasLoneLargeRoot(a: WideFloat, b: WideFloat, c: WideFloat, d: WideFloat) -> bool {
  let large = b.exponent - a.exponent - ROOT_GAP;
  return b.fraction != 0 && large > c.exponent - b.exponent && 2 * large > d.exponent - b.exponent;
}

fn wideCubicRoots(a: WideFloat, b: WideFloat, c: WideFloat, d: WideFloat) -> Roots {
  if a.fraction == 0 { return quadraticRoots(b, c, d); }
  if d.fraction == 0 { return withRoot(quadraticRoots(a, b, c), 0, 0); }
  if hasLoneLargeRoot(a, b, c, d) { return withLinearRoot(quadraticRoots(b, c, d), a, b); }
  // Reversing the coefficients inverts the roots.
  if hasLoneLargeRoot(d, c, b, a) { return withLinearRoot(quadraticRoots(a, b, c), c, d); }
  let sizes = vec3f(vec3i(b.exponent, c.exponent, d.exponent) - a.exponent) / vec3f(1, 2, 3);
  let shift = i32(ceil(largestOf(sizes)));
  return monicRoots(vec4f(1, wideQuotient(b, a, shift), wideQuotient(c, a, 2 * shift), wideQuotient(d, a, 3 * shift)), shift);
}

// Real roots of a x³ + b x² + c x + d. `a` may be 0; a constant has no roots.
fn solveCubic(a: f32, b: f32, c: f32, d: f32) -> Roots {
  return wideCubicRoots(wideFloat(a), wideFloat(b), wideFloat(c), wideFloat(d));
}
