// Gives each object its sort key: three bits for the axes on which it is long, over the Hilbert index of its cell.
// Bars that cross thus lie in different subtrees. A leaf only looks at later leaves, so with the long objects first,
// the many ordinary ones never look at them.
//
// If cells are crowded, as when objects lie along one line, the first keys are the places within the cells. Once those
// are sorted, this kernel runs again with `afterFineSort` for the cells' keys.
#include "../gpu/each-thread.wgsl"
#include "curve.wgsl"
#include "grid.wgsl"
#include "in-frame.wgsl"
#option ITEM_RUN: number

// `keyMask` has the bits that will be sorted.
struct Params { afterFineSort: Flag, keyMask: u32 }
@count var<uniform> objectCount: u32;
@count var<uniform> fineCount: u32;
@span var<storage> volumes: array<u32>;
@bind var<uniform> frame: Frame;
@bind var<storage> grid: Grid;
@bind var<storage, read_write> entries: array<vec2u>;

const NOT_SOLID = 0xffffffffu;

fn keyOf(object: u32, shape: GridShape, scales: GridScales, fine: bool) -> u32 {
  let words = readVolume(object);
  let cell = cellOf(placingIn(frame, load$Kind(words)), shape, scales);
  let index = hilbertIndex(cell.place >> vec3u(FINE_BITS));
  // The index's last bit does not fit, and goes to the fine key.
  let coarseKey = (~cell.longAxes << 29u) | (index >> 1u);
  let fineKey = (index << 15u) | interleave(cell.place & vec3u((1u << FINE_BITS) - 1u));
  return select(NOT_SOLID, select(coarseKey, fineKey, fine), isSolid$Kind(words)) & params.keyMask;
}

fn main(run: u32) {
  let first = run * $ITEM_RUN;
  let end = min(first + $ITEM_RUN, select(objectCount(), fineCount(), params.afterFineSort != 0u));
  if first >= end { return; }
  let shape = grid.shape;
  let scales = scalesOf(shape);
  let fine = params.afterFineSort == 0u && fineCount() > 0u;
  for (var slot = first; slot < end; slot++) {
    var object = slot;
    if params.afterFineSort != 0u { object = entries[slot].y; }
    entries[slot] = vec2u(keyOf(object, shape, scales, fine), object);
  }
}
