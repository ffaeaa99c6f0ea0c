// Reads one of the kernel's `queries`.
#include "beam.wgsl"

fn readPoint(query: u32) -> PackedPoint {
  let at = queriesAt(query);
  return PackedPoint(queries[at], queries[at + 1u], queries[at + 2u]);
}

fn readRay(query: u32) -> Ray {
  let at = queriesAt(query);
  let direction = floatsOf(queries[at + 4u], queries[at + 5u], queries[at + 6u]);
  return Ray(loadPoint(readPoint(query)), bitcast<f32>(queries[at + 3u]), direction, bitcast<f32>(queries[at + 7u]));
}
