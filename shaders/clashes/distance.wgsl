// Whether two triangles come within a true distance. The overlap test alone judges a margin axis by axis, and so lets
// corners reach further.
#include "../kinds/overlap.wgsl"

fn thrice(point: vec3f) -> mat3x3f { return mat3x3f(point, point, point); }

// For triangles that do not cross, the closest points are a corner and a face, or two edges. Each such pair of features
// is a triangle or a parallelogram of differences, whose distance from the origin is theirs. No coordinate is over 1.
fn featuresWithin(first: mat3x3f, second: mat3x3f, margin: f32) -> bool {
  var a = first;
  var b = second;
  var within = false;
  var step = 0u;
  loop {
    // Eight steps for each corner and edge of a: two halves of three parallelograms, and two faces.
    let stage = step % 8u;
    var differences = mat3x3f(a[0] - b[0], a[1] - b[1], select(a[0] - b[1], a[1] - b[0], stage % 2u == 0u));
    if stage == 6u { differences = thrice(a[0]) - b; }
    if stage == 7u {
      differences = a - thrice(b[0]);
      a = cycled(a);
    }
    if stage % 2u == 1u { b = cycled(b); }
    differences = settledColumns(differences);
    within = withinRadius(offsetToTriangle(differences), margin + largestEntry(differences) * (4 * ROUNDING_SLACK));
    step++;
    continuing { break if within || step == 24u; }
  }
  return within;
}

fn trianglesWithin(a: mat3x3f, b: mat3x3f, margin: f32) -> bool {
  return overlapTriangleTriangle(a, b, margin) && (featuresWithin(a, b, margin) || overlapTriangleTriangle(a, b, 0));
}
