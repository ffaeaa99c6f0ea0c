// Looks for the rotation that boxes a mesh's collected points most tightly. It scores its share of the
// seeds, then improves the best by random turns that grow on success and shrink on failure. A turn is
// scaled by the box's proportions, so a needle or a sheet converges as fast as a cube.
#include "../gpu/each-thread.wgsl"
#include "meshes.wgsl"
#include "state.wgsl"
#include "searches.wgsl"

@param round: u32;
@bind var<storage> points: array<vec3f>;

const SEEDS = 24u;
const TURNS = 200u;

var<private> firstPoint: u32;
var<private> endPoint: u32;

fn extentsOfPoints(axes: mat3x3f) -> vec3f {
  var lo = vec3f(LARGEST_FLOAT);
  var hi = -lo;
  for (var at = firstPoint; at < endPoint; at++) {
    let p = points[at] * axes;
    lo = min(lo, p);
    hi = max(hi, p);
  }
  return max(hi - lo, vec3f(THINNEST));
}

// Turns the axes about themselves by the Gibbs vector g: its direction, through 2 atan |g|.
fn turned(axes: mat3x3f, g: vec3f) -> mat3x3f {
  let k = 2 / (1 + dot(g, g));
  let u = vec3f(1, 0, 0) + k * vec3f(-g.y * g.y - g.z * g.z, g.x * g.y + g.z, g.x * g.z - g.y);
  let v = vec3f(0, 1, 0) + k * vec3f(g.x * g.y - g.z, -g.x * g.x - g.z * g.z, g.y * g.z + g.x);
  return frameFrom(normalize(axes * u), axes * v);
}

// Evenly spread points in the cube from -1 to 1: the R3 sequence of Roberts (2018), in fixed point.
fn spreadPoint(index: u32) -> vec3f {
  return vec3f(vec3i(index * vec3u(0xd1b54a33, 0xabc98389, 0x8cb92ba7))) * 0x1p-31f;
}

// Every box is within tan(22.5°) on each axis of some relabelling of any other.
const ALL_TURNS = 0.41421356;

fn seed(mesh: u32, search: u32, index: u32) -> mat3x3f {
  if index == 0u && params.round > 0u { return axesOf(searches[mesh * SEARCHES + search]); }
  if index == 1u && search == 0u { return fits[mesh].best.axes; }
  if index == 1u && search == 1u { return fits[mesh].candidate.axes; }
  var g = spreadPoint((params.round * SEEDS + index) * SEARCHES + search + 1u) * ALL_TURNS;
  // Three searches keep one axis of the candidate each, which is often right though the others are not.
  if search >= 2u && search < 5u { g = select(vec3f(0), g, vec3u(2, 3, 4) == vec3u(search)); }
  return turned(fits[mesh].candidate.axes, g);
}

fn main(thread: u32) {
  let mesh = thread / SEARCHES;
  if fits[mesh].done != 0u { return; }
  let search = thread % SEARCHES;
  firstPoint = meshes[mesh].firstPoint;
  endPoint = firstPoint + fits[mesh].pointCount;
  var best = WORLD_AXES;
  var extents = vec3f(1e3);
  var step = 0.1;
  var turn = vec3f(0);
  var failures = 0u;
  for (var trial = 0u; trial < SEEDS + TURNS && step > 1e-4; trial++) {
    var axes: mat3x3f;
    if trial < SEEDS {
      axes = seed(mesh, search, trial);
    } else {
      // A turn that worked is tried again, and one that failed is tried backward once.
      if failures % 2u == 1u { turn = -turn; }
      else if failures > 0u || trial == SEEDS { turn = spreadPoint(trial + 997u * (search + SEARCHES * params.round)); }
      axes = turned(best, turn * step * min(extents.yzx, extents.zxy) / max(extents.yzx, extents.zxy));
    }
    let found = extentsOfPoints(axes);
    let better = found.x * found.y * found.z < extents.x * extents.y * extents.z;
    if better {
      best = axes;
      extents = found;
    }
    if trial >= SEEDS {
      failures = select(failures + 1u, 0u, better);
      step = min(step * select(0.9, 1.5, better), 1);
    }
  }
  searches[thread] = Search(best[0], extents.x * extents.y * extents.z, best[1]);
}
