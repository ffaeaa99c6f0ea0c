// Fills a small block of the pyramid's lowest levels from the depth texture. Depth is bound as plain floats, which
// compatibility-level devices can load too.
#include "reduce.wgsl"
// `plain`, `multisampled`, `layered` or `cube`.
#option TEXTURE: word

// `farthest` is the nearness of the far plane.
struct Params { top: u32, left: u32, upper: u32, layer: u32, sign: f32, farthest: f32 }
@bind var<uniform> depthView: DepthView;
@bind var<storage, read_write> pyramid: Pyramid;
@bind var plain: texture_2d<f32>;
@bind var multisampled: texture_multisampled_2d<f32>;
@bind var layered: texture_2d_array<f32>;
@bind var cube: texture_cube<f32>;
@bind var nearest: sampler;

// What lies beyond the far plane may be clamped onto it, so a sample there hides nothing.
const HIDES_NOTHING = -1e30f;

// A cube's texels cannot be loaded, only sampled. This leads to the middle of one, on the face that is the layer.
fn directionOf(pixel: vec2u) -> vec3f {
  let across = vec2f(2u * pixel + 1u) / vec2f(textureDimensions(cube)) - 1;
  let side = select(1f, -1f, params.layer % 2u == 1u);
  if params.layer < 2u { return vec3f(side, -across.y, -side * across.x); }
  if params.layer < 4u { return vec3f(across.x, side, side * across.y); }
  return vec3f(side * across.x, -across.y, side);
}

fn nearnessAt(pixel: vec2u) -> f32 {
#if $TEXTURE == multisampled
  var least = 1f;
  for (var sample = 0u; sample < textureNumSamples(multisampled); sample++) {
    least = min(least, params.sign * textureLoad(multisampled, pixel, sample).x);
  }
  return least;
#end
#if $TEXTURE == layered
  return params.sign * textureLoad(layered, pixel, params.layer, 0).x;
#end
#if $TEXTURE == cube
  return params.sign * textureSampleLevel(cube, nearest, directionOf(pixel), 0).x;
#end
#if $TEXTURE == plain
  return params.sign * textureLoad(plain, pixel, 0).x;
#end
}

fn main(thread: u32) {
  let own = texelOfThread(thread, params.top);
  let side = 1u << params.top;
  for (var step = 0u; step < side * side; step++) {
    let texel = min(own * side + vec2u(step & (side - 1u), step >> params.top), sizeOfLevel(0) - 1u);
    let nearness = nearnessAt(texel + vec2u(params.left, params.upper));
    pyramid.texels[texelAt(0, texel)] = select(nearness, HIDES_NOTHING, nearness <= params.farthest);
  }
  reduceUnder(own, 0, params.top);
}
