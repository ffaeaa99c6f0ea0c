import chooseSource from '../../shaders/cull/choose-draws.kernel.wgsl';
import argsSource from '../../shaders/cull/draw-args.kernel.wgsl';
import idsSource from '../../shaders/cull/draw-ids.kernel.wgsl';
import { DrawIndexedArgs } from '../../shaders/lib/outputs.wgsl';
import { CapacityError } from '../checks/errors.js';
import { checkInteger } from '../checks/values.js';
import { StatusFlag } from '../constants.js';
import type { Commands } from '../gpu/commands.js';
import { INDIRECT } from '../gpu/device.js';
import type { ItemCount, SpanArgument } from '../gpu/kernel-types.js';
import type { PassBuilder } from '../gpu/pass.js';
import type { Take } from '../gpu/readback.js';
import type { Span } from '../gpu/span.js';
import type { Status } from '../gpu/status.js';
import { kindOptions } from '../kinds/kinds.js';
import { createSort, ENTRY_BYTES } from '../sort/sort.js';
import { type Draw, packDraws, packViewers } from './draw-table.js';
import type { CullerSettings, CullFrame } from './frame.js';
import type { IdLists } from './id-lists.js';
import type { DrawCullerInputs } from './types.js';

/** A stretch of the sorted entries is its start and its length. */
const STRETCH_BYTES = 8;

/** Each view's ids and arguments for each draw, and the stage that makes them from the views' id lists. */
export function createDrawLists(pass: PassBuilder, settings: CullerSettings, lists: IdLists, table: readonly Draw[]) {
  const { kind, maxObjects, maxViews, setting } = settings;
  const { memory, report } = pass;
  const ITEM_RUN = pass.tuning.itemRun;
  const { words, firstIds, idsPerView } = packDraws(table);
  const capacities = table.map((draw) => draw.capacity);
  const drawCount = table.length;
  const hasLevels = table.some((draw) => draw.coarser);
  const draws = memory.filled('draws', words);
  const ids = memory.output(
    'draw ids',
    4 * maxViews * idsPerView,
    `a total draw capacity of ${idsPerView} with maxViews ${maxViews}`,
  );
  const args = memory.output('draw arguments', DrawIndexedArgs.bytes * maxViews * drawCount, setting, INDIRECT);
  const stretches = memory.storage('draw stretches', STRETCH_BYTES * maxViews * drawCount, setting);
  const sort = createSort(pass, maxViews * maxObjects, setting);
  const { entries } = sort;
  const writeArgs = pass.kernel(argsSource, {});
  const writeIds = pass.kernel(idsSource, { ITEM_RUN });
  pass.expectOutput(entries.size);

  function sortIntoDraws(
    commands: Commands,
    frame: CullFrame,
    drawIndex: SpanArgument,
    inputs: DrawCullerInputs,
  ): void {
    const { objectCount, volumes, views } = frame;
    const { lodViews = inputs.views, minSize = 0 } = inputs;
    const entryCount: ItemCount = {
      most: views * objectCount.most,
      onGpu: lists.counts,
      threads: (per = 1, times = 1, extra = 0) =>
        objectCount.threads(Math.max(Math.floor(per / (views || 1)), 1), times * Math.ceil(views / per), extra),
    };
    const choose = pass.kernel(chooseSource, { ...kindOptions(kind), ITEM_RUN, SIZED: hasLevels || minSize !== 0 });
    commands.run(choose, objectCount.threads(ITEM_RUN, views), {
      views,
      viewStride: lists.visible.stride,
      drawCount,
      counts: lists.counts,
      visible: lists.visible.buffer,
      volumes,
      drawIndex,
      draws,
      viewers: commands.upload(packViewers(views, lodViews, minSize)),
      entries,
      report,
    });
    sort.encode(commands, entryCount, { lowest: 0, end: 16 });
    // Views that this encode lacks get arguments too, which draw nothing.
    commands.run(writeArgs, maxViews * drawCount, { drawCount, entryCount, entries, draws, args, stretches, report });
    commands.run(writeIds, entryCount.threads(ITEM_RUN), {
      drawCount,
      idsPerView,
      entryCount,
      entries,
      draws,
      stretches,
      ids,
    });
  }

  /** The ids come from the sorted entries, which have none of the draws' spare room between them. */
  function prepareRead({ objectCount, views }: Pick<CullFrame, 'objectCount' | 'views'>) {
    const stretchRange = { buffer: stretches, size: STRETCH_BYTES * views * drawCount };
    const used = { count: lists.total, itemBytes: ENTRY_BYTES };
    const entryRange = { buffer: entries, size: ENTRY_BYTES * views * objectCount.most, used };

    async function finish(status: Status, take: Take): Promise<Uint32Array[][]> {
      const startsAndLengths = await take(stretchRange);
      const [starts, lengths] = [0, 1].map((half) => startsAndLengths.filter((_, at) => at % 2 === half));
      if (status.flags & StatusFlag.OVERFLOW) throw overflowError(pass.label, status, lengths, capacities);
      const keysAndIds = await take(entryRange, 2 * lengths.reduce((sum, length) => sum + length, 0));
      const idsOf = (slot: number) => {
        const list = new Uint32Array(lengths[slot]);
        for (let k = 0; k < list.length; k++) list[k] = keysAndIds[2 * (starts[slot] + k) + 1];
        return list;
      };
      return Array.from({ length: views }, (_, view) => capacities.map((_, draw) => idsOf(view * drawCount + draw)));
    }

    return { ranges: [stretchRange, entryRange], finish };
  }

  function spanOf(buffer: GPUBuffer, stride: number, view: number, draw: number, at: number): Required<Span> {
    checkInteger('view', view, 0, maxViews - 1);
    checkInteger('draw', draw, 0, drawCount - 1);
    return { buffer, offset: stride * at, stride };
  }

  const outputs = {
    drawIds: (view: number, draw: number) => spanOf(ids, 4, view, draw, view * idsPerView + firstIds[draw]),
    drawArgs: (view: number, draw: number) => spanOf(args, DrawIndexedArgs.bytes, view, draw, view * drawCount + draw),
  };
  return { outputs, sortIntoDraws, prepareRead };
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
