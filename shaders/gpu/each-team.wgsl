// The entry point of a kernel whose lanes work in teams. It calls `main(team, lane)`. On a GPU a team is a workgroup.
// On a software adapter it is one thread, and should keep no arrays in workgroup memory: each kilobyte takes about a
// second to compile.
#include "entry.wgsl"
#option COOPERATIVE: flag

const TEAM = select(1u, LANES, $COOPERATIVE);

#if $COOPERATIVE
fn waitForTeam() { workgroupBarrier(); }
fn waitForTeamStorage() { storageBarrier(); }
#else
fn waitForTeam() {}
fn waitForTeamStorage() {}
#end

@compute @workgroup_size(LANES) fn entry(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) lane: u32,
) {
  let index = groupIndex(group, groups);
#if $COOPERATIVE
  if index * LANES < params.threads && inputsAreFresh() { main(index, lane); }
#else
  if index * LANES + lane < params.threads && inputsAreFresh() { main(index * LANES + lane, 0); }
#end
}
