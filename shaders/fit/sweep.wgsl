// The first look at a run of vertices: reports the bad ones, and takes the AABB along with the other
// slabs of a k-DOP or the moments of an OBB.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../kinds/dop.wgsl"
#include "meshes.wgsl"
#include "vertices.wgsl"
#include "slabs.wgsl"
#include "partial.wgsl"

fn main(runIndex: u32) {
  let mesh = meshOfRun(runIndex);
  let run = runOf(mesh, runIndex);
  var range = NO_RANGE;
  var dop = Dop($DOP, UNTOUCHED, UNTOUCHED, UNTOUCHED, UNTOUCHED, UNTOUCHED);
  var sums = Partial();
  for (var element = run.start; element < run.end; element += run.step) {
    let vertex = readVertex(element, run.baseVertex);
    if !vertex.usable {
      if vertex.bad { reportInvalid(element); }
      if vertex.outOfRange { reportFlag(STATUS_BAD_INDEX); }
      continue;
    }
    range = including(range, orderKeys(vertex.position));
#if $DOP
    // In quarters, so that a sum of three cannot overflow.
    let p = vertex.position * 0.25;
    dop.diagonal = stretched(dop.diagonal, p * DOP_DIAGONAL);
    dop.corners = stretched(dop.corners, p * DOP_CORNERS);
    dop.sums = stretched(dop.sums, p.xxy + p.yzz);
    dop.differences = stretched(dop.differences, p.xxy - p.yzz);
#end
#if $MOMENTS
    sums.anchor = select(sums.anchor, vertex.position, sums.count == 0);
    let d = vertex.position - sums.anchor;
    sums.count += 1;
    sums.mean += d;
    sums.diagonal += d * d;
    sums.offDiagonal += d.xxy * d.yzz;
#end
  }
  mergeRange(mesh, 0, range);
#if $DOP
  mergeSlabs(mesh, 1, dop.diagonal);
  mergeSlabs(mesh, 2, dop.corners);
  mergeSlabs(mesh, 3, dop.sums);
  mergeSlabs(mesh, 4, dop.differences);
#end
#if $MOMENTS
  let n = max(sums.count, 1);
  let mean = sums.mean / n;
  let diagonal = max(sums.diagonal / n - mean * mean, vec3f(0));
  partials[runIndex] = Partial(sums.anchor, sums.count, mean, diagonal, sums.offDiagonal / n - mean.xxy * mean.yzz);
#end
}
