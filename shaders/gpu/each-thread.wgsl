// The entry point of a kernel whose threads work alone. It calls `main(thread)`.
#include "entry.wgsl"

@compute @workgroup_size(LANES) fn entry(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) lane: u32,
) {
  let thread = groupIndex(group, groups) * LANES + lane;
  if thread < params.threads && inputsAreFresh() { main(thread); }
}
