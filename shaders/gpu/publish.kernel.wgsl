// Ends every encode: merges its report into the status. Flags and the highest `needed` stay until the
// host has read them, which it marks by clearing `unread`.
#include "entry.wgsl"
#include "../lib/status.wgsl"
#export Published

struct Params { serial: u32 }
@bind var<storage, read_write> report: PassStatus;
@bind var<storage, read_write> published: Published;

struct Published { status: PassStatus, unread: u32 }

@compute @workgroup_size(LANES) fn entry() {
  var status = report;
  status.serial = params.serial;
  if !inputsAreFresh() { status.flags = STATUS_INPUTS_OVERWRITTEN; }
  report = status;
  if published.unread != 0u {
    status.serial |= (published.status.flags & ~status.flags) << SERIAL_BITS;
    status.flags |= published.status.flags;
    status.needed = max(status.needed, published.status.needed);
    status.staticNeeded = max(status.staticNeeded, published.status.staticNeeded);
  }
  published = Published(status, 1u);
}
