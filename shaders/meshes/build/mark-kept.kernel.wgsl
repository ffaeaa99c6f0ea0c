// Writes a 1 for each cluster that keeps its place in the list: all but the second of two that merge.
#include "../../gpu/each-thread.wgsl"

struct Params {}
@count var<uniform> clusterCount: u32;
@bind var<storage> partners: array<u32>;
@bind var<storage, read_write> sums: array<u32>;

fn main(at: u32) {
  if at >= clusterCount() { return; }
  let partner = partners[at];
  sums[at] = u32((partner >= at) | (partners[partner] != at));
}
