// Finds the neighbour of the same mesh with which a cluster would have the smallest box; or itself, if there is none.
#include "../../gpu/each-thread.wgsl"
#include "clusters.wgsl"

// `radius` is under 64. With a `costMask` of 0, clusters pair off in their order.
struct Params { radius: u32, costMask: u32 }
@count var<uniform> clusterCount: u32;
@bind var<storage> clusters: array<Cluster>;
@bind var<storage, read_write> partners: array<u32>;

const ORDER_BITS = 127u;

fn main(at: u32) {
  if at >= clusterCount() { return; }
  let own = clusters[at];
  let end = min(at + params.radius + 1u, clusterCount());
  var next = max(at, params.radius) - params.radius;
  var best = 0xffffffffu;
  var partner = at;
  loop {
    let other = clusters[next];
    let area = areaBetween(min(loOf(own), loOf(other)), max(hiOf(own), hiOf(other)));
    // Among nearly equal costs, both sides prefer the same pair, so rows of like faces halve in each round.
    let cost = (bitcast<u32>(area) & params.costMask) | ((at ^ next) & ORDER_BITS);
    let isBetter = (cost < best) & (other.mesh == own.mesh) & (next != at);
    best = select(best, cost, isBetter);
    partner = select(partner, next, isBetter);
    next++;
    continuing { break if next >= end; }
  }
  partners[at] = partner;
}
