// How much a search may do that finds no pair.

/** 32 nodes of a long walk cost about as much as one test of two volumes. */
const VISIT_BITS = 5;
/** The most nodes that the default lets long walks visit. Many more, and a driver would reset the device. */
const MOST_VISITS = 2 ** 31;

/** The most tests that may fail, and the log of how many nodes of a long walk count as one. */
export function wasteAllowed(given: number | undefined, objects: number) {
  if (given !== undefined) return { maxWastedTests: given, visitBits: VISIT_BITS };
  const maxWastedTests = Math.min(2 ** 25 + 256 * objects, MOST_VISITS);
  return { maxWastedTests, visitBits: Math.min(Math.floor(Math.log2(MOST_VISITS / maxWastedTests)), VISIT_BITS) };
}
