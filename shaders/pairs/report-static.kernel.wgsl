// Adds what building and searching the static set reported to the finder's own report.
#include "../gpu/each-thread.wgsl"
#include "../lib/status.wgsl"

// `serial` is that of the setStatic that should have run.
struct Params { serial: u32 }
@bind var<storage> buildReport: PassStatus;
@bind var<storage> searchReport: PassStatus;
@bind var<storage, read_write> report: PassStatus;

fn main(thread: u32) {
  report.staticWritten = searchReport.written;
  report.staticNeeded = searchReport.needed;
  report.invalid += buildReport.invalid;
  report.firstInvalid = max(report.firstInvalid, buildReport.firstInvalid);
  report.flags |= buildReport.flags
    | (searchReport.flags & ~STATUS_OVERFLOW)
    | select(0u, STATUS_STATIC_OVERFLOW, (searchReport.flags & STATUS_OVERFLOW) != 0u)
    | select(0u, STATUS_STATIC_MISSING, buildReport.serial != params.serial);
}
