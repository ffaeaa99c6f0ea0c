// Writes each mesh's mean and covariance. A mesh without vertices gets zeros.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../lib/float.wgsl"
#include "meshes.wgsl"
#include "slabs.wgsl"
#include "partial.wgsl"

@bind var<storage, read_write> output: array<array<f32, 9>>;

fn main(mesh: u32) {
  let moments = momentsOf(mesh);
  let mean = moments.anchor + moments.mean;
  let d = moments.diagonal;
  let o = moments.offDiagonal;
  output[mesh] = array(mean.x, mean.y, mean.z, d.x, o.x, o.y, d.y, o.z, d.z);
  if hasVertices(mesh) && momentsMayOverflow(readSlabs(mesh, 0)) { reportInvalid($SECOND_SETu + mesh); }
}
