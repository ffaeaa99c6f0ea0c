// A first look at two OBBs, along the 15 axes of their full test but at a third of its cost, since every reach is a sum of
// the same 20 triple products. It is sure of all but the boxes that nearly touch, are flat, or may lie within a margin.
#include "../kinds/overlap.wgsl"

struct QuickAnswer { sure: bool, overlap: bool }

// What rounding can add to a clearance, for each unit of the two lengths that make its axis: ten roundings of up to 2.
const QUICK_TEST_ERROR = 4 * ROUNDING_SLACK;

fn normalsOf(box: mat3x3f) -> mat3x3f { return mat3x3f(cross(box[1], box[2]), cross(box[2], box[0]), cross(box[0], box[1])); }
fn lengthsOf(box: mat3x3f) -> vec3f { return vec3f(sumOf(abs(box[0])), sumOf(abs(box[1])), sumOf(abs(box[2]))); }

fn quickTestObbs(a: Obb, b: Obb, margin: f32) -> QuickAnswer {
  let gap = obbGap(a, b, 0);
  let aNormals = normalsOf(gap.a);
  let bNormals = normalsOf(gap.b);
  let aLengths = lengthsOf(gap.a);
  let bLengths = lengthsOf(gap.b);
  let aVolume = abs(dot(gap.a[0], aNormals[0]));
  let bVolume = abs(dot(gap.b[0], bNormals[0]));
  // Column i has b's half-axes along a's normal i, and a's half-axis i along b's normals.
  let alongA = magnitudesOfColumns(transpose(gap.b) * aNormals);
  let alongB = magnitudesOfColumns(transpose(bNormals) * gap.a);

  let aFaces = abs(gap.offset * aNormals) - aVolume - halfSpan(transpose(alongA));
  let bFaces = abs(gap.offset * bNormals) - bVolume - halfSpan(alongB);
  let aError = aLengths.yzx * aLengths.zxy * QUICK_TEST_ERROR + 1e-30;
  let bError = bLengths.yzx * bLengths.zxy * QUICK_TEST_ERROR + 1e-30;
  var apart = (aFaces > aError) | (bFaces > bError);
  var inside = (aFaces < -aError) & (bFaces < -bError);
  // Edges that are parallel give no axis. The faces of a well-shaped box stand in for it.
  let parallelBelow = select(-1f, aVolume * ROUNDING_SLACK, isWellShaped(gap.a));
#for i in 0..3
  {
    let aReach = alongA[($i + 1) % 3] + alongA[($i + 2) % 3];
    let edges = abs(cross(gap.offset, gap.a[$i]) * gap.b) - aReach - (alongB[$i].yzx + alongB[$i].zxy);
    let error = bLengths * (aLengths[$i] * QUICK_TEST_ERROR) + 1e-30;
    apart |= edges > error;
    inside &= (edges < -error) | (aReach <= vec3f(parallelBelow));
  }
#end
  return QuickAnswer(select(all(inside), bitcast<i32>(margin) == 0, any(apart)), !any(apart));
}
