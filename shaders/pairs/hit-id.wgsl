// The id of a leaf that a walk has hit, from the kernel's `leaves` or `twinLeaves`.
#include "../tree/twin.wgsl"
#option TWINNED: flag

fn idOfHit(leaf: u32, mark: u32) -> u32 {
#if $TWINNED
  if (mark & IN_TWIN) != 0u { return twinLeaves[leaf].id; }
#end
  return leaves[leaf].id;
}
