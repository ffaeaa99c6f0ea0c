// The entry point of a kernel that calls `main(thread)` for a run of vertices, and merges what the runs of one mesh
// find by atomic maxima in its `maxima`. That gives the same bits in any order. On a GPU, the threads that share a
// workgroup's first mesh merge among themselves first, so that a large mesh's words are not fought over.
#include "../gpu/entry.wgsl"
#option COOPERATIVE: flag

var<private> firstMaximum: u32;
#if $COOPERATIVE
const MOST_MAXIMA = 32u;
var<private> ownLane: u32;
var<private> mergesInGroup: bool;
var<workgroup> groupMaxima: array<atomic<u32>, MOST_MAXIMA>;
var<workgroup> groupsFirstMaximum: u32;
#end

// `earlierRuns` is how many of the threads before this one raise the same words.
fn startRaising(first: u32, earlierRuns: u32) {
  firstMaximum = first;
#if $COOPERATIVE
  mergesInGroup = earlierRuns >= ownLane;
  if ownLane == 0u { groupsFirstMaximum = first; }
#end
}

fn raise(word: u32, value: u32) {
#if $COOPERATIVE
  if mergesInGroup {
    atomicMax(&groupMaxima[word], value);
    return;
  }
#end
  atomicMax(&maxima[firstMaximum + word], value);
}

@compute @workgroup_size(LANES) fn entry(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) lane: u32,
) {
#if $COOPERATIVE
  ownLane = lane;
#end
  let thread = groupIndex(group, groups) * LANES + lane;
  if thread < params.threads && inputsAreFresh() { main(thread); }
#if $COOPERATIVE
  workgroupBarrier();
  for (var word = lane; word < MOST_MAXIMA; word += LANES) {
    let value = atomicLoad(&groupMaxima[word]);
    if value != 0u { atomicMax(&maxima[groupsFirstMaximum + word], value); }
  }
#end
}
