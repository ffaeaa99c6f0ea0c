// Builds one cell of one or two levels of the pyramid, straight from the level `below` them.
#include "../gpu/each-thread.wgsl"
#include "pyramid.wgsl"

struct Params { below: u32, levels: u32 }
@count var<uniform> objectCount: u32;
@bind var<storage> nodes: TreeNodes;
@bind var<storage, read_write> pyramid: array<PyramidCell>;

fn main(thread: u32) {
  var firstBelow = 0u;
  var level = levelOne();
  for (var height = 0u; height < params.below; height++) {
    firstBelow = level.first;
    level = levelAbove(level);
  }
  let isUpper = thread >= level.cells;
  if isUpper && (params.levels == 1u || thread - level.cells >= levelAbove(level).cells) { return; }
  let width = select(FAN, FAN * FAN, isUpper);
  let start = select(thread, thread - level.cells, isUpper) * width;
  for (var at = start; params.below == 0u && at < start + width; at++) { gatherBucket(at); }
  for (var at = start; params.below > 0u && at < start + width; at++) { gatherCell(firstBelow + at); }
  pyramid[level.first + thread] = PyramidCell(gathered.lo, gatheredTag.categories, gathered.hi, gatheredTag.mask, gatheredTag.group, gatheredTag.notLowestId);
}
