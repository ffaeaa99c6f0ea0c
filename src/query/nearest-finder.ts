import findNearestSource from '../../shaders/query/find-nearest.kernel.wgsl';
import { checkK, checkMaxDistance } from '../arguments/queries.js';
import { checkKind } from '../arguments/values.js';
import { checkDevice } from '../gpu/device.js';
import { buildPass } from '../gpu/pass.js';
import { ANY_SPAN } from '../gpu/span.js';
import { bytesPerVolume } from '../kinds/kinds.js';
import { createQueries, HARDEST_INPUTS } from './queries.js';
import type { NearestFinder, NearestFinderInputs, NearestFinderOptions } from './types.js';

/** A pass that finds, for each point, the k nearest volumes of a tree. */
export function createNearestFinder(device: GPUDevice, options: NearestFinderOptions): Promise<NearestFinder> {
  return createNearestFinderFor(
    device,
    options,
    HARDEST_INPUTS.map((inputs) => ({ ...inputs, points: ANY_SPAN })),
  );
}

/** Compiles no more than the inputs of its dry runs need. */
export async function createNearestFinderFor(
  device: GPUDevice,
  options: NearestFinderOptions,
  dryRuns: NearestFinderInputs[],
): Promise<NearestFinder> {
  checkDevice(device);
  checkKind('kind', options?.kind);
  const k = checkK(options.k);
  if ('maxDistance' in options)
    throw new TypeError('maxDistance is no option of createNearestFinder(); pass it to encode().');
  return buildPass(device, 'nearest finder', options, (pass) => {
    const queries = createQueries(pass, options, {
      name: 'points',
      setting: 'maxPoints',
      capacity: options.maxPoints,
      queryBytes: bytesPerVolume('point'),
      outputs: { ids: k, distances: k },
    });
    const record = pass.recorder((commands, inputs: NearestFinderInputs) => {
      if (((inputs as { k?: number }).k ?? k) !== k)
        throw new TypeError('k is no input of encode(); pass it to createNearestFinder().');
      const maxDistance = checkMaxDistance(inputs.maxDistance);
      const { options, args } = queries.prepare(commands, inputs, inputs.points);
      const kernel = pass.kernel(findNearestSource, { ...options, NEAREST: k }, pass.tuning.busyWorkgroup);
      commands.run(kernel, args.queryCount.threads(), { ...args, maxDistance });
      return args.queryCount;
    }, dryRuns);

    return {
      ids: queries.ids,
      distances: queries.distances,
      encode: (encoder: GPUCommandEncoder, inputs: NearestFinderInputs) => queries.remember(record(encoder, inputs)),
      read: () => queries.read().then(({ found }) => found),
    };
  });
}
