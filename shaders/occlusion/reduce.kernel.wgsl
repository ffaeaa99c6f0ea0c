// Builds a few more levels of the pyramid. The last dispatch marks it as that of this encode.
#include "reduce.wgsl"

struct Params { below: u32, top: u32, serial: u32 }
@bind var<uniform> depthView: DepthView;
@bind var<storage, read_write> pyramid: Pyramid;

fn main(thread: u32) {
  reduceUnder(texelOfThread(thread, params.top), params.below, params.top);
  if thread == 0u && params.top == depthView.topLevel { pyramid.serial = params.serial; }
}
