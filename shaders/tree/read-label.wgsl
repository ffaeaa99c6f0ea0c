// Reads an object's label from the kernel's spans `worlds` and `indices`. A vertex or an edge repeats its last corner.
#include "../gpu/report.wgsl"
#include "labels.wgsl"

fn readRank(id: u32) -> u32 {
  if !worldsGiven() { return EVERY_RANK; }
  return rankOf(worlds[worldsAt(id)]);
}

fn readLabel(id: u32) -> Label {
  let rank = readRank(id);
  if rank == BAD_RANK { reportFlag(STATUS_BAD_INDEX); }
  if !indicesGiven() { return Label(rank, 0, 0, 0); }
  let bytes = indicesAt(id) + min(vec3u(0, 1, 2), vec3u(params.corners - 1u)) * params.indexBytes;
  let words = vec3u(indices[bytes.x / 4u], indices[bytes.y / 4u], indices[bytes.z / 4u]);
  return Label(rank, (words >> ((bytes % 4u) * 8u)) & vec3u(0xffffffffu >> (32u - 8u * params.indexBytes)));
}
