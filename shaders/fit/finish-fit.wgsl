// Writes each mesh's best box or sphere, padded by a bound on all the rounding that went into it.
#include "finish.wgsl"
#include "verdict.wgsl"

// Covers flushed subnormals and decoding. A mesh that is exactly one point needs neither.
fn absolutePadding(mesh: u32) -> f32 {
  let box = readSlabs(mesh, 0);
  let flushing = select(TINY_LENGTH, 0f, all(orderKeys(box.lo) == orderKeys(box.hi)));
  return flushing + 2 * params.decodeError * largestOf(max(abs(box.lo), abs(box.hi)));
}

#if $SPHERE
fn fittedVolume(mesh: u32) -> Sphere {
  let fit = judged(mesh);
  return Sphere(fit.best.centre, fit.best.hi.x * (1 + ROUNDING_SLACK) * inverseOfScale(fit.scale) + absolutePadding(mesh));
}
#end
#if !$SPHERE
fn fittedVolume(mesh: u32) -> Obb {
  let fit = judged(mesh);
  let axes = fit.best.axes;
  let unscale = inverseOfScale(fit.scale);
  // The centre is rounded first, and the extents are taken from where it landed.
  let travel = (axes * (0.5 * (fit.best.lo + fit.best.hi))) * unscale;
  let centre = settled(fromOrderKeys(select(orderKeys(fit.origin + travel), orderKeys(fit.origin), travel == vec3f(0))));
  let shift = toLocal(centre, fit.origin, fit.scale) * axes;
  let half = max(fit.best.hi - shift, shift - fit.best.lo);
  // An axis picks up error from another's length as far as they share coordinates (eight roundings),
  // and as far as they are not quite perpendicular.
  let magnitudes = mat3x3f(abs(axes[0]), abs(axes[1]), abs(axes[2]));
  let rounding = ((magnitudes * (half + 2 * abs(shift))) * magnitudes + half) * (0.5 * ROUNDING_SLACK);
  let gram = transpose(axes) * axes - WORLD_AXES;
  let skew = abs(gram[0]) * half.x + abs(gram[1]) * half.y + abs(gram[2]) * half.z;
  let extents = (half + rounding + skew) * unscale + absolutePadding(mesh);
  return Obb(centre, mat3x3f(axes[0] * extents.x, axes[1] * extents.y, axes[2] * extents.z));
}
#end
