// All that `webgpu-broadphase/wgsl` draws on. This folder holds what no kernel needs.
#include "../kinds/overlap.wgsl"
#include "../lib/eigen.wgsl"
#include "../lib/outputs.wgsl"
#include "cubic.wgsl"
#include "lines.wgsl"
#include "octant.wgsl"
