// Each mesh's running minima and maxima, in groups of three slabs, as order keys that only ever rise. Zero stands for
// "no vertex yet". Kernels that read them bind them as `slabs`, and those that raise them as `maxima`.
#include "../kinds/aabb.wgsl"
#include "min-max.wgsl"
#option SLAB_GROUPS: number
#export GROUP_WORDS

const GROUP_WORDS = 6u;
const KEY_BIAS = 0x7fffffffu;

fn slabsAt(mesh: u32, group: u32) -> u32 { return (mesh * $SLAB_GROUPS + group) * GROUP_WORDS; }

fn raiseSlabs(group: u32, bounds: Bounds) {
#for k in 0..3
  raise(group * GROUP_WORDS + $k, u32(-bounds.lo[$k]) + KEY_BIAS);
  raise(group * GROUP_WORDS + 3 + $k, u32(bounds.hi[$k]) + KEY_BIAS);
#end
}

fn slabKeys(at: u32) -> vec3i { return vec3i(vec3u(slabs[at], slabs[at + 1u], slabs[at + 2u]) - KEY_BIAS); }
fn hasVertices(mesh: u32) -> bool { return slabs[slabsAt(mesh, 0)] != 0u; }

fn readSlabs(mesh: u32, group: u32) -> Aabb {
  return Aabb(fromOrderKeys(-slabKeys(slabsAt(mesh, group))), fromOrderKeys(slabKeys(slabsAt(mesh, group) + 3u)));
}

const UNTOUCHED = Aabb(vec3f(LARGEST_FLOAT), vec3f(-LARGEST_FLOAT));
fn stretched(box: Aabb, point: vec3f) -> Aabb { return Aabb(lesser3(box.lo, point), greater3(box.hi, point)); }
