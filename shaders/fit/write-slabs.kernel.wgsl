// Writes each mesh's AABB or k-DOP, rounded outward.
#include "finish.wgsl"
#include "slab-volume.wgsl"

struct Params { decodeError: f32 }
@bind var<storage> slabs: array<u32>;
@span var<storage, read_write> output: array<u32>;
@bind var<storage, read_write> report: Report;
