// Unmarks those of a few objects in one view that lie wholly behind a pyramid's depth. It starts from the 2 by 2 texels
// that hold an object, and looks closer wherever one of them does not hide it, down to single pixels.
#include "../cull/marks.wgsl"
#include "../gpu/each-thread.wgsl"
#include "../kinds/chosen.wgsl"
#include "footprint.wgsl"
// Objects that a thread takes: a power of two up to 32.
#option RUN: number

// Unless it `seesAll`, the pyramid is from another view than the culler's, and knows nothing beyond its edges.
struct Params { view: u32, serial: u32, seesAll: Flag }
@count var<uniform> objectCount: u32;
@bind var<uniform> depthView: DepthView;
@span var<storage> volumes: array<u32>;
@bind var<storage> pyramid: Pyramid;
@bind var<storage, read_write> marks: array<atomic<u32>>;
@bind var<storage, read_write> sums: array<atomic<u32>>;

// An object that takes more than this to judge is kept.
const MOST_TEXELS = 256u;

fn mayShow(footprint: Footprint) -> bool {
  let screen = vec2f(sizeOfLevel(0));
  let leavesScreen = any(footprint.lo.xy < vec2f(0)) | any(footprint.hi.xy > screen);
  if !footprint.bounded | (leavesScreen & (params.seesAll == 0u)) { return true; }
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

fn keepsMark(object: u32, view: u32) -> bool { return mayShow(footprintOf(hullOf$Shape(load$Kind(readVolume(object))))); }

fn main(run: u32) {
  // A pyramid whose commands have not run yet hides nothing.
  if run * $RUN >= objectCount() || pyramid.serial != params.serial { return; }
  recheckMarks(params.view, run * $RUN, min((run + 1u) * $RUN, objectCount()));
}
