// Adds to the status of the encode in progress, which the kernel binds as `report`. It has the layout of PassStatus.
#include "../lib/status.wgsl"

struct Report {
  written: atomic<u32>,
  needed: atomic<u32>,
  invalid: atomic<u32>,
  flags: atomic<u32>,
  firstInvalid: atomic<u32>,
  serial: u32,
  staticWritten: atomic<u32>,
  staticNeeded: atomic<u32>,
}

fn reportSeveralInvalid(count: u32, lowestIndex: u32) {
  atomicAdd(&report.invalid, count);
  atomicMax(&report.firstInvalid, ~lowestIndex);
}

fn reportInvalid(index: u32) { reportSeveralInvalid(1u, index); }

fn reportFlag(flag: u32) { atomicOr(&report.flags, flag); }

fn reportWritten(count: u32) {
  atomicStore(&report.written, count);
  atomicStore(&report.needed, count);
}
