// Each mesh's running minima and maxima, in groups of three slabs. Threads merge theirs by atomic
// maxima of order keys, which gives the same bits in any order. Zero stands for "no vertex yet".
#include "../kinds/aabb.wgsl"
#include "../lib/round.wgsl"
#include "extremes.wgsl"

@bind var<storage, read_write> slabs: array<atomic<u32>>;

struct KeyRange { lo: vec3i, hi: vec3i }
const NO_RANGE = KeyRange(vec3i(0x7fffffff), vec3i(-0x7fffffff));

fn including(range: KeyRange, keys: vec3i) -> KeyRange { return KeyRange(min(range.lo, keys), max(range.hi, keys)); }
fn slabsAt(mesh: u32, group: u32) -> u32 { return (mesh * $SLAB_GROUPS + group) * 6u; }

fn raiseSlab(at: u32, key: i32) {
  let raised = u32(key) + 0x7fffffffu;
  if atomicLoad(&slabs[at]) < raised { atomicMax(&slabs[at], raised); }
}

fn mergeRange(mesh: u32, group: u32, range: KeyRange) {
  let at = slabsAt(mesh, group);
#repeat k 3
  raiseSlab(at + $k, -range.lo[$k]);
  raiseSlab(at + 3 + $k, range.hi[$k]);
#end
}

fn mergeSlabs(mesh: u32, group: u32, box: Aabb) { mergeRange(mesh, group, KeyRange(orderKeys(box.lo), orderKeys(box.hi))); }

fn slabKeys(at: u32) -> vec3i {
  return vec3i(vec3u(atomicLoad(&slabs[at]), atomicLoad(&slabs[at + 1u]), atomicLoad(&slabs[at + 2u])) - 0x7fffffffu);
}

fn hasVertices(mesh: u32) -> bool { return atomicLoad(&slabs[slabsAt(mesh, 0)]) != 0u; }

fn readSlabs(mesh: u32, group: u32) -> Aabb {
  return Aabb(fromOrderKeys(-slabKeys(slabsAt(mesh, group))), fromOrderKeys(slabKeys(slabsAt(mesh, group) + 3u)));
}

fn resetSlabs(mesh: u32, group: u32) {
  for (var k = 0u; k < 6u; k++) { atomicStore(&slabs[slabsAt(mesh, group) + k], 0u); }
}

const UNTOUCHED = Aabb(vec3f(LARGEST_FLOAT), vec3f(-LARGEST_FLOAT));
fn stretched(box: Aabb, point: vec3f) -> Aabb { return Aabb(lesser3(box.lo, point), greater3(box.hi, point)); }
