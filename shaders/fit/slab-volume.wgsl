// Makes an AABB or k-DOP, rounded outward, of the extremes that the kernel's `readSlabs(mesh, group)` gives. Those of the
// slanted groups are in quarters. `params.decodeError` is how far a decoded coordinate may lie from its exact value.
#include "../kinds/chosen.wgsl"

fn fittedBox(mesh: u32) -> Aabb {
  let box = readSlabs(mesh, 0);
  if params.decodeError == 0 { return box; }
  // Normalised values stay within ±1, and -1, 0 and 1 are exact.
  let lo = select(box.lo - abs(box.lo) * params.decodeError, box.lo, abs(box.lo) == vec3f(1));
  let hi = select(box.hi + abs(box.hi) * params.decodeError, box.hi, abs(box.hi) == vec3f(1));
  return Aabb(lo, hi);
}

// Undoes the quartering. A slab that overflows makes the volume invalid.
fn fittedSlabs(mesh: u32, group: u32, error: f32) -> Aabb {
  let quarters = readSlabs(mesh, group);
  let box = Aabb(
    fromOrderKeys(-keysTimesPowerOfTwo(keysAbove(settledScalar(error) - quarters.lo), 2)),
    fromOrderKeys(keysTimesPowerOfTwo(keysAbove(settledScalar(error) + quarters.hi), 2)),
  );
  return Aabb(box.lo, spoiltIf(!isBounded(box), box.hi));
}

#if $Shape == Dop
fn fittedVolume(mesh: u32) -> Dop {
  let box = fittedBox(mesh);
  let magnitude = sumOf(settled(max(abs(box.lo), abs(box.hi)) * 0.25));
  // A sum of two rounds once, which the step to the next float covers. A sum of three rounds twice more.
  let edgeError = magnitude * params.decodeError;
  let cornerError = edgeError + magnitude * 0x1p-22f;
  return Dop(
    $WORDS,
    box,
    fittedSlabs(mesh, 1, cornerError),
    fittedSlabs(mesh, 2, cornerError),
    fittedSlabs(mesh, 3, edgeError),
    fittedSlabs(mesh, 4, edgeError),
  );
}
#else
fn fittedVolume(mesh: u32) -> Aabb { return fittedBox(mesh); }
#end
