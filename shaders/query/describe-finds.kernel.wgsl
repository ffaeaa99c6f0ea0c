// Says where on its face one ray hits, or where one of a point's nearest parts is closest.
#include "../gpu/each-thread.wgsl"
#include "parts.wgsl"
#include "read-query.wgsl"
#include "task.wgsl"
// Ray or Nearest.
#option Way: word

struct Params { k: u32 }
@count var<uniform> queryCount: u32;
@bind var<storage> tree: array<vec4u>;
@bind var<storage> meshes: array<vec4u>;
@span var<storage> queries: array<u32>;
@bind var<storage> finds: array<Find>;
@bind var<storage, read_write> triangles: array<u32>;
@bind var<storage, read_write> barycentrics: array<vec2f>;
@bind var<storage, read_write> normals: array<array<f32, 3>>;
@bind var<storage, read_write> points: array<array<f32, 3>>;

fn main(at: u32) {
  let query = at / params.k;
  if query >= queryCount() { return; }
  let find = finds[at];
  var triangle = $FREE_SLOTu;
  var closest = FacePoint();
  var normal = vec3f(0);
  var point = vec3f(0);
  if find.id != $FREE_SLOTu {
    let viewer = loadPoint(readPoint(query));
    let part = partSeenFrom(readTreeMap(), find.id, viewer);
    let view = part.view;
    let face = readFace(view.mesh, find.face);
#if $Way == Ray
    closest = closestOnFace(view, face, shrunk(readRay(query).direction) * bitcast<f32>(find.distance));
#else
    closest = closestOnFace(view, face, vec3f(0));
    point = pointAt(viewer, closest.offset);
#end
    triangle = face.triangle;
    normal = normalOfFace(part, face);
  }
  triangles[at] = triangle;
  barycentrics[at] = closest.barycentrics;
  normals[at] = array(normal.x, normal.y, normal.z);
#if $Way == Nearest
  points[at] = array(point.x, point.y, point.z);
#end
}
