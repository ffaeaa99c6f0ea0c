// Tests a footprint against the kernel's `pyramid`. It starts from the 2 by 2 texels that hold the footprint, and looks
// closer wherever one of them does not hide it, down to single pixels.
#include "footprint.wgsl"

// An object that takes more than this to judge is kept.
const MOST_TEXELS = 256u;

// Unless it `seesAll`, the pyramid is from another view than the one being culled, and knows nothing beyond its edges.
fn mayShow(footprint: Footprint, seesAll: bool) -> bool {
  let screen = vec2f(sizeOfLevel(0));
  let leavesScreen = any(footprint.lo.xy < vec2f(0)) | any(footprint.hi.xy > screen);
  if !footprint.bounded | (leavesScreen & !seesAll) { return true; }
  if any(footprint.hi.xy < vec2f(0)) | any(footprint.lo.xy > screen) { return false; }
  let first = vec2u(clamp(footprint.lo.xy, vec2f(0), screen - 1));
  let last = vec2u(clamp(footprint.hi.xy, vec2f(0), screen - 1));
  let top = min(firstLeadingBit(max(last.x - first.x, last.y - first.y) | 1u) + 1u, depthView.topLevel);

  var level = top;
  var texel = first >> vec2u(top);
  for (var visited = 0u; visited < MOST_TEXELS; visited++) {
    let start = texel << vec2u(level);
    let end = (texel + 1u) << vec2u(level);
    let reaches = all((start <= last) & (end > first))
      && reachesInto(footprint, vec2f(start), vec2f(end), pyramid.texels[texelAt(level, texel)]);
    if reaches {
      if level == 0u { return true; }
      level--;
      texel *= 2u;
      continue;
    }
    // Climbs out of each block of four that this texel ends, and steps to the next.
    let climb = min(countTrailingZeros(~(texel.x & texel.y)), top - level);
    level += climb;
    texel >>= vec2u(climb);
    let rowStart = select(texel.x & ~1u, first.x >> top, level == top);
    let rowEnd = select(texel.x | 1u, last.x >> top, level == top);
    texel = select(vec2u(texel.x + 1u, texel.y), vec2u(rowStart, texel.y + 1u), texel.x == rowEnd);
    if level == top && texel.y > (last.y >> top) { return false; }
  }
  return true;
}
