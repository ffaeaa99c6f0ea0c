// Writes each mesh's mean and covariance. A mesh without vertices gets zeros.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "moments.wgsl"
#include "slabs.wgsl"

struct Params { partialStep: u32 }
@bind var<storage> meshes: array<Mesh>;
@bind var<storage> slabs: array<u32>;
@bind var<storage> partials: array<Partial>;
@bind var<storage, read_write> output: array<array<f32, 9>>;
@bind var<storage, read_write> report: Report;

fn main(mesh: u32) {
  let moments = momentsOf(mesh, params.partialStep);
  let mean = moments.anchor + moments.mean;
  let d = moments.diagonal;
  let o = moments.offDiagonal;
  output[mesh] = array(mean.x, mean.y, mean.z, d.x, o.x, o.y, d.y, o.z, d.z);
  if hasVertices(mesh) && momentsMayOverflow(readSlabs(mesh, 0)) { reportInvalid($SECOND_SETu + mesh); }
}
