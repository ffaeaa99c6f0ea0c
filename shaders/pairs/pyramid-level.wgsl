// Builds one cell of the level above `level`. Queries never touch a cell that is not full.
#include "../gpu/each-thread.wgsl"
#include "pyramid.wgsl"

@param level: u32;

fn main(cell: u32) {
  var level = bucketLevel();
  for (var up = 0u; up < params.level; up++) { level = levelAbove(level); }
  for (var below = cell * FAN; below < (cell + 1u) * FAN; below++) { gather(level, below); }
  writeGathered(levelAbove(level).first + cell, END, END);
}
