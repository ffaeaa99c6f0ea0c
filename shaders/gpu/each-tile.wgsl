// The entry point of a kernel whose workgroups share memory. It calls `main(tile, lane)`.
#include "fresh.wgsl"

const LANES = $WORKGROUPu;

@compute @workgroup_size(LANES)
fn entry(
  @builtin(workgroup_id) group: vec3u,
  @builtin(num_workgroups) groups: vec3u,
  @builtin(local_invocation_index) lane: u32,
) {
  let tile = group.y * groups.x + group.x;
  if tile * LANES < params.threads && inputsAreFresh() { main(tile, lane); }
}
