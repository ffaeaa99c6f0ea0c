#include "aabb.wgsl"

// One struct serves all three k-DOPs, as groups of three slabs. A group that k lacks stays zero.
struct Dop {
  k: u32,
  axes: Aabb,
  // Along (1,1,1), three times over.
  diagonal: Aabb,
  corners: Aabb,
  sums: Aabb,
  differences: Aabb,
}

fn hasCorners(k: u32) -> bool { return k != 18u; }
fn hasEdges(k: u32) -> bool { return k != 14u; }

fn dopState(dop: Dop) -> u32 {
  let corners = max(slabsState(dop.diagonal), slabsState(dop.corners));
  let edges = max(slabsState(dop.sums), slabsState(dop.differences));
  return max(slabsState(dop.axes), max(corners, edges));
}

#each k 14 18 26
alias PackedDop$k = array<u32, $k>;

fn loadDop$k(w: PackedDop$k) -> Dop {
  const hi = $k / 2;
  // Where each group's minima start. The edges come last.
  const axes = 0;
  const corners = 4;
  const sums = hi - 6;
  const differences = hi - 3;
  var dop = Dop();
  dop.k = $k;
  dop.diagonal = Aabb(floatsOf(w[3], w[3], w[3]), floatsOf(w[hi + 3], w[hi + 3], w[hi + 3]));
#each group axes corners sums differences
  dop.$group.lo = floatsOf(w[$group], w[$group + 1], w[$group + 2]);
  dop.$group.hi = floatsOf(w[hi + $group], w[hi + $group + 1], w[hi + $group + 2]);
#end
  if !hasCorners($k) { dop.diagonal = Aabb(); dop.corners = Aabb(); }
  if !hasEdges($k) { dop.sums = Aabb(); dop.differences = Aabb(); }
  return dop;
}

fn stateDop$k(w: PackedDop$k) -> u32 { return dopState(loadDop$k(w)); }
fn isSolidDop$k(w: PackedDop$k) -> bool { return stateDop$k(w) == VOLUME_SOLID; }
#end
