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

// The columns are each group's directions.
const DOP_DIAGONAL = mat3x3f(1, 1, 1, 1, 1, 1, 1, 1, 1);
const DOP_CORNERS = mat3x3f(1, -1, 1, 1, 1, -1, 1, -1, -1);
const DOP_SUMS = mat3x3f(1, 1, 0, 1, 0, 1, 0, 1, 1);
const DOP_DIFFERENCES = mat3x3f(1, -1, 0, 1, 0, -1, 0, 1, -1);

fn hasCorners(k: u32) -> bool { return k != 18u; }
fn hasEdges(k: u32) -> bool { return k != 14u; }

fn invertedDop() -> Dop {
  let none = loadAabb(emptyAabb());
  return Dop(26, none, none, none, none, none);
}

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

fn storeDop14(dop: Dop) -> PackedDop14 {
  let a = storeAabb(dop.axes);
  let d = storeAabb(dop.diagonal);
  let c = storeAabb(dop.corners);
  return PackedDop14(
    a[0], a[1], a[2], d[0], c[0], c[1], c[2],
    a[3], a[4], a[5], d[3], c[3], c[4], c[5],
  );
}

fn emptyDop14() -> PackedDop14 { return storeDop14(invertedDop()); }
fn stateDop14(w: PackedDop14) -> u32 { return dopState(loadDop14(w)); }
fn isSolidDop14(w: PackedDop14) -> bool { return stateDop14(w) == VOLUME_SOLID; }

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

fn storeDop18(dop: Dop) -> PackedDop18 {
  let a = storeAabb(dop.axes);
  let s = storeAabb(dop.sums);
  let e = storeAabb(dop.differences);
  return PackedDop18(
    a[0], a[1], a[2], s[0], s[1], s[2], e[0], e[1], e[2],
    a[3], a[4], a[5], s[3], s[4], s[5], e[3], e[4], e[5],
  );
}

fn emptyDop18() -> PackedDop18 { return storeDop18(invertedDop()); }
fn stateDop18(w: PackedDop18) -> u32 { return dopState(loadDop18(w)); }
fn isSolidDop18(w: PackedDop18) -> bool { return stateDop18(w) == VOLUME_SOLID; }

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

fn storeDop26(dop: Dop) -> PackedDop26 {
  let a = storeAabb(dop.axes);
  let d = storeAabb(dop.diagonal);
  let c = storeAabb(dop.corners);
  let s = storeAabb(dop.sums);
  let e = storeAabb(dop.differences);
  return PackedDop26(
    a[0], a[1], a[2], d[0], c[0], c[1], c[2], s[0], s[1], s[2], e[0], e[1], e[2],
    a[3], a[4], a[5], d[3], c[3], c[4], c[5], s[3], s[4], s[5], e[3], e[4], e[5],
  );
}

fn emptyDop26() -> PackedDop26 { return storeDop26(invertedDop()); }
fn stateDop26(w: PackedDop26) -> u32 { return dopState(loadDop26(w)); }
fn isSolidDop26(w: PackedDop26) -> bool { return stateDop26(w) == VOLUME_SOLID; }
