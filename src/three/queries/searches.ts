// Puts a call's rays or points to the model, a site and a batch at a time.
import { type Nearest, RAY_FLOATS, type RayHits } from '../../arguments/queries.js';
import { FREE_SLOT } from '../../constants.js';
import { submitChecked } from '../../gpu/failures.js';
import { createMemory } from '../../gpu/memory.js';
import type { PassOptions } from '../../gpu/pass.js';
import { ANY_SPAN, type Span } from '../../gpu/span.js';
import { inManySubmits } from '../../query/budget.js';
import { createNearestFinderFor } from '../../query/nearest-finder.js';
import { HARDEST_INPUTS } from '../../query/queries.js';
import { createRayCasterFor } from '../../query/ray-caster.js';
import type { QueryInputs, QueryPass } from '../../query/types.js';
import type { PackedRays, RaySettings } from './arguments.js';
import type { Find } from './found-triangle.js';
import { createGrowing, type Growing } from './growing.js';
import type { SceneModel } from './model.js';

const MOST_IN_A_BATCH = 2 ** 18;

interface SearchPass<Inputs> extends QueryPass {
  encode(encoder: GPUCommandEncoder, inputs: Inputs): void;
  read(): Promise<RayHits | Nearest>;
}

/** One kind of query. Each has `floats` numbers, of which the first three are where it starts. */
interface Search<Inputs> {
  passes: Growing<SearchPass<Inputs>>;
  starts: Float64Array;
  floats: number;
  writeRest?(query: number, numbers: Float32Array, at: number): void;
  inputsFor(common: QueryInputs, queries: Span): NoInfer<Inputs>;
}

export function createSearches(device: GPUDevice, model: SceneModel, options: PassOptions & { label: string }) {
  const { label } = options;
  const [unfiltered] = HARDEST_INPUTS;
  const casters = createGrowing((maxRays) => {
    const dryRun = { ...unfiltered, rays: ANY_SPAN };
    return createRayCasterFor(device, { ...options, kind: 'mesh', maxRays }, [dryRun], inManySubmits);
  });
  const finders = createGrowing((maxPoints) => {
    const dryRun = { ...unfiltered, points: ANY_SPAN, signed: true };
    return createNearestFinderFor(device, { ...options, kind: 'mesh', maxPoints, k: 1 }, [dryRun], inManySubmits);
  });

  async function search<Inputs>({ passes, starts, floats, writeRest, inputsFor }: Search<Inputs>) {
    const finds: (Find | null)[] = Array(starts.length / 3).fill(null);
    for (const { origin, queries } of model.sitesOf(starts)) {
      for (let first = 0; first < queries.length; first += MOST_IN_A_BATCH) {
        const batch = queries.slice(first, first + MOST_IN_A_BATCH);
        const numbers = new Float32Array(floats * batch.length);
        batch.forEach((query, k) => {
          for (let axis = 0; axis < 3; axis++) numbers[floats * k + axis] = starts[3 * query + axis] - origin[axis];
          writeRest?.(query, numbers, floats * k + 3);
        });
        const common = { tree: await model.treeAbout(origin), count: batch.length };
        const pass = await passes.withRoomFor(batch.length);
        const scratch = createMemory(device, label);
        const encode = (encoder: GPUCommandEncoder) =>
          pass.encode(encoder, inputsFor(common, { buffer: scratch.filled('queries', numbers) }));
        const found = await submitChecked(device, label, encode).then(pass.read).finally(scratch.destroy);
        const { ids, distances, triangles, barycentrics } = found as Required<RayHits>;
        batch.forEach((query, k) => {
          if (ids[k] === FREE_SLOT) return;
          const [u, v] = [barycentrics[2 * k], barycentrics[2 * k + 1]];
          finds[query] = { part: ids[k], triangle: triangles[k], distance: distances[k], u, v };
        });
      }
    }
    return finds;
  }

  return {
    castRays: ({ origins, directions }: PackedRays, { near, far }: RaySettings) =>
      search({
        passes: casters,
        starts: origins,
        floats: RAY_FLOATS,
        writeRest(query, numbers, at) {
          numbers[at] = near;
          for (let axis = 0; axis < 3; axis++) numbers[at + 1 + axis] = directions[3 * query + axis];
          // A ray with no direction hits nothing.
          numbers[at + 4] = numbers[at + 1] || numbers[at + 2] || numbers[at + 3] ? far : -1;
        },
        inputsFor: (common, rays) => ({ ...common, rays }),
      }),

    findNearest: (starts: Float64Array, maxDistance: number, signed: boolean) =>
      search({
        passes: finders,
        starts,
        floats: 3,
        inputsFor: (common, points) => ({ ...common, points, maxDistance, signed }),
      }),

    destroy(): void {
      casters.destroy();
      finders.destroy();
    },
  };
}
