// Looks for the rotation that boxes a mesh's collected points most tightly, with a team for each mesh. Many searches
// start from seeds all around, and after each stage the lanes leave the worse ones for the better. A search takes
// random turns that grow on success and shrink on failure. A turn is scaled by the box's proportions, so a needle or
// a sheet converges as fast as a cube.
#include "collect.wgsl"
#include "min-max.wgsl"
// `workgroup` or `private`.
#option TEAM_MEMORY: word
#export Leaders

// A batch tries four rotations in one pass over the points. `batches` says how many each stage takes at most.
struct Params { tilts: vec4f, batches: vec4u, seedBatches: u32, bend: f32, round: u32 }
@bind var<storage> meshes: array<Mesh>;
@bind var<uniform> format: VertexFormat;
@byteSpan var<storage> positions: array<u32>;
@byteSpan var<storage> indices: array<u32>;
@bind var<storage> unfinished: array<u32>;
@bind var<storage, read_write> extremes: array<u32>;
@bind var<storage, read_write> keptPoints: array<vec3f>;
@bind var<storage, read_write> fits: array<Fit>;
@bind var<storage, read_write> leaders: array<Leaders>;

// The first two axes of a mesh's best searches, from which the next round starts.
const LEADERS = 8u;
struct Leaders { axes: array<mat2x3f, LEADERS> }

const SEARCHES = max(TEAM, LEADERS);
const STAGES = 4u;
// How many searches go on in each stage.
const SURVIVORS = vec4u(SEARCHES, max(TEAM / 4u, 4u), max(TEAM / 16u, 2u), 1);
const FIRST_STEP = 0.1;
const FINEST_STEP = 1.5e-3;

struct Search { axes: mat3x3f, extents: vec3f, step: f32 }

var<$TEAM_MEMORY> searches: array<Search, SEARCHES>;
// The searches' slots, best first.
var<$TEAM_MEMORY> ranking: array<u32, SEARCHES>;
var<private> best: Search;

fn volumeOf(size: vec3f) -> f32 { return size.x * size.y * size.z; }

// Returns which of the four became the best, or 4 if none did.
fn tryBatch(axes0: mat3x3f, axes1: mat3x3f, axes2: mat3x3f, axes3: mat3x3f) -> u32 {
#for k in 0..4
  var lo$k = vec3f(LARGEST_FLOAT);
  var hi$k = vec3f(-LARGEST_FLOAT);
#end
  let count = pointCount;
  for (var at = 0u; at < count; at += 2u) {
    let p = pointAt(at);
    let q = pointAt(min(at + 1u, count - 1u));
#for k in 0..4
    let p$k = p * axes$k;
    let q$k = q * axes$k;
    lo$k = lesser3(lo$k, lesser3(p$k, q$k));
    hi$k = greater3(hi$k, greater3(p$k, q$k));
#end
  }
  var winner = 4u;
#for k in 0..4
  let found$k = greater3(hi$k - lo$k, vec3f(THINNEST));
  if volumeOf(found$k) < volumeOf(best.extents) {
    winner = $k;
    best.axes = axes$k;
    best.extents = found$k;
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

fn seedTurn(slot: u32, index: u32) -> vec3f {
  let turn = spreadPoint((params.round * 4u * params.seedBatches + index) * SEARCHES + slot + 1u) * ALL_TURNS;
  // Three searches in eight keep one axis of the candidate each, which is often right though the others are not.
  let ownAxis = vec3u(2, 3, 4) == vec3u(slot % 8u);
  let startsAsItIs = index == 0u && slot < select(LEADERS, 2u, params.round == 0u);
  return select(select(turn, select(vec3f(0), turn, ownAxis), any(ownAxis)), vec3f(0), startsAsItIs);
}

fn improveBest(slot: u32, stage: u32) {
  let seedAxes = best.axes;
  let seedBatches = select(0u, params.seedBatches, stage == 0u);
  let stream = 1u + 997u * (slot + SEARCHES * (stage + STAGES * params.round));
  var kept = spreadPoint(stream);
  for (var batch = 0u; batch < seedBatches + params.batches[stage] && best.step > FINEST_STEP; batch++) {
    let reach = best.step * lesser3(best.extents.yzx, best.extents.zxy) / greater3(best.extents.yzx, best.extents.zxy);
    let fresh = spreadPoint(stream + 2u * batch + 2u);
    var base = best.axes;
    var turns = mat4x3f(kept * reach, -kept * reach, fresh * reach, -fresh * reach);
    if batch < seedBatches {
      base = seedAxes;
      let first = 4u * batch;
      turns = mat4x3f(seedTurn(slot, first), seedTurn(slot, first + 1u), seedTurn(slot, first + 2u), seedTurn(slot, first + 3u));
    }
    let winner = tryBatch(turned(base, turns[0]), turned(base, turns[1]), turned(base, turns[2]), turned(base, turns[3]));
    if batch < seedBatches { continue; }
    // A turn that worked is tried again.
    kept = select(select(kept, fresh, winner >= 2u), spreadPoint(stream + 2u * batch + 3u), winner == 4u);
    best.step = min(best.step * select(1.3, 0.65, winner == 4u), 1);
  }
}

fn rankSearches(lane: u32) {
  waitForTeam();
  for (var slot = lane; slot < SEARCHES; slot += TEAM) {
    let own = bitcast<u32>(volumeOf(searches[slot].extents));
    var rank = 0u;
    for (var other = 0u; other < SEARCHES; other++) {
      let volume = bitcast<u32>(volumeOf(searches[other].extents));
      rank += u32(volume < own || (volume == own && other < slot));
    }
    ranking[rank] = slot;
  }
  waitForTeam();
}

fn startingAxes(mesh: u32, slot: u32) -> mat3x3f {
  if params.round == 0u && slot == 0u { return fits[mesh].best.axes; }
  if params.round == 0u || slot >= LEADERS { return fits[mesh].candidate.axes; }
  let known = leaders[mesh].axes[slot];
  return mat3x3f(known[0], known[1], cross(known[0], known[1]));
}

fn proposeCandidate(mesh: u32, lane: u32) {
  for (var stage = 0u; stage < STAGES; stage++) {
    // Lanes beyond the survivors take copies of them, and put their results in place of the worse searches.
    for (var first = 0u; first < SURVIVORS[stage]; first += TEAM) {
      let rank = first + lane;
      let slot = select(ranking[rank], rank, stage == 0u);
      best = searches[ranking[rank % SURVIVORS[stage]]];
      waitForTeam();
      if stage == 0u { best = Search(startingAxes(mesh, slot), vec3f(1e3), FIRST_STEP); }
      improveBest(slot, stage);
      searches[slot] = best;
    }
    rankSearches(lane);
  }
  waitForTeamStorage();
  for (var rank = lane; rank < LEADERS; rank += TEAM) {
    let axes = searches[ranking[rank]].axes;
    leaders[mesh].axes[rank] = mat2x3f(axes[0], axes[1]);
  }
  if lane > 0u { return; }
  fits[mesh].candidate.axes = searches[ranking[0]].axes;
  fits[mesh].promised = volumeOf(searches[ranking[0]].extents);
}
