// Copies the items that a list of ids names, one after another, a word at a time.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../gpu/share.wgsl"

struct Params { itemWords: u32, itemCount: u32 }
@count var<uniform> idCount: u32;
@span var<storage> ids: array<u32>;
@span var<storage> items: array<u32>;
@span var<storage, read_write> output: array<u32>;
@bind var<storage, read_write> report: Report;

fn main(thread: u32) {
  if thread == 0u { reportWritten(idCount()); }
  let share = shareOf(thread, params.threads, 0, idCount() * params.itemWords);
  for (var at = share.first; at < share.end; at += share.step) {
    let slot = at / params.itemWords;
    let word = at - slot * params.itemWords;
    let id = ids[idsAt(slot)];
    var value = 0u;
    if id < params.itemCount { value = items[itemsAt(id) + word]; }
    else { reportFlag(STATUS_BAD_INDEX); }
    output[outputAt(slot) + word] = value;
  }
}
