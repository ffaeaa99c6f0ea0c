import findNearestSource from '../../shaders/query/find-nearest.kernel.wgsl';
import { checkK, checkMaxDistance, NEAREST_HINTS } from '../arguments/queries.js';
import { checkKind } from '../arguments/values.js';
import { buildPass } from '../gpu/pass.js';
import { createPublicPass, type PassKeys } from '../gpu/public-pass.js';
import { ANY_SPAN } from '../gpu/span.js';
import { bytesPerVolume } from '../kinds/kinds.js';
import { type BudgetMaker, inOneSubmit } from './budget.js';
import { createQueries, HARDEST_INPUTS, QUERY_INPUTS } from './queries.js';
import type { NearestFinder, NearestFinderInputs, NearestFinderOptions } from './types.js';

const KEYS: PassKeys<NearestFinderOptions, NearestFinderInputs> = {
  creator: 'createNearestFinder()',
  options: { kind: 'string', maxPoints: 'number', k: 'number', maxVisits: 'number' },
  inputs: { ...QUERY_INPUTS, points: 'object', maxDistance: 'number' },
  hints: NEAREST_HINTS,
};

/** A pass that finds, for each point, the k nearest volumes of a tree. */
export function createNearestFinder(device: GPUDevice, options: NearestFinderOptions): Promise<NearestFinder> {
  const dryRuns = HARDEST_INPUTS.map((inputs) => ({ ...inputs, points: ANY_SPAN }));
  return createPublicPass(device, options, KEYS, () => createNearestFinderFor(device, options, dryRuns, inOneSubmit));
}

/** Compiles no more than the inputs of its dry runs need. */
export async function createNearestFinderFor(
  device: GPUDevice,
  options: NearestFinderOptions,
  dryRuns: NearestFinderInputs[],
  makeBudget: BudgetMaker,
): Promise<NearestFinder> {
  checkKind('kind', options?.kind);
  const k = checkK(options.k);
  return buildPass(device, 'nearest finder', options, (pass) => {
    const queries = createQueries(pass, options, makeBudget, {
      name: 'points',
      setting: 'maxPoints',
      capacity: options.maxPoints,
      queryBytes: bytesPerVolume('point'),
      outputs: { ids: k, distances: k },
    });
    const record = pass.recorder((commands, inputs: NearestFinderInputs) => {
      const maxDistance = checkMaxDistance(inputs.maxDistance);
      return queries.search(commands, inputs, inputs.points, (commands, threads, options, args) => {
        const kernel = pass.kernel(findNearestSource, { ...options, NEAREST: k }, pass.tuning.busyWorkgroup);
        commands.run(kernel, threads, { ...args, maxDistance });
      });
    }, dryRuns);

    return {
      ids: queries.ids,
      distances: queries.distances,
      encode: (encoder: GPUCommandEncoder, inputs: NearestFinderInputs) => queries.remember(record(encoder, inputs)),
      read: () => queries.read().then(({ found }) => found),
    };
  });
}
