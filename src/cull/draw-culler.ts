import chooseSource from '../../shaders/cull/choose-draws.wgsl';
import argsSource from '../../shaders/cull/draw-args.wgsl';
import idsSource from '../../shaders/cull/draw-ids.wgsl';
import { checkInteger } from '../core/check.js';
import { FREE_SLOT, StatusFlag } from '../core/constants.js';
import { CapacityError } from '../core/errors.js';
import type { Frustum } from '../core/frustum.js';
import { kindDefines } from '../core/kinds.js';
import { checkDevice, INDIRECT, UNIFORM } from '../gpu/device.js';
import { buildPass, type Workshop } from '../gpu/pass.js';
import { SCAN_TILE } from '../gpu/scan.js';
import { createSort, sortDispatches } from '../gpu/sort.js';
import type { Span } from '../gpu/span.js';
import type { Status } from '../gpu/status.js';
import {
  assembleCuller,
  type Culler,
  type CullerInputs,
  type CullerOptions,
  type CullerResults,
  type CullerSettings,
  checkCullerOptions,
  MAX_VIEWS,
  type Sequel,
} from './culler.js';
import { type Draw, MAX_DRAWS, packDraws, packViewers, VIEWER_WORDS } from './draw-table.js';

export interface DrawCullerOptions extends CullerOptions {
  /** At most 65,535. */
  draws: readonly Draw[];
}

export interface DrawCullerInputs extends CullerInputs {
  /** A `u32` for each object: its draw at full detail, or `FREE_SLOT`. */
  drawIndex: Span;
  /** For each view, the frustum that judges sizes. Give a shadow view the camera's, and it draws what that draws. */
  lodViews?: readonly Frustum[];
  /** Objects under this share of the view's height are not drawn. One for all views, or one for each. */
  minSize?: number | readonly number[];
}

export interface DrawCullerResults extends CullerResults {
  /** For each view and draw, the ids drawn, ascending. */
  draws: Uint32Array[][];
}

export interface DrawCuller extends Culler<DrawCullerInputs, DrawCullerResults> {
  /** The ascending `u32` ids of one view's draw. The offset is fixed, and can be bound as it is. */
  drawIds(view: number, draw: number): Required<Span>;
  /** The arguments of one view's draw, for `drawIndexedIndirect` or `drawIndirect`. */
  drawArgs(view: number, draw: number): Required<Span>;
}

const ARGS_BYTES = 20;

/** A culler that also sorts each view's ids by draw and writes indirect arguments, however many draws there are. */
export async function createDrawCuller(device: GPUDevice, options: DrawCullerOptions): Promise<DrawCuller> {
  checkDevice(device);
  const settings = checkCullerOptions(options);
  return buildPass(device, 'draw culler', options, (shop) => {
    const { sequel, ...outputs } = createDrawLists(shop, settings, options.draws);
    return { ...assembleCuller(shop, settings, sequel), ...outputs };
  });
}

function createDrawLists(
  shop: Workshop,
  { kind, maxObjects, maxViews, setting }: CullerSettings,
  draws: readonly Draw[],
) {
  const { memory } = shop;
  const { words, firstIds, idsPerView } = packDraws(draws);
  const capacities = draws.map((draw) => draw.capacity);
  const drawCount = draws.length;
  const hasLevels = draws.some((draw) => draw.coarser);
  const ids = memory.output(
    'draw ids',
    4 * maxViews * idsPerView,
    `a total draw capacity of ${idsPerView} with maxViews ${maxViews}`,
  );
  const args = memory.output('draw arguments', ARGS_BYTES * maxViews * drawCount, setting, INDIRECT);
  const stretches = memory.storage('draw stretches', 8 * maxViews * drawCount, setting);
  const entries = memory.storage('draw entries', 8 * maxViews * maxObjects, setting);
  const spare = memory.storage('spare draw entries', entries.size, setting);
  const entryCount = memory.storage('draw entry count', 4, setting, UNIFORM);
  const tables = {
    draws: memory.filled('draws', words),
    drawCount,
    entries,
    entryCount,
    stretches,
    ids,
    args,
    idsPerView,
  };
  const sort = createSort(shop, maxViews * maxObjects, setting);
  const defines = { ...kindDefines(kind), FREE_SLOT, MAX_DRAWS, MAX_VIEWS, SCAN_TILE, ITEM_RUN: shop.shape.itemRun };
  const [choose, chooseBySize] = [false, true].map((SIZED) =>
    shop.kernel('choose draws', chooseSource, { ...defines, SIZED }),
  );
  const writeArgs = shop.kernel('draw arguments', argsSource, defines);
  const writeIds = shop.kernel('draw ids', idsSource, defines);

  const sequel: Sequel<DrawCullerInputs, { draws: Uint32Array[][] }> = {
    dispatches: 3 + sortDispatches(16),
    uploadBytes: 4 * MAX_VIEWS * VIEWER_WORDS,
    indexAdvice: 'each drawIndex must be below draws.length, or 0xffffffff',
    perObject: ({ drawIndex }) => ['drawIndex', drawIndex, 4],

    encode(commands, { views, lodViews = views, minSize = 0 }, marked, drawIndex) {
      const viewers = commands.upload(packViewers(views.length, lodViews, minSize));
      const counted = { count: views.length * marked.count, liveCount: entryCount };
      const all = { ...marked, ...tables, ...counted, drawIndex, viewers };
      commands.run(hasLevels || minSize !== 0 ? chooseBySize : choose, views.length * marked.wordsPerView, all);
      sort(commands, counted, entries, spare, 16);
      // Views that this encode lacks get arguments too, which draw nothing.
      commands.run(writeArgs, maxViews * drawCount, all);
      commands.run(writeIds, Math.ceil(counted.count / defines.ITEM_RUN), all);
    },

    prepareRead(views) {
      const stretchRange = { buffer: stretches, size: 8 * views * drawCount };
      const idRange = { buffer: ids, size: 4 * views * idsPerView };
      return {
        ranges: [stretchRange, idRange],
        async finish(status, take) {
          const counts = (await take(stretchRange)).filter((_, k) => k % 2 === 1);
          if (status.flags & StatusFlag.OVERFLOW) throw overflowError(shop.label, status, counts, capacities);
          const all = await take(idRange);
          const listsOf = (view: number) =>
            firstIds.map((first, draw) =>
              all.subarray(view * idsPerView + first).slice(0, counts[view * drawCount + draw]),
            );
          return { draws: Array.from({ length: views }, (_, view) => listsOf(view)) };
        },
      };
    },
  };

  function spanOf(buffer: GPUBuffer, stride: number, view: number, draw: number, at: number): Required<Span> {
    checkInteger('view', view, 0, maxViews - 1);
    checkInteger('draw', draw, 0, drawCount - 1);
    return { buffer, offset: stride * at, stride };
  }

  return {
    sequel,
    drawIds: (view: number, draw: number) => spanOf(ids, 4, view, draw, view * idsPerView + firstIds[draw]),
    drawArgs: (view: number, draw: number) => spanOf(args, ARGS_BYTES, view, draw, view * drawCount + draw),
  };
}

function overflowError(label: string, status: Status, counts: Uint32Array, capacities: number[]): CapacityError {
  const slot = counts.findIndex((count, k) => count > capacities[k % capacities.length]);
  if (slot < 0) {
    const message = `${label}: a draw overflowed in an earlier encode, with ${status.needed} instances in all; raise its capacity.`;
    return new CapacityError(message, status.needed, Math.min(...capacities));
  }
  const draw = slot % capacities.length;
  const message = `${label}: a view has ${counts[slot]} instances of draws[${draw}], whose capacity is ${capacities[draw]}; raise it.`;
  return new CapacityError(message, counts[slot], capacities[draw]);
}
