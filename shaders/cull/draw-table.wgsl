#export Draw Viewer DRAW_BITS NO_DRAW POOLED Stretch

// The capacity of a draw whose ids stay in the pool, which has those of all the sorted entries.
const POOLED = 0xffffffffu;

struct Draw {
  // The indirect arguments but for the instances.
  elements: u32,
  firstElement: u32,
  baseVertex: u32,
  indexed: u32,
  // The draw that has this one's ids: most often itself. The fields below are an owner's.
  owner: u32,
  capacity: u32,
  coarser: u32,
  coarserBelow: f32,
  firstId: u32,
}

// One view's and draw's part of the sorted entries, and where its ids start in the span that it is drawn with.
struct Stretch { start: u32, length: u32, offset: u32 }

// Who judges sizes in one view. `eye.w` is 0 for an orthographic view, where distance does not matter.
struct Viewer { eye: vec4f, sizeScale: f32, minSize: f32 }

// Sorting on the low half of a key brings a draw's instances together, still in order of view and id.
const DRAW_BITS = 16u;
const NO_DRAW = (1u << DRAW_BITS) - 1u;
fn drawKey(draw: u32, view: u32) -> u32 { return (view << DRAW_BITS) | draw; }
fn drawOfKey(key: u32) -> u32 { return key & NO_DRAW; }
fn viewOfKey(key: u32) -> u32 { return key >> DRAW_BITS; }
