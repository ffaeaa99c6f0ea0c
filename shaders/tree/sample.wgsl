// What the one team that samples a set keeps meanwhile.
#export SortedSamples FRAME_SAMPLES

const MAX_SAMPLES = 1024u;
const FRAME_SAMPLES = 64u;

// Each sample has a key to sort by, and the bits of a half-size.
struct SortedSamples { sorted: array<vec2i, MAX_SAMPLES>, places: array<u32, MAX_SAMPLES> }
// The half-axes are scaled to about 1. A sample that is missing is all zero.
struct SampledBoxes { axes: array<mat3x3f, FRAME_SAMPLES>, centres: array<vec4f, FRAME_SAMPLES> }

// One object from each of `samples` stretches of the input, at a scrambled place so that no pattern in the input
// lines up with the sample. Each `draw` is another sample. It is FREE_SLOT if the stretch has no object.
fn sampledObject(slot: u32, samples: u32, count: u32, draw: u32) -> u32 {
  let whole = count / samples;
  let extra = count % samples;
  let stretch = whole + u32(slot < extra);
  let place = (((slot * slot * 0x9e3779b1u) >> 8u) + draw * (stretch / 2u)) % max(stretch, 1u);
  return select($FREE_SLOTu, slot * whole + min(slot, extra) + place, stretch > 0u);
}
