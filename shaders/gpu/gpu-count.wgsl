// A count that only the GPU knows, with the indirect arguments of each dispatch that depends on it.
#include "../lib/outputs.wgsl"
#export GpuCount MAX_LAUNCHES

const MAX_LAUNCHES = 16u;
// The least that any device allows.
const MAX_GROUPS_IN_A_ROW = 65535u;

// For each `per` items, `times` threads, and `extra` more. A launch that is not in use is all zero.
struct Launch { per: u32, times: u32, extra: u32, workgroup: u32 }
alias Launches = array<Launch, MAX_LAUNCHES>;

struct GpuCount { count: u32, workgroups: array<vec4u, MAX_LAUNCHES> }

fn dividedUp(count: u32, per: u32) -> u32 { return (count + per - 1u) / per; }

// An indirect dispatch that is too wide does nothing at all, so a long one is folded into rows.
fn foldedIntoRows(groups: u32) -> vec3u {
  let rows = max(dividedUp(groups, MAX_GROUPS_IN_A_ROW), 1u);
  return vec3u(dividedUp(groups, rows), rows, 1);
}

fn workgroupsFor(count: u32, launch: Launch) -> vec4u {
  let threads = dividedUp(count, launch.per) * launch.times + launch.extra;
  return vec4u(foldedIntoRows(dividedUp(threads, launch.workgroup)), 0);
}

// For a user's kernel with a thread for each item.
fn dispatchArgsFor(count: u32, workgroup: u32) -> DispatchArgs {
  let groups = foldedIntoRows(dividedUp(count, workgroup));
  return DispatchArgs(groups.x, groups.y, groups.z);
}
