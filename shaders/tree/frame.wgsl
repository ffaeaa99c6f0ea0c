// The axes along which a tree bounds its objects. Boxes that are turned as a whole have tight bounds only along their
// own. Any axes will do for separating objects, so a poor choice costs time and never a pair.
#include "../kinds/common.wgsl"
#export Frame

// The origin is shrunk. Unless `turned`, the frame is the world's, and the rest means nothing.
struct Frame { origin: vec3f, turned: u32, axes: mat3x3f }

// Where a hull is and how far it reaches along each axis, in shrunk lengths.
struct Placing { centre: vec3f, halfSize: vec3f }

fn placingInWorld(hull: Hull) -> Placing { return Placing(hull.centre, halfSpan(hull.axes) + hull.radius); }

fn placingInTurned(hull: Hull, frame: Frame) -> Placing {
  let offset = settled(hull.centre - frame.origin);
  let rounding = sumOf(abs(offset) + halfSpan(hull.axes) + hull.radius) * ROUNDING_SLACK + hull.centreError;
  return Placing(settled(offset * frame.axes), extentsIn(frame.axes, hull.axes) + hull.radius + rounding);
}
