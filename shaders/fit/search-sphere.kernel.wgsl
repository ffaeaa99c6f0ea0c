// Proposes the smallest sphere around a mesh's collected points, by Yildirim's (2008) steps toward the farthest one.
// They also give a lower bound on the radius, which says when to stop. A team for each mesh.
#include "collect.wgsl"

struct Params { tilts: vec4f, bend: f32, round: u32 }
@bind var<storage> meshes: array<Mesh>;
@bind var<uniform> format: VertexFormat;
@byteSpan var<storage> positions: array<u32>;
@byteSpan var<storage> indices: array<u32>;
@bind var<storage> unfinished: array<u32>;
@bind var<storage, read_write> extremes: array<u32>;
@bind var<storage, read_write> keptPoints: array<vec3f>;
@bind var<storage, read_write> fits: array<Fit>;

const STEPS = 300u;

#if $COOPERATIVE
var<workgroup> highestScore: atomic<u32>;
var<workgroup> broadcast: u32;

fn firstLanesValue(value: u32, lane: u32) -> u32 {
  if lane == 0u { broadcast = value; }
  return workgroupUniformLoad(&broadcast);
}

fn highestInTeam(score: u32, lane: u32) -> u32 {
  atomicMax(&highestScore, score);
  waitForTeam();
  if lane == 0u { broadcast = atomicExchange(&highestScore, 0u); }
  return workgroupUniformLoad(&broadcast);
}
#else
fn firstLanesValue(value: u32, lane: u32) -> u32 { return value; }
fn highestInTeam(score: u32, lane: u32) -> u32 { return score; }
#end

// A score is a point's squared distance, with its index in place of the last digits.
fn farthestFrom(centre: vec3f, lane: u32) -> vec3f {
  var score = 0u;
  for (var index = lane; index < pointCount; index += TEAM) {
    let offset = pointAt(index) - centre;
    score = max(score, (bitcast<u32>(dot(offset, offset)) & ~(MAX_POINTS - 1u)) | index);
  }
  return pointAt(highestInTeam(score, lane) % MAX_POINTS);
}

// Every lane takes the same steps.
fn proposeCandidate(mesh: u32, lane: u32) {
  var centre = farthestFrom(vec3f(0), lane);
  var lowerBound = 0f;
  var best = vec4f(centre, LARGEST_FLOAT);
  for (var step = 0u; step < STEPS; step++) {
    let offset = farthestFrom(centre, lane) - centre;
    let square = dot(offset, offset);
    if square < best.w { best = vec4f(centre, square); }
    let share = 0.5 * (1 - lowerBound / max(square, 1e-30));
    centre += offset * share;
    lowerBound = (1 - share) * (lowerBound + share * square);
    if firstLanesValue(u32(best.w <= lowerBound * 1.0005), lane) != 0u { break; }
  }
  if lane > 0u { return; }
  fits[mesh].candidate.centre = fits[mesh].origin + best.xyz * inverseOfScale(fits[mesh].scale);
  fits[mesh].promised = sqrt(best.w);
}
