import castRaysSource from '../../shaders/query/cast-rays.kernel.wgsl';
import { RAY_FLOATS, RAY_HINTS } from '../arguments/queries.js';
import { checkKind } from '../arguments/values.js';
import { buildPass } from '../gpu/pass.js';
import { createPublicPass, type PassKeys } from '../gpu/public-pass.js';
import { ANY_SPAN } from '../gpu/span.js';
import { type BudgetMaker, inOneSubmit } from './budget.js';
import { createQueries, HARDEST_INPUTS, QUERY_INPUTS } from './queries.js';
import type { RayCaster, RayCasterInputs, RayCasterOptions } from './types.js';

const KEYS: PassKeys<RayCasterOptions, RayCasterInputs> = {
  creator: 'createRayCaster()',
  options: { kind: 'string', maxRays: 'number', maxVisits: 'number' },
  inputs: { ...QUERY_INPUTS, rays: 'object', any: 'boolean' },
  hints: RAY_HINTS,
};

/** A pass that finds, for each ray, the first volume of a tree that it hits. */
export function createRayCaster(device: GPUDevice, options: RayCasterOptions): Promise<RayCaster> {
  const dryRuns = HARDEST_INPUTS.map((inputs) => ({ ...inputs, rays: ANY_SPAN }));
  return createPublicPass(device, options, KEYS, () => createRayCasterFor(device, options, dryRuns, inOneSubmit));
}

/** Compiles no more than the inputs of its dry runs need. */
export async function createRayCasterFor(
  device: GPUDevice,
  options: RayCasterOptions,
  dryRuns: RayCasterInputs[],
  makeBudget: BudgetMaker,
): Promise<RayCaster> {
  checkKind('kind', options?.kind);
  return buildPass(device, 'ray caster', options, (pass) => {
    const queries = createQueries(pass, options, makeBudget, {
      name: 'rays',
      setting: 'maxRays',
      capacity: options.maxRays,
      queryBytes: 4 * RAY_FLOATS,
      outputs: { ids: 1, distances: 1, ...(options.kind === 'triangle' && { barycentrics: 2 }) },
    });
    const barycentrics = queries.moreOutputs.at(0);
    const record = pass.recorder((commands, inputs: RayCasterInputs) => {
      return queries.search(commands, inputs, inputs.rays, (commands, threads, options, args) => {
        commands.run(pass.kernel(castRaysSource, options, pass.tuning.busyWorkgroup), threads, {
          ...args,
          takesAny: Boolean(inputs.any),
          barycentrics: barycentrics?.buffer ?? null,
        });
      });
    }, dryRuns);

    return {
      ids: queries.ids,
      distances: queries.distances,
      barycentrics,
      encode: (encoder: GPUCommandEncoder, inputs: RayCasterInputs) => queries.remember(record(encoder, inputs)),
      read: () =>
        queries.read().then(({ found, more }) => (barycentrics ? { ...found, barycentrics: more[0] } : found)),
    };
  });
}
