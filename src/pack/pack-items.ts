import packSource from '../../shaders/pack/pack.kernel.wgsl';
import type { Commands } from '../gpu/commands.js';
import type { ItemCount, SpanArgument } from '../gpu/kernel-types.js';
import type { PassBuilder } from '../gpu/pass.js';
import { bindSpan, checkSpan, roomIn, type Span } from '../gpu/span.js';

export interface Packing {
  ids: SpanArgument;
  idCount: ItemCount;
  items: Span;
  /** By default, as many as the buffer holds. */
  itemCount?: number;
  itemBytes: number;
  output: Span;
}

export function packItems(
  pass: PassBuilder,
  commands: Commands,
  { ids, idCount, items, itemBytes, output, ...given }: Packing,
): void {
  const { device, tuning, report } = pass;
  const itemWords = itemBytes / 4;
  const itemCount = given.itemCount ?? roomIn(checkSpan('items', items, itemBytes), itemBytes);
  const threads = Math.min(idCount.most * itemWords + 1, tuning.loopingThreads);
  commands.run(pass.kernel(packSource, { CONSECUTIVE: !tuning.cooperative }, tuning.busyWorkgroup), threads, {
    itemWords,
    itemCount,
    idCount,
    ids,
    items: bindSpan(device, 'items', items, itemBytes, itemCount),
    output: bindSpan(device, 'output', output, itemBytes, idCount.most),
    report,
  });
}
