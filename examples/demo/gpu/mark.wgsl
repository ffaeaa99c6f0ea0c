// Gives a mark to each object in a list, and counts those that did not have it yet.
struct Job { mark: u32, idsPerEntry: u32, maxIds: u32 }

@group(0) @binding(0) var<storage> job: Job;
@group(0) @binding(1) var<storage> status: PassStatus;
@group(0) @binding(2) var<storage> ids: array<u32>;
@group(0) @binding(3) var<storage, read_write> marks: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> totals: array<atomic<u32>>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn markList(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let count = min(status.written * job.idsPerEntry, job.maxIds);
  var marked = 0u;
  for (var at = thread.x; at < count; at += groups.x * WORKGROUP_SIZE) {
    // A ray that hits nothing has no object's id.
    if ids[at] >= arrayLength(&marks) { continue; }
    marked += u32((atomicOr(&marks[ids[at]], job.mark) & job.mark) == 0u);
  }
  if marked > 0u { atomicAdd(&totals[firstTrailingBit(job.mark)], marked); }
}
