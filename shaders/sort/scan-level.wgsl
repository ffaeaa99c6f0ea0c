// What both scan kernels share. A level starts at `params.first`, and its tiles' totals go to `params.above`.
#include "prefix.wgsl"

// There are `times` values for each `per` items, and one more place for the total.
fn levelLength() -> u32 {
  let values = max((itemCount() + params.per - 1u) / params.per, 1u) * params.times + 1u;
  return select(values, (values + SCAN_TILE - 1u) / SCAN_TILE, params.level > 0u);
}

// Replaces some of the kernel's `sums` with their exclusive sums from `before` on, and returns the total.
fn scanRun(start: u32, end: u32, before: u32) -> u32 {
  var total = before;
  for (var at = start; at < end; at++) {
    let value = sums[at];
    sums[at] = total;
    total += value;
  }
  return total;
}
