// A box or sphere fit goes in rounds: propose a candidate, measure it on all vertices, keep it if it is
// the best so far, collect the vertices that stick out, and search for a better one on those few points.
// Lengths are local: from the centre of the mesh's AABB, scaled by a power of two to about 1.
#include "../lib/frame.wgsl"
#option SPHERE: flag
#export Fit

// A box is its axes and its bounds along them. A sphere is its world centre and its radius in `hi`.
struct Candidate { axes: mat3x3f, lo: vec3f, hi: vec3f, centre: vec3f }

struct Fit {
  origin: vec3f,
  scale: f32,
  candidate: Candidate,
  best: Candidate,
  // The candidate's cost on the collected points alone. Measuring no more than that ends the search.
  promised: f32,
  pointCount: u32,
  done: u32,
}

// The group of slabs that a candidate is measured into.
const MEASURED = 1u;

fn toLocal(position: vec3f, origin: vec3f, scale: f32) -> vec3f { return settled(position - origin) * scale; }

// Extents too thin to tell from rounding all count alike, so a flat mesh is judged by its area.
const THINNEST = 1e-6;

fn costOf(candidate: Candidate) -> f32 {
  if $SPHERE { return candidate.hi.x; }
  let extents = max(candidate.hi - candidate.lo, vec3f(THINNEST));
  return extents.x * extents.y * extents.z;
}
