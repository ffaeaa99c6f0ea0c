#include "../../shaders/gpu/each-thread.wgsl"
#include "../../shaders/sort/prefix.wgsl"

struct Params { levels: vec4u }
@bind var<storage> sums: array<u32>;
@bind var<storage, read_write> answers: array<u32>;

fn main(index: u32) { answers[index] = sumBefore(params.levels, index); }
