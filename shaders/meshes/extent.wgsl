// How far some boxes of a mesh reach along three directions.
#include "set.wgsl"

struct Extent { lo: vec3f, hi: vec3f }
const NO_EXTENT = Extent(vec3f(0x1p126f), vec3f(-0x1p126f));

fn leastOfFour(v: vec4f) -> f32 { return min(min(v.x, v.y), min(v.z, v.w)); }
fn mostOfFour(v: vec4f) -> f32 { return max(max(v.x, v.y), max(v.z, v.w)); }
fn leastInColumns(m: mat3x4f) -> vec3f { return vec3f(leastOfFour(m[0]), leastOfFour(m[1]), leastOfFour(m[2])); }
fn mostInColumns(m: mat3x4f) -> vec3f { return vec3f(mostOfFour(m[0]), mostOfFour(m[1]), mostOfFour(m[2])); }

// Takes in the boxes of a node's children, as seen from `origin`.
fn withBoxesOf(extent: Extent, node: MeshNode, origin: vec3f, directions: mat3x3f) -> Extent {
  var spans = spansOf(node, transpose(halfAxesOf(node)) * directions);
#for axis in 0..3
  spans.reaches[$axis] = select(spans.reaches[$axis], NO_EXTENT.hi.xxxx, node.lo[0] > node.hi[0]);
#end
  let shift = settled(node.centre - origin) * directions;
  return Extent(min(extent.lo, leastInColumns(spans.middles - spans.reaches) + shift), max(extent.hi, mostInColumns(spans.middles + spans.reaches) + shift));
}
