// Writes each mesh's best box or sphere, padded by a bound on all the rounding that went into it.
#include "compare.wgsl"
#include "finish.wgsl"

struct Params { decodeError: f32, alwaysKeep: Flag }
@bind var<storage> slabs: array<u32>;
@bind var<storage> fits: array<Fit>;
@span var<storage, read_write> output: array<u32>;
@bind var<storage, read_write> report: Report;

// Covers flushed subnormals and decoding. A mesh that is exactly one point needs neither.
fn absolutePadding(mesh: u32) -> f32 {
  let box = readSlabs(mesh, 0);
  let flushing = select(TINY_LENGTH, 0f, all(orderKeys(box.lo) == orderKeys(box.hi)));
  return flushing + 2 * params.decodeError * largestOf(max(abs(box.lo), abs(box.hi)));
}

#if $SPHERE
fn fittedVolume(mesh: u32) -> Sphere {
  let fit = withCandidateCompared(mesh, params.alwaysKeep != 0u);
  let radius = fit.best.hi * (1 + 2 * ROUNDING_SLACK);
  let unscale = inverseOfScale(fit.scale);
  return Sphere(spoiltIf(productOverflows(radius, vec3f(unscale)), fit.best.centre), radius.x * unscale + absolutePadding(mesh));
}
#else
fn fittedVolume(mesh: u32) -> Obb {
  let fit = withCandidateCompared(mesh, params.alwaysKeep != 0u);
  let axes = fit.best.axes;
  let unscale = inverseOfScale(fit.scale);
  // The centre is rounded first, and the extents are taken from where it landed.
  let travel = (axes * (0.5 * (fit.best.lo + fit.best.hi))) * unscale;
  let centre = settled(fromOrderKeys(select(orderKeys(fit.origin + travel), orderKeys(fit.origin), travel == vec3f(0))));
  let shift = toLocal(centre, fit.origin, fit.scale) * axes;
  let half = max(fit.best.hi - shift, shift - fit.best.lo);
  // An axis picks up error from another's length as far as they share coordinates (eight roundings),
  // and as far as they are not quite perpendicular.
  let magnitudes = magnitudesOfColumns(axes);
  let rounding = ((magnitudes * (half + 2 * abs(shift))) * magnitudes + half) * ROUNDING_SLACK;
  let gram = transpose(axes) * axes - WORLD_AXES;
  let skew = abs(gram[0]) * half.x + abs(gram[1]) * half.y + abs(gram[2]) * half.z;
  let extents = half + rounding + skew;
  let overflows = productOverflows(extents, vec3f(unscale))
    || largestOf(abs(shrunk(fit.origin) + shrunk(travel))) > LARGEST_FLOAT * SHRINK;
  return Obb(spoiltIf(overflows, centre), scaledColumns(axes, extents * unscale + absolutePadding(mesh)));
}
#end
