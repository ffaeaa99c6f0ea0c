// Copies the clusters into sorted order.
#include "../../gpu/each-thread.wgsl"
#include "clusters.wgsl"

struct Params {}
@bind var<storage> entries: array<vec2u>;
@bind var<storage> unsorted: array<Cluster>;
@bind var<storage, read_write> clusters: array<Cluster>;

fn main(at: u32) { clusters[at] = unsorted[entries[at].y]; }
