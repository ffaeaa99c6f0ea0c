// A volume of the kernel's kind, as a tree sees it.
#include "../kinds/chosen.wgsl"
#include "frame.wgsl"
// Whether the tree's frame may be a turned one.
#option TURNABLE: flag

fn placingIn(frame: Frame, volume: $Shape) -> Placing {
  let hull = hullOf$Shape(volume);
#if $TURNABLE
  if frame.turned != 0u { return placingInTurned(hull, frame); }
#end
  return placingInWorld(hull);
}

fn boundsIn(frame: Frame, volume: $Shape) -> Bounds {
#if $TURNABLE
  if frame.turned != 0u {
    let placing = placingInTurned(hullOf$Shape(volume), frame);
    return boundsAbout(placing.centre, placing.halfSize);
  }
#end
  return boundsOf$Shape(volume);
}
