// Probes look for extreme vertices in a 4 by 4 fan of directions around each of the candidate's axes,
// both ways. For a sphere they look for the farthest vertex, leaning the same ways.
#include "state.wgsl"

// The fan's slopes.
#repeat k 4
@param tilt$k: f32;
#end
// How much the distance from a sphere's centre weighs against the direction.
@param bend: f32;
@bind var<storage, read_write> probes: array<atomic<u32>>;

const PROBES = $PROBESu;
const TINY_MESH = 48u;

fn tilts() -> vec4f { return vec4f(params.tilt0, params.tilt1, params.tilt2, params.tilt3); }

// From a vertex to coordinates in which the candidate spans -1 to 1, with the fan's axis first.
struct Lens { origin: vec3f, scale: f32, axes: mat3x3f, middle: vec3f }

fn lensOf(mesh: u32, axis: u32) -> Lens {
  let trial = fits[mesh].candidate;
  let inverse = 1 / max(select(0.5 * (trial.hi - trial.lo), trial.hi, $SPHERE), vec3f(THINNEST));
  var axes = mat3x3f(trial.axes[0] * inverse.x, trial.axes[1] * inverse.y, trial.axes[2] * inverse.z);
  var middle = select(0.5 * (trial.lo + trial.hi) * inverse, vec3f(0), $SPHERE);
  for (var turn = 0u; turn < axis; turn++) {
    axes = cycled(axes);
    middle = middle.yzx;
  }
  return Lens(trial.centre, fits[mesh].scale, axes, middle);
}

// A probe scores w ± (x + tilt * y + tilt * z).
fn seenThrough(lens: Lens, position: vec3f) -> vec4f {
  let q = toLocal(position, lens.origin, lens.scale) * lens.axes - lens.middle;
  return vec4f(q, select(0f, dot(q, q) * params.bend, $SPHERE));
}

// A mesh this small needs no probes: all its vertices are collected.
fn isTiny(mesh: u32) -> bool { return meshes[mesh].count <= TINY_MESH; }
