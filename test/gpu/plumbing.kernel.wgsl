#include "../../shaders/gpu/each-thread.wgsl"

struct Params { signed: i32, four: vec4f, flag: Flag }
@count var<uniform> itemCount: u32;
@bind var source: texture_2d<u32>;
@bind var copy: texture_storage_2d<r32uint, write>;
@bind var<storage, read_write> output: array<i32>;

fn main(item: u32) {
  if item >= itemCount() { return; }
  output[item] = i32(item) + params.signed / 2 + i32(params.four.w) + i32(params.flag);
  if item == 0u { textureStore(copy, vec2u(), textureLoad(source, vec2u(), 0) + 1u); }
}
