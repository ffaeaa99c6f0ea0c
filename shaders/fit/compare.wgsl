#include "candidates.wgsl"
#include "slabs.wgsl"

// A mesh's entry in the kernel's `fits`, with its measured candidate taken into account. `alwaysKeep` is for a
// candidate that has nothing to beat: a covariance box, or the first sphere.
fn withCandidateCompared(mesh: u32, alwaysKeep: bool) -> Fit {
  var fit = fits[mesh];
  if fit.done != 0u { return fit; }
  let measured = readSlabs(mesh, MEASURED);
  fit.candidate.lo = measured.lo;
  fit.candidate.hi = select(measured.hi, sqrt(abs(measured.hi)), $SPHERE);
  let cost = costOf(fit.candidate);
  // A gain within rounding is not worth giving up an axis-aligned box for.
  if alwaysKeep || cost < costOf(fit.best) * (1 - 2e-6) { fit.best = fit.candidate; }
  fit.done = u32(cost <= fit.promised * select(1.002, 1.0005, $SPHERE));
  return fit;
}
