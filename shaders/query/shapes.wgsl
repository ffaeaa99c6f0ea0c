// All that a query asks of a shape.
#include "gaps.wgsl"
#include "hits.wgsl"
