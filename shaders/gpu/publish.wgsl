// Ends every encode: merges its report into the status. Flags and the highest `needed` stay until the
// host has read them, which it marks by clearing `unread`.
#include "each-thread.wgsl"
#include "../lib/outputs.wgsl"

struct Published { status: PassStatus, unread: u32, lastSerialInSlot: array<u32> }

@param serial: u32;
@param slot: u32;
// Set for an encode that has no results of its own, and leaves the status alone.
@param aside: u32;
@bind var<storage, read_write> report: PassStatus;
@bind var<storage, read_write> published: Published;

fn main(thread: u32) {
  var status = report;
  status.serial = params.serial;
  // Commands run once, so the same serial twice means that a later encode took this one's slot.
  if published.lastSerialInSlot[params.slot] == params.serial { status.flags |= STATUS_INPUTS_OVERWRITTEN; }
  published.lastSerialInSlot[params.slot] = params.serial;
  report = status;
  if params.aside != 0u { return; }
  if published.unread != 0u {
    status.flags |= published.status.flags;
    status.needed = max(status.needed, published.status.needed);
    status.staticNeeded = max(status.staticNeeded, published.status.staticNeeded);
  }
  published.status = status;
  published.unread = 1u;
}
