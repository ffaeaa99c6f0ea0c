// Takes a count that an earlier GPU pass wrote, flags one over capacity, and sizes the dispatches for it.
#include "each-thread.wgsl"
#include "gpu-count.wgsl"
#include "report.wgsl"

struct Params { capacity: u32 }
@span var<storage> source: array<u32>;
@bind var<uniform> launches: Launches;
@bind var<storage, read_write> taken: GpuCount;
@bind var<storage, read_write> report: Report;

fn main(launch: u32) {
  let given = source[sourceAt(0)];
  let count = min(given, params.capacity);
  taken.workgroups[launch] = workgroupsFor(count, launches[launch]);
  if launch > 0u { return; }
  taken.count = count;
  if given > count { reportFlag(STATUS_BAD_COUNT); }
}
