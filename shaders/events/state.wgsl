// A tracker sorts each new list of pairs, and compares it with the sorted list that it knows. Both have a bit for each pair,
// set if the other list lacks it: first the words for the new list, and then those for the known one.
#include "../lib/outputs.wgsl"
#export TrackerState Events ID_BITS

const ID_BITS = 24u;

// `known` lasts from one encode to the next. The rest is for the encode in progress.
struct TrackerState { known: u32, before: u32, now: u32 }

// A user may bind each count, so `ended` starts at byte 256.
struct Events { began: u32, @size(252) beganArgs: DispatchArgs, ended: u32, endedArgs: DispatchArgs }

fn wordsOf(pairs: u32) -> u32 { return (pairs + 31u) / 32u; }
