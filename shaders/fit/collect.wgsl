// Adds the probes' vertices to each mesh's points, in local coordinates and without repeats.
#include "../gpu/each-thread.wgsl"
#include "meshes.wgsl"
#include "vertices.wgsl"
#include "probes.wgsl"

@bind var<storage, read_write> points: array<vec3f>;

fn main(mesh: u32) {
  if fits[mesh].done != 0u { return; }
  let m = meshes[mesh];
  let room = meshes[mesh + 1u].firstPoint;
  var end = m.firstPoint + fits[mesh].pointCount;
  for (var probe = 0u; probe < select(PROBES, m.count, isTiny(mesh)); probe++) {
    var element = m.first + probe;
    if !isTiny(mesh) { element = atomicExchange(&probes[mesh * PROBES + probe], 0u); }
    let vertex = readVertex(element, m.baseVertex);
    if !vertex.usable { continue; }
    let point = toLocal(vertex.position, fits[mesh].origin, fits[mesh].scale);
    var fresh = end < room;
    for (var at = end; fresh && at > m.firstPoint; at--) { fresh = any(points[at - 1u] != point); }
    if fresh {
      points[end] = point;
      end++;
    }
  }
  fits[mesh].pointCount = end - m.firstPoint;
}
