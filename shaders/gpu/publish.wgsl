// Ends every encode: merges its report into the status. Flags and the highest `needed` stay until the
// host has read them, which it marks by clearing `unread`.
#include "fresh.wgsl"
#include "../lib/status.wgsl"

struct Published { status: PassStatus, unread: u32 }

@param serial: u32;
// Set for an encode that has no results of its own, and leaves the status alone.
@param aside: u32;
@bind var<storage, read_write> report: PassStatus;
@bind var<storage, read_write> published: Published;

@compute @workgroup_size($WORKGROUP)
fn entry() {
  var status = report;
  status.serial = params.serial;
  if !inputsAreFresh() { status.flags = STATUS_INPUTS_OVERWRITTEN; }
  report = status;
  if params.aside != 0u && inputsAreFresh() { return; }
  if published.unread != 0u {
    status.flags |= published.status.flags;
    status.needed = max(status.needed, published.status.needed);
    status.staticNeeded = max(status.staticNeeded, published.status.staticNeeded);
  }
  published = Published(status, 1u);
}
