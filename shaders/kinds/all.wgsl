#include "sphere.wgsl"
#include "aabb.wgsl"
#include "obb.wgsl"
#include "dop.wgsl"
