#include "aabb.wgsl"
#include "obb.wgsl"
#include "point.wgsl"

alias PackedTriangle = array<u32, 9>;
// The columns are the corners.
alias Triangle = mat3x3f;

fn loadTriangle(w: PackedTriangle) -> Triangle {
  return Triangle(floatsOf(w[0], w[1], w[2]), floatsOf(w[3], w[4], w[5]), floatsOf(w[6], w[7], w[8]));
}

fn stateTriangle(w: PackedTriangle) -> u32 { return finiteState(worstOfColumns(loadTriangle(w)), w[0]); }
fn isSolidTriangle(w: PackedTriangle) -> bool { return stateTriangle(w) == VOLUME_SOLID; }

fn storeTriangle(corners: Triangle) -> PackedTriangle {
  let a = bitcast<vec3u>(corners[0]);
  let b = bitcast<vec3u>(corners[1]);
  let c = bitcast<vec3u>(corners[2]);
  return PackedTriangle(a.x, a.y, a.z, b.x, b.y, b.z, c.x, c.y, c.z);
}

fn emptyTriangle() -> PackedTriangle { return PackedTriangle(INFINITY_BITS, 0, 0, 0, 0, 0, 0, 0, 0); }

fn boundsOfTriangle(corners: Triangle) -> Bounds {
  return unite(boundsOfPoint(corners[0]), unite(boundsOfPoint(corners[1]), boundsOfPoint(corners[2])));
}

fn hullOfTriangle(corners: Triangle) -> Hull { return hullOfAabb(aabbOf(boundsOfTriangle(corners))); }

// Corner by corner, so triangles that shared a vertex still do.
fn transformTriangle(corners: Triangle, m: mat4x3f) -> Triangle {
  return Triangle(transformPoint(corners[0], m), transformPoint(corners[1], m), transformPoint(corners[2], m));
}

fn behindTriangle(corners: Triangle, plane: vec4f) -> bool {
  return behindPoint(corners[0], plane) & behindPoint(corners[1], plane) & behindPoint(corners[2], plane);
}

// From each corner to the next.
fn edgesOf(corners: Triangle) -> mat3x3f { return settledColumns(cycled(corners) - corners); }

fn liesOffEdgesTriangle(corners: Triangle, view: u32) -> bool {
  return largestEntry(corners) < 1e30 && polytopeLiesOffEdges(Obb(corners[0], edgesOf(corners)), true, view);
}
