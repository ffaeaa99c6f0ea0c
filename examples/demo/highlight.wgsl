// Marks both objects of each pair.
@group(0) @binding(0) var<storage> status: PassStatus;
@group(0) @binding(1) var<storage> pairs: array<Pair>;
@group(0) @binding(2) var<storage, read_write> overlapping: array<atomic<u32>>;

@compute @workgroup_size(64)
fn highlight(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let index = id.y * groups.x * 64u + id.x;
  if index >= status.written { return; }
  atomicStore(&overlapping[pairs[index].x], 1u);
  atomicStore(&overlapping[pairs[index].y], 1u);
}
