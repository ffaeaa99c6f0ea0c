// Finds the parts that have a triangle in a region.
import selectPartsSource, { PASSED_OVER, SELECTED } from '../../../shaders/query/select-parts.kernel.wgsl';
import { submitChecked } from '../../gpu/failures.js';
import type { FourNumbers } from '../../gpu/kernel-types.js';
import { buildPass, type PassOptions } from '../../gpu/pass.js';
import { THREAD_STEPS } from '../../gpu/tuning.js';
import { combine, dot, type Triple } from '../../math/vector.js';
import type { PlacedParts } from './model.js';
import type { Region } from './region.js';

/** One submit. A dry run has no parts. */
interface Round {
  parts?: PlacedParts;
  isFirst: boolean;
  mostSteps: number;
  viewer: number[];
  planes: number[][];
}

const EVERYWHERE = [0, 0, 0, 1];
/** However many parts there are, a submit takes each this far. */
const LEAST_STEPS = 32;

const four = ([x, y, z, w = 0]: number[] = EVERYWHERE): FourNumbers => [x, y, z, w];

export function createSelector(device: GPUDevice, capacity: number, options: PassOptions) {
  return buildPass(device, 'selector', options, (pass) => {
    const places = pass.memory.output('places', 4 * capacity, `A scene of ${capacity} meshes and instances`);
    pass.expectOutput(4 * capacity);
    const record = pass.recorder(
      (commands, { parts, isFirst, mostSteps, viewer, planes }: Round) => {
        if (isFirst) commands.clear(places);
        const [left, right, bottom, top, front, back] = Array.from({ length: 6 }, (_, k) => four(planes[k]));
        commands.run(pass.kernel(selectPartsSource, {}, pass.tuning.busyWorkgroup), parts?.count ?? 0, {
          ...{ mostSteps, viewer: four(viewer), left, right, bottom, top, front, back, places },
          meshes: parts?.meshes.binding.buffer ?? null,
          matrices: parts?.matrices.buffer ?? null,
          meshIndex: parts?.meshIndex.buffer ?? null,
        });
      },
      [{ isFirst: true, mostSteps: 0, viewer: [], planes: [] }],
    );

    /** Gives their indices, in order. `parts` are relative to `origin`. */
    async function select(parts: PlacedParts, origin: Triple, region: Region): Promise<number[]> {
      const viewer = combine(region.eye, 1, origin, -1).map(Math.fround);
      const inWorld = combine(viewer, 1, origin, 1);
      const planes = region.planes.map((plane) => plane.with(3, clampToFloat32(plane[3] + dot(plane, inWorld))));
      const range = { buffer: places, size: 4 * parts.count };
      for (let unfinished = parts.count, isFirst = true; ; isFirst = false) {
        const share = Math.floor(pass.tuning.submitSteps / unfinished);
        const round = {
          parts,
          isFirst,
          viewer,
          planes,
          mostSteps: Math.min(Math.max(share, LEAST_STEPS), THREAD_STEPS),
        };
        await submitChecked(device, pass.label, (encoder) => record(encoder, round));
        const reached = await pass.read([range], (_, take) => take(range));
        const selected: number[] = [];
        unfinished = 0;
        for (let part = 0; part < parts.count; part++) {
          if (reached[part] === SELECTED) selected.push(part);
          else if (reached[part] !== PASSED_OVER) unfinished++;
        }
        if (unfinished === 0) return selected;
      }
    }

    return { select };
  });
}

const clampToFloat32 = (value: number) => Math.min(Math.max(value, -3.4e38), 3.4e38);
