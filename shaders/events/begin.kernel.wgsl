// Reads the finder's status, and sizes the dispatches: for the new pairs, and for the words of both lists.
#include "../gpu/each-thread.wgsl"
#include "../gpu/gpu-count.wgsl"
#include "../gpu/report.wgsl"
#include "state.wgsl"

// `capacity` is the tracker's, or the room in `pairs` if that is less.
struct Params { capacity: u32, isStatic: Flag }
@span var<storage> status: array<u32>;
@bind var<uniform> pairLaunches: Launches;
@bind var<uniform> wordLaunches: Launches;
@bind var<storage, read_write> pairCount: GpuCount;
@bind var<storage, read_write> wordCount: GpuCount;
@bind var<storage, read_write> state: TrackerState;
@bind var<storage, read_write> report: Report;

fn main(launch: u32) {
  let at = statusAt(0);
  let found = PassStatus(status[at], status[at + 1u], 0, status[at + 3u], 0, status[at + 5u], status[at + 6u], status[at + 7u]);
  let isStatic = params.isStatic != 0u;
  let written = select(found.written, found.staticWritten, isStatic);
  let ofOtherList = select(STATUS_STATIC_OVERFLOW, STATUS_OVERFLOW, isStatic);
  let latest = found.flags & ~(found.serial >> SERIAL_BITS);
  let faults = select(0u, STATUS_BAD_INPUT, (latest & ~ofOtherList) != 0u) | select(0u, STATUS_OVERFLOW, written > params.capacity);
  let now = select(0u, written, faults == 0u);
  let words = select(0u, wordsOf(now) + wordsOf(state.known), faults == 0u);
  pairCount.workgroups[launch] = workgroupsFor(now, pairLaunches[launch]);
  wordCount.workgroups[launch] = workgroupsFor(words, wordLaunches[launch]);
  if launch > 0u { return; }
  pairCount.count = now;
  wordCount.count = words;
  state.before = state.known;
  state.now = now;
  reportFlag(faults);
  if faults != 0u { atomicStore(&report.needed, written); }
}
