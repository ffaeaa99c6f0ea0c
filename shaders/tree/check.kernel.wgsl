// Adds what the build of a shared tree reported to the report of a pass that uses it.
#include "../gpu/each-thread.wgsl"
#include "../lib/status.wgsl"

// `serial` is that of the tree's encode that should have run.
struct Params { serial: u32 }
@bind var<storage> buildReport: PassStatus;
@bind var<storage, read_write> report: PassStatus;

fn main(thread: u32) {
  report.invalid += buildReport.invalid;
  if buildReport.invalid > 0u { report.firstInvalid = max(report.firstInvalid, buildReport.firstInvalid - $SECOND_SETu); }
  report.flags |= buildReport.flags | select(0u, STATUS_STATIC_MISSING, buildReport.serial != params.serial);
}
