// What the passes write, for shaders that read it.
#include "status.wgsl"
#export DispatchArgs DrawIndexedArgs

alias Pair = vec2u;

struct DispatchArgs { x: u32, y: u32, z: u32 }
struct DrawArgs { vertexCount: u32, instanceCount: u32, firstVertex: u32, firstInstance: u32, unused: u32 }
struct DrawIndexedArgs {
  indexCount: u32,
  instanceCount: u32,
  firstIndex: u32,
  baseVertex: i32,
  firstInstance: u32,
}
