// Ends the building of a static set, and marks its report as that of this very setStatic.
#include "../gpu/entry.wgsl"
#include "../lib/status.wgsl"

struct Params { serial: u32 }
@bind var<storage, read_write> buildReport: PassStatus;

@compute @workgroup_size(LANES) fn entry() {
  if inputsAreFresh() { buildReport.serial = params.serial; } else { buildReport.flags = STATUS_INPUTS_OVERWRITTEN; }
}
