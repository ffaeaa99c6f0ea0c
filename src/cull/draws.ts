import chooseSource from '../../shaders/cull/choose-draws.wgsl';
import argsSource from '../../shaders/cull/draw-args.wgsl';
import idsSource from '../../shaders/cull/draw-ids.wgsl';
import { checkInteger } from '../core/check.js';
import { StatusFlag } from '../core/constants.js';
import { CapacityError } from '../core/errors.js';
import type { Frustum } from '../core/frustum.js';
import { type Kind, kindDefines } from '../core/kinds.js';
import { INDIRECT, UNIFORM } from '../gpu/device.js';
import type { Workshop } from '../gpu/pass.js';
import type { Range, Take } from '../gpu/readback.js';
import type { Arguments, Commands } from '../gpu/recorder.js';
import { SCAN_TILE } from '../gpu/scan.js';
import { createSort, sortDispatches } from '../gpu/sort.js';
import type { Span } from '../gpu/span.js';
import type { Status } from '../gpu/status.js';
import { type Draw, MAX_DRAWS, MAX_VIEWS, packDraws, packViewers, VIEWER_WORDS } from './draw-table.js';

export interface DrawOptions {
  /** Makes the culler sort the visible ids by draw and write indirect arguments. At most 65,535. */
  draws?: readonly Draw[];
}

export interface DrawInputs {
  /** Required with `draws`. A `u32` for each object: its draw at full detail, or `FREE_SLOT`. */
  drawIndex?: Span;
  /** For each view, the frustum that judges sizes. Give a shadow view the camera's, and it draws what that draws. */
  lodViews?: readonly Frustum[];
  /** Objects under this share of the view's height are not drawn. One for all views, or one for each. */
  minSize?: number | readonly number[];
}

export interface DrawOutputs {
  /** The ascending `u32` ids of one view's draw. The offset is fixed, and can be bound as it is. */
  drawIds(view: number, draw: number): Required<Span>;
  /** The arguments of one view's draw, for `drawIndexedIndirect` or `drawIndirect`. */
  drawArgs(view: number, draw: number): Required<Span>;
}

interface DrawLists {
  dispatches: number;
  uploadBytes: number;
  outputs: DrawOutputs;
  encode(
    commands: Commands,
    inputs: DrawInputs & { views: readonly Frustum[] },
    count: number,
    marked: Arguments,
  ): void;
  prepareRead(views: number): { ranges: Range[]; finish(status: Status, take: Take): Promise<Uint32Array[][]> };
}

const ARGS_BYTES = 20;

/** The culler's second half: a stable sort of the visible ids by draw, so its cost ignores the number of draws. */
export function createDrawLists(
  shop: Workshop,
  kind: Kind,
  maxObjects: number,
  maxViews: number,
  { draws }: DrawOptions,
): DrawLists {
  if (draws === undefined) return withoutDraws();
  const { memory } = shop;
  const { words, firstIds, idsPerView } = packDraws(draws);
  const capacities = draws.map((draw) => draw.capacity);
  const drawCount = draws.length;
  const hasLevels = draws.some((draw) => draw.coarser);
  const setting = `maxObjects ${maxObjects} with maxViews ${maxViews} and draws`;
  const ids = memory.output(
    'draw ids',
    4 * maxViews * idsPerView,
    `the draws' capacity of ${idsPerView} with maxViews ${maxViews}`,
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
  const defines = { ...kindDefines(kind), MAX_DRAWS, MAX_VIEWS, SCAN_TILE };
  const choose = shop.kernel('choose draws', chooseSource, defines);
  const writeArgs = shop.kernel('draw arguments', argsSource, defines);
  const writeIds = shop.kernel('draw ids', idsSource, defines);

  const locate =
    (buffer: GPUBuffer, stride: number, index: (view: number, draw: number) => number) =>
    (view: number, draw: number) => {
      const at = index(checkInteger('view', view, 0, maxViews - 1), checkInteger('draw', draw, 0, drawCount - 1));
      return { buffer, offset: stride * at, stride };
    };

  return {
    dispatches: 3 + sortDispatches(16),
    uploadBytes: 4 * MAX_VIEWS * VIEWER_WORDS,
    outputs: {
      drawIds: locate(ids, 4, (view, draw) => view * idsPerView + firstIds[draw]),
      drawArgs: locate(args, ARGS_BYTES, (view, draw) => view * drawCount + draw),
    },

    encode(commands, { views, drawIndex, lodViews = views, minSize = 0 }, count, marked) {
      if (!drawIndex)
        throw new TypeError('drawIndex is missing; a culler with draws needs a span with a u32 for each object.');
      const viewers = commands.upload(packViewers(views.length, lodViews, minSize));
      const counted = { count: views.length * count, liveCount: entryCount };
      const all = { ...marked, ...tables, ...counted, viewers, sized: hasLevels || minSize !== 0 };
      commands.run(choose, views.length * Number(marked.wordsPerView), all);
      sort(commands, counted, entries, spare, 16);
      // Views that this encode lacks get arguments too, which draw nothing.
      commands.run(writeArgs, maxViews * drawCount, all);
      commands.run(writeIds, counted.count, all);
    },

    prepareRead(views) {
      const stretchRange = { buffer: stretches, size: 8 * views * drawCount };
      const idRange = { buffer: ids, size: 4 * views * idsPerView };
      async function finish(status: Status, take: Take) {
        const counts = (await take(stretchRange)).filter((_, k) => k % 2 === 1);
        if (status.flags & StatusFlag.OVERFLOW) throw overflowError(shop.label, status, counts, capacities);
        const all = await take(idRange);
        return Array.from({ length: views }, (_, view) =>
          firstIds.map((first, draw) =>
            all.subarray(view * idsPerView + first).slice(0, counts[view * drawCount + draw]),
          ),
        );
      }
      return { ranges: [stretchRange, idRange], finish };
    },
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

function withoutDraws(): DrawLists {
  const refuse = (name: string) => {
    throw new TypeError(`${name} needs a culler with draws; pass draws to createCuller().`);
  };
  return {
    dispatches: 0,
    uploadBytes: 0,
    outputs: { drawIds: () => refuse('drawIds()'), drawArgs: () => refuse('drawArgs()') },
    encode(_, inputs) {
      for (const name of ['drawIndex', 'lodViews', 'minSize'] as const) if (inputs[name]) refuse(name);
    },
    prepareRead: () => ({ ranges: [], finish: async () => [] }),
  };
}
