// Says where one of a point's nearest triangles is closest.
#include "../gpu/each-thread.wgsl"
#include "hits.wgsl"
#include "read-query.wgsl"
#include "tree.wgsl"

struct Params { k: u32 }
@count var<uniform> queryCount: u32;
@bind var<storage> tree: array<vec4u>;
@span var<storage> queries: array<u32>;
@bind var<storage> ids: array<u32>;
@bind var<storage, read_write> barycentrics: array<vec2f>;
@bind var<storage, read_write> points: array<array<f32, 3>>;

fn main(at: u32) {
  if at / params.k >= queryCount() { return; }
  var weights = vec2f(0);
  var point = vec3f(0);
  if ids[at] != $FREE_SLOTu {
    let map = readTreeMap();
    let triangle = volumeInSlot(map, slotOfTriangle(map, ids[at]));
    var beam = Beam();
    beam.origin = loadPoint(readPoint(at / params.k));
    weights = barycentricsAt(beam, triangle, 0);
    point = pointOnTriangle(triangle, weights);
  }
  barycentrics[at] = weights;
  points[at] = array(point.x, point.y, point.z);
}
