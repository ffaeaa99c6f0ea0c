// Moves a count that an earlier GPU pass wrote into a uniform buffer, and flags one over capacity.
#include "each-thread.wgsl"
#include "report.wgsl"

@param capacity: u32;
@span var<storage> source;
@bind var<storage, read_write> taken: u32;

fn main(thread: u32) {
  taken = source[sourceAt(0)];
  if taken > params.capacity { reportFlag(STATUS_BAD_COUNT); }
}
