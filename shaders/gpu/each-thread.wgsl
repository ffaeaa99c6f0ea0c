// The entry point of a kernel whose threads work alone. It calls `main(thread)`.
#include "fresh.wgsl"

@compute @workgroup_size($WORKGROUP)
fn entry(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) lane: u32,
) {
  let thread = (group.y * groups.x + group.x) * $WORKGROUP + lane;
  if thread < params.threads && inputsAreFresh() { main(thread); }
}
