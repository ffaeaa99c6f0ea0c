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

alias PackedDop14 = array<u32, 14>;

fn loadDop14(w: PackedDop14) -> Dop {
  return Dop(
    14,
    Aabb(floatsOf(w[0], w[1], w[2]), floatsOf(w[7], w[8], w[9])),
    Aabb(floatsOf(w[3], w[3], w[3]), floatsOf(w[10], w[10], w[10])),
    Aabb(floatsOf(w[4], w[5], w[6]), floatsOf(w[11], w[12], w[13])),
    Aabb(),
    Aabb(),
  );
}

alias PackedDop18 = array<u32, 18>;

fn loadDop18(w: PackedDop18) -> Dop {
  return Dop(
    18,
    Aabb(floatsOf(w[0], w[1], w[2]), floatsOf(w[9], w[10], w[11])),
    Aabb(),
    Aabb(),
    Aabb(floatsOf(w[3], w[4], w[5]), floatsOf(w[12], w[13], w[14])),
    Aabb(floatsOf(w[6], w[7], w[8]), floatsOf(w[15], w[16], w[17])),
  );
}

alias PackedDop26 = array<u32, 26>;

fn loadDop26(w: PackedDop26) -> Dop {
  return Dop(
    26,
    Aabb(floatsOf(w[0], w[1], w[2]), floatsOf(w[13], w[14], w[15])),
    Aabb(floatsOf(w[3], w[3], w[3]), floatsOf(w[16], w[16], w[16])),
    Aabb(floatsOf(w[4], w[5], w[6]), floatsOf(w[17], w[18], w[19])),
    Aabb(floatsOf(w[7], w[8], w[9]), floatsOf(w[20], w[21], w[22])),
    Aabb(floatsOf(w[10], w[11], w[12]), floatsOf(w[23], w[24], w[25])),
  );
}

#each k 14 18 26
fn stateDop$k(w: PackedDop$k) -> u32 { return dopState(loadDop$k(w)); }
fn isSolidDop$k(w: PackedDop$k) -> bool { return stateDop$k(w) == VOLUME_SOLID; }
#end
