// A shared tree has each branch a second time, as a fork: both children in three quads, in the form that is quickest for
// a ray. Each is a link, a shrunk centre, and half-sizes rounded up to 16 bits.
#include "../lib/bounds.wgsl"
#export FORK_QUADS

const FORK_QUADS = 3u;
// No coordinate counts for more than this, shrunk, so that a ray's arithmetic cannot overflow.
const FORK_EXTENT = 0x1p48f;

struct Block { centre: vec3f, half: vec3f }

fn withinForkExtent(keys: vec3i) -> vec3f {
  let magnitude = min(abs(keys), vec3i(bitcast<i32>(FORK_EXTENT / SHRINK)));
  return bitcast<vec3f>(magnitude | (keys & vec3i(bitcast<i32>(SIGN_BIT))));
}

// The half-sizes allow for the rounding of a ray's test, and are negative for NOWHERE. In a turned frame the ray's
// direction is rounded too, which matters more the farther a block is.
fn blockAround(bounds: Bounds, turned: bool) -> Block {
  let lo = shrunk(withinForkExtent(bounds.lo));
  let hi = shrunk(withinForkExtent(bounds.hi));
  let centre = settled(0.5 * (lo + hi));
  let half = max(hi - centre, centre - lo) * (1 + 2 * ROUNDING_SLACK);
  return Block(centre, half + select(0f, sumOf(abs(centre) + abs(half)) * (2 * ROUNDING_SLACK), turned));
}

fn packHalves(left: vec3f, right: vec3f) -> vec3u {
  let high = vec3u(0xffff0000);
  return ((bitcast<vec3u>(left) + 0xffffu) & high) | ((bitcast<vec3u>(right) + 0xffffu) >> vec3u(16));
}

// The other half's bits only add a little.
fn leftHalf(halves: vec3u) -> vec3f { return bitcast<vec3f>(halves); }
fn rightHalf(halves: vec3u) -> vec3f { return bitcast<vec3f>(halves << vec3u(16)); }
