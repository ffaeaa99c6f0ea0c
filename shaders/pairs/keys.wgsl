// Gives each object its sort key: two bits of size class over the Hilbert index of its grid cell.
// A leaf only looks at later leaves, so with the huge boxes last, many small walks find them and they
// need no long walk of their own.
#include "../gpu/each-thread.wgsl"
#include "../gpu/count.wgsl"
#include "bounds.wgsl"
#include "survey.wgsl"

// The first stage also tells whether cells are crowded, as when objects lie along one line. Only then
// do the others run: one to sort by the place within the cell, one to bring the cells' keys back.
const FIRST_STAGE = 0u;
const FINE_STAGE = 1u;
@param stage: u32;
@bind var<storage, read_write> entries: array<vec2u>;
// How many entries the later stages handle: all or none.
@bind var<storage, read_write> fineCount: u32;

const NOT_SOLID = 0xffffffffu;
const GRID_BITS = 10u;
const FINE_BITS = 5u;
const CROWDED_CELL = 100f;
const MEDIUM_SIZE = 2.5;
const HUGE_SIZE = 16f;

fn knotsAt(at: vec3u) -> vec3f { return vec3f(survey.knots[at.x], survey.knots[at.y], survey.knots[at.z]); }
fn placesAt(at: vec3u) -> vec3f {
  return vec3f(survey.knotPlaces[at.x], survey.knotPlaces[at.y], survey.knotPlaces[at.z]);
}

struct Grid { gaps: u32, scale: f32, medianSize: f32 }

const LAST_CELL = f32((1u << (GRID_BITS + FINE_BITS)) - 1u);

fn readGrid() -> Grid {
  if survey.solidSamples < 2u { return Grid(1, 0, 0); }
  // One scale for all three axes keeps the cells of a flat scene square.
  let longest = max(survey.lengths[0], max(survey.lengths[1], survey.lengths[2]));
  return Grid(survey.solidSamples - 1u, LAST_CELL / max(longest, 1e-20), survey.medianSize);
}

fn fineCellOf(centre: vec3f, grid: Grid) -> vec3u {
  var at = vec3u(0, SAMPLES, 2 * SAMPLES);
  var left = grid.gaps;
  loop {
    at = select(at, at + left / 2u, knotsAt(at + left / 2u) <= centre);
    left -= left / 2u;
    continuing { break if left == 1u; }
  }
  let start = knotsAt(at);
  let share = (centre - start) / (knotsAt(at + 1u) - start + 1e-37);
  // Clamped as integers, which order as positive floats do, so that any bits at all give a cell.
  let within = bitcast<vec3f>(clamp(bitcast<vec3i>(share), vec3i(0), vec3i(bitcast<i32>(1f))));
  return min(vec3u(vec3i(mix(placesAt(at), placesAt(at + 1u), within) * grid.scale)), vec3u(u32(LAST_CELL)));
}

fn interleave(cell: vec3u) -> u32 {
  var v = (cell | (cell << vec3u(16))) & vec3u(0x030000ff);
  v = (v | (v << vec3u(8))) & vec3u(0x0300f00f);
  v = (v | (v << vec3u(4))) & vec3u(0x030c30c3);
  v = (v | (v << vec3u(2))) & vec3u(0x09249249);
  return (v.x << 2u) | (v.y << 1u) | v.z;
}

// After Skilling (2004): undo each level's reflection and rotation, then read the bits as a Gray code.
fn hilbertIndex(cell: vec3u) -> u32 {
  var c = cell;
#repeat level 9
  {
    const bit = 1u << (GRID_BITS - 1u - $level);
    c.x ^= select(0u, bit - 1u, (c.x & bit) != 0u);
#each axis y z
    {
      let reflect = select(0u, bit - 1u, (c.$axis & bit) != 0u);
      let exchange = (c.x ^ c.$axis) & ((bit - 1u) ^ reflect);
      c.x ^= reflect | exchange;
      c.$axis ^= exchange;
    }
#end
  }
#end
  var index = interleave(c);
#each shift 1 2 4 8 16
  index ^= index >> $shift;
#end
  return index;
}

// Counts how often a few thousand objects meet in a hash table of cells, beyond what chance explains.
// The total does not depend on the order of the threads, so neither does the outcome.
fn noteCell(key: u32, count: u32, noted: u32) {
  let mixed = (key ^ (key >> 15u)) * 0x85ebca6bu;
  let met = atomicAdd(&survey.cellCounts[(((mixed ^ (mixed >> 13u)) * 0xc2b2ae35u) >> 16u) % HASH_SLOTS], 1u);
  if met == 0u { return; }
  let meetings = 0.5 * f32(noted) * f32(noted);
  let limit = u32(meetings / f32(HASH_SLOTS) + max(meetings * CROWDED_CELL / f32(count), 100));
  let before = atomicAdd(&survey.collisions, met);
  if before < limit && before + met >= limit { fineCount = count; }
}

fn keyOf(object: u32, grid: Grid) -> u32 {
  let words = readVolume(object);
  let placing = placingOf$Shape(load$Kind(words));
  let cell = fineCellOf(placing.centre, grid);
  let size = largestOf(placing.halfSize);
  let sizeClass = select(select(1u, 0u, size / MEDIUM_SIZE > grid.medianSize), 2u, size / HUGE_SIZE > grid.medianSize);
  let coarse = (sizeClass << 30u) | hilbertIndex(cell >> vec3u(FINE_BITS));
  let key = select(coarse, interleave(cell & vec3u((1u << FINE_BITS) - 1u)), params.stage == FINE_STAGE);
  return select(NOT_SOLID, key, isSolid$Kind(words));
}

fn main(run: u32) {
  var count = itemCount();
  if params.stage != FIRST_STAGE { count = fineCount; }
  let first = run * $ITEM_RUN;
  let end = min(first + $ITEM_RUN, count);
  if first >= end { return; }
  let grid = readGrid();
  for (var slot = first; slot < end; slot++) {
    var object = slot;
    if params.stage != FIRST_STAGE { object = entries[slot].y; }
    entries[slot] = vec2u(keyOf(object, grid), object);
  }
  if params.stage != FIRST_STAGE { return; }
  // One object is noted from each stretch, at a scrambled place.
  let shift = firstLeadingBit((count / (HASH_SLOTS / 8u)) | 1u);
  for (var stretch = first >> shift; (stretch << shift) < end; stretch++) {
    let slot = (stretch << shift) | (((stretch * 0x9e3779b1u) >> 12u) & ((1u << shift) - 1u));
    if slot >= first && slot < end && entries[slot].x != NOT_SOLID { noteCell(entries[slot].x, count, count >> shift); }
  }
}
