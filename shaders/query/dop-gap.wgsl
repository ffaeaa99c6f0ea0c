// The way from a point to the nearest point of a k-DOP. It starts at the point, and takes in one face after another,
// letting go of those that no longer hold it (Goldfarb and Idnani, 1983). Each step only lengthens the way, so stopping
// early errs toward nearness. The normals are small integers, so it is known exactly whether they are independent.
#include "beam.wgsl"

// Room for the sums of a step, at the far end of float32.
const DOP_SHRINK = 0x1p-8f;
const MOST_DOP_STEPS = 96;

// The way must have a dot product of at least `height` with `normal`.
struct DopFace { normal: vec3f, height: f32 }

// The heights that a group's lower and upper faces ask of the way. The shrunk point is the sum of `parts`.
fn heightsOfSlabs(slabs: Aabb, normals: mat3x3f, exists: bool, parts: mat3x3f) -> mat2x3f {
  var below = shrunkKeys(orderKeys(slabs.lo), vec3i(0));
  var above = -shrunkKeys(orderKeys(slabs.hi), vec3i(0));
#for k in 0..3
  below = settled(below - settled(parts[$k] * normals));
  above = settled(above + settled(parts[$k] * normals));
#end
  return mat2x3f(
    select(vec3f(-FARTHEST), settled(below * DOP_SHRINK), areFinite(bitcast<vec3u>(slabs.lo)) & vec3(exists)),
    select(vec3f(-FARTHEST), settled(above * DOP_SHRINK), areFinite(bitcast<vec3u>(slabs.hi)) & vec3(exists)),
  );
}

// The face that the way falls shortest of, among a group's and the one so far. Its height is what is lacking.
fn worstFace(soFar: DopFace, heights: mat2x3f, normals: mat3x3f, way: vec3f) -> DopFace {
  let reached = settled(way * normals);
  let below = settled(heights[0] - reached);
  let above = settled(heights[1] + reached);
  let lacking = max(below, above);
  let most = largestOf(lacking);
  let slab = select(select(vec3f(0, 0, 1), vec3f(0, 1, 0), lacking.y == most), vec3f(1, 0, 0), lacking.x == most);
  let normal = normals * select(-slab, slab, below >= above);
  return DopFace(select(soFar.normal, normal, most > soFar.height), max(most, soFar.height));
}

// Slabs that share no point, as rounding can leave those of a flat shape, are all widened until they do.
fn wayToDop(spot: vec3f, dop: Dop) -> vec3f {
  let coarse = coarsePart(spot);
  let rest = settled(spot - coarse);
  let fine = settled(rest - coarsePart(rest));
  let parts = mat3x3f(coarse, coarsePart(rest), fine);
  let axes = heightsOfSlabs(dop.axes, WORLD_AXES, true, parts);
  let diagonal = heightsOfSlabs(dop.diagonal, DOP_DIAGONAL, hasCorners(dop.k), parts);
  let corners = heightsOfSlabs(dop.corners, DOP_CORNERS, hasCorners(dop.k), parts);
  let sums = heightsOfSlabs(dop.sums, DOP_SUMS, hasEdges(dop.k), parts);
  let differences = heightsOfSlabs(dop.differences, DOP_DIFFERENCES, hasEdges(dop.k), parts);

  var way = vec3f(0);
  var widening = 0f;
  // The normals of the faces that hold the way, with zeros for none. The way is their mix by `weights`, plus the new one's.
  var held = mat3x3f();
  var weights = vec3f(0);
  var face = DopFace(vec3f(0), 0);
  var newWeight = 0f;
  var isNew = true;
  for (var step = 0; step < MOST_DOP_STEPS; step++) {
    let doubt = (largestOf(abs(way)) + widening + largestOf(abs(fine)) * DOP_SHRINK) * ROUNDING_SLACK + 0x1p-110f;
    if isNew {
      face = worstFace(DopFace(vec3f(0), -FARTHEST), axes, WORLD_AXES, way);
      face = worstFace(worstFace(face, diagonal, DOP_DIAGONAL, way), corners, DOP_CORNERS, way);
      face = worstFace(worstFace(face, sums, DOP_SUMS, way), differences, DOP_DIFFERENCES, way);
      face.height -= widening;
      newWeight = 0;
      if face.height <= doubt { break; }
    }

    // The new normal, times `volume`, is a mix of those held by `shares`, and a `free` part across them.
    let isVacant = halfSpan(transpose(held)) == vec3f(0);
    let gram = transpose(held) * held + scaledColumns(WORLD_AXES, vec3f(isVacant));
    let volume = signedVolume(gram);
    let shares = mat3x3f(cross(gram[1], gram[2]), cross(gram[2], gram[0]), cross(gram[0], gram[1])) * (face.normal * held);
    let free = face.normal * volume - held * shares;
    let rise = dot(free, face.normal);
    let toRelease = select(vec3f(FARTHEST), weights / max(shares, vec3f(1)), shares > vec3f(0));
    let toMeet = select(FARTHEST, face.height / max(rise, 1), rise > 0);
    let stride = min(toMeet, smallestOf(toRelease));
    if stride == FARTHEST {
      widening += face.height * (volume / (volume + sumOf(abs(shares)))) + 0.25 * doubt;
      way = vec3f(0);
      held = mat3x3f();
      weights = vec3f(0);
      isNew = true;
      continue;
    }

    way = settled(way + free * stride);
    face.height = max(face.height - rise * stride, 0);
    newWeight += volume * stride;
    isNew = stride == toMeet;
    let may = select(toRelease == vec3f(stride), isVacant, isNew);
    let changes = vec3(may.x, may.y & !may.x, may.z & !may.x & !may.y);
    let normal = select(vec3f(0), face.normal, isNew);
    held = mat3x3f(select(held[0], normal, changes.x), select(held[1], normal, changes.y), select(held[2], normal, changes.z));
    weights = select(max(weights - shares * stride, vec3f(0)), vec3f(select(0f, newWeight, isNew)), changes);
  }
  return clamp(way, vec3f(-FARTHEST * DOP_SHRINK), vec3f(FARTHEST * DOP_SHRINK)) * (1 / DOP_SHRINK);
}
