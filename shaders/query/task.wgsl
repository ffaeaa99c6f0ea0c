// What the kernels for rays and for nearest volumes share.
#include "../gpu/report.wgsl"
#export QueryTask VISITS_IN_A_CHARGE

struct QueryTask { query: u32, mask: u32, ignoreGroup: u32, world: u32 }

// Few walks are long enough to touch the shared total at all.
const VISITS_IN_A_CHARGE = 1024u;

// Charges a walk's visits to the kernel's `spent`, and tells whether it may go on.
fn chargeVisits(visits: u32, budget: u32) -> bool {
  let charges = visits / VISITS_IN_A_CHARGE;
  if charges == 0u || atomicAdd(&spent, charges) + charges <= budget { return true; }
  reportFlag(STATUS_OVER_BUDGET);
  return false;
}
