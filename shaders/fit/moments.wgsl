// The moments of some vertices. They are taken about one of those vertices, because float32 sums about
// the origin lose everything far from it.
#include "../kinds/aabb.wgsl"
#include "meshes.wgsl"
#export Partial FOLD

// Partial moments that one thread merges. Kernels bind one for each run as `partials`.
const FOLD = 32u;

struct Partial {
  anchor: vec3f,
  count: f32,
  // The mean, from the anchor.
  mean: vec3f,
  // The covariance: xx yy zz, and xy xz yz.
  diagonal: vec3f,
  offDiagonal: vec3f,
}

// A run adds up to some thousands of squares of the mesh's width.
fn momentsMayOverflow(box: Aabb) -> bool { return largestOf(shrunk(box.hi) - shrunk(box.lo)) > 0x1p56f * SHRINK; }

// Chan, Golub and LeVeque (1979).
fn mergePartials(a: Partial, b: Partial) -> Partial {
  if b.count == 0 { return a; }
  if a.count == 0 { return b; }
  let count = a.count + b.count;
  let share = b.count / count;
  let apart = settled(b.anchor - a.anchor) + (b.mean - a.mean);
  let spread = apart * (share * (a.count / count));
  return Partial(
    a.anchor,
    count,
    a.mean + apart * share,
    a.diagonal + (b.diagonal - a.diagonal) * share + spread * apart,
    a.offDiagonal + (b.offDiagonal - a.offDiagonal) * share + spread.xxy * apart.yzz,
  );
}

fn mergeEvery(start: u32, end: u32, step: u32) -> Partial {
  var merged = Partial();
  for (var at = start; at < end; at += step) { merged = mergePartials(merged, partials[at]); }
  return merged;
}

// After the folds, only partials `step` apart are still to be merged.
fn momentsOf(mesh: u32, step: u32) -> Partial {
  return mergeEvery(meshes[mesh].firstRun, meshes[mesh + 1u].firstRun, step);
}
