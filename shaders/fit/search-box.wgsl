// Looks for the rotation that boxes a mesh's collected points most tightly. It scores its share of the
// seeds, then improves the best by random turns that grow on success and shrink on failure. A turn is
// scaled by the box's proportions, so a needle or a sheet converges as fast as a cube.
#include "../gpu/each-thread.wgsl"
#include "extremes.wgsl"
#include "meshes.wgsl"
#include "state.wgsl"
#include "searches.wgsl"

@param round: u32;
@bind var<storage> points: array<vec3f>;

// Each batch tries four rotations in one pass over the points.
const SEED_BATCHES = 6u;
const TURN_BATCHES = 50u;
const FINEST_STEP = 1.5e-3;

var<private> firstPoint: u32;
var<private> endPoint: u32;
var<private> best: mat3x3f = WORLD_AXES;
var<private> extents: vec3f = vec3f(1e3);

fn volumeOf(size: vec3f) -> f32 { return size.x * size.y * size.z; }

// Returns which of the four became the best, or 4 if none did.
fn tryBatch(axes0: mat3x3f, axes1: mat3x3f, axes2: mat3x3f, axes3: mat3x3f) -> u32 {
#repeat k 4
  var lo$k = vec3f(LARGEST_FLOAT);
  var hi$k = vec3f(-LARGEST_FLOAT);
#end
  for (var at = firstPoint; at < endPoint; at += 2u) {
    let p = points[at];
    let q = points[min(at + 1u, endPoint - 1u)];
#repeat k 4
    let p$k = p * axes$k;
    let q$k = q * axes$k;
    lo$k = lesser3(lo$k, lesser3(p$k, q$k));
    hi$k = greater3(hi$k, greater3(p$k, q$k));
#end
  }
  var winner = 4u;
#repeat k 4
  let found$k = greater3(hi$k - lo$k, vec3f(THINNEST));
  if volumeOf(found$k) < volumeOf(extents) {
    winner = $k;
    best = axes$k;
    extents = found$k;
  }
#end
  return winner;
}

// Turns the axes about themselves by the Gibbs vector g: its direction, through 2 atan |g|.
fn turned(axes: mat3x3f, g: vec3f) -> mat3x3f {
  let k = 2 / (1 + dot(g, g));
  let u = vec3f(1, 0, 0) + k * vec3f(-g.y * g.y - g.z * g.z, g.x * g.y + g.z, g.x * g.z - g.y);
  let v = vec3f(0, 1, 0) + k * vec3f(g.x * g.y - g.z, -g.x * g.x - g.z * g.z, g.y * g.z + g.x);
  return frameFrom(unitVector(axes * u), axes * v);
}

// Evenly spread points in the cube from -1 to 1: the R3 sequence of Roberts (2018), in fixed point.
fn spreadPoint(index: u32) -> vec3f {
  return vec3f(vec3i(index * vec3u(0xd1b54a33, 0xabc98389, 0x8cb92ba7))) * 0x1p-31f;
}

// Every box is within tan(22.5°) on each axis of some relabelling of any other.
const ALL_TURNS = 0.41421356;

fn seed(base: mat3x3f, search: u32, index: u32) -> mat3x3f {
  let g = spreadPoint((params.round * 4u * SEED_BATCHES + index) * SEARCHES + search + 1u) * ALL_TURNS;
  // Three searches keep one axis of the candidate each, which is often right though the others are not.
  return turned(base, select(g, select(vec3f(0), g, vec3u(2, 3, 4) == vec3u(search)), search >= 2u && search < 5u));
}

fn trySeeds(mesh: u32, search: u32) {
  let base = fits[mesh].candidate.axes;
  var known = base;
  if search == 0u { known = fits[mesh].best.axes; }
  if search > 1u && params.round > 0u { known = axesOf(searches[mesh * SEARCHES + search]); }
  var first = known;
  if search > 1u && params.round == 0u { first = seed(base, search, 0); }
  for (var index = 0u; index < 4u * SEED_BATCHES; index += 4u) {
    tryBatch(first, seed(base, search, index + 1u), seed(base, search, index + 2u), seed(base, search, index + 3u));
    first = seed(base, search, index + 4u);
  }
}

fn refine(stream: u32) {
  var step = 0.1;
  var kept = spreadPoint(stream);
  for (var batch = 1u; batch <= TURN_BATCHES && step > FINEST_STEP; batch++) {
    let reach = step * lesser3(extents.yzx, extents.zxy) / greater3(extents.yzx, extents.zxy);
    let a = kept * reach;
    let fresh = spreadPoint(stream + 2u * batch);
    let b = fresh * reach;
    let winner = tryBatch(turned(best, a), turned(best, -a), turned(best, b), turned(best, -b));
    // A turn that worked is tried again.
    kept = select(select(kept, fresh, winner >= 2u), spreadPoint(stream + 2u * batch + 1u), winner == 4u);
    step = min(step * select(1.3, 0.65, winner == 4u), 1);
  }
}

fn main(thread: u32) {
  let mesh = thread / SEARCHES;
  if fits[mesh].done != 0u { return; }
  let search = thread % SEARCHES;
  firstPoint = meshes[mesh].firstPoint;
  endPoint = firstPoint + fits[mesh].pointCount;
  trySeeds(mesh, search);
  refine(1u + 997u * (search + SEARCHES * params.round));
  searches[thread] = Search(best[0], volumeOf(extents), best[1]);
}
