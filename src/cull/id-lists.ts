import compactSource from '../../shaders/cull/compact.kernel.wgsl';
import { Counts, ViewCounts } from '../../shaders/cull/counts.wgsl';
import type { Commands } from '../gpu/commands.js';
import type { PassBuilder } from '../gpu/pass.js';
import type { Take } from '../gpu/readback.js';
import type { Span } from '../gpu/span.js';
import type { Status } from '../gpu/status.js';
import { UNIFORM } from '../gpu/usage.js';
import type { CullerSettings, CullFrame } from './frame.js';
import type { Marks } from './marks.js';
import { createPerViewWords } from './per-view.js';
import type { CullerResults } from './types.js';

const visibleAt = (view: number) => Counts.at.views + view * ViewCounts.words;

export type IdLists = ReturnType<typeof createIdLists>;

/** Each view's ascending ids, and the stage that makes them from the marks. */
export function createIdLists(pass: PassBuilder, { maxObjects, maxViews, setting }: CullerSettings, marks: Marks) {
  const { cullRun } = pass.tuning;
  const visible = createPerViewWords(pass, 'visible', maxObjects, maxViews, setting);
  const counts = pass.memory.output('counts', Counts.bytes, setting, UNIFORM);
  const countAt = (word: number) => ({ buffer: counts, offset: 4 * word, stride: 4 });
  const visibleCounts = visible.spans.map((_, view) => countAt(visibleAt(view)));
  const classSpans = marks.classes?.spans ?? [];
  const kernel = pass.kernel(compactSource, { CULL_RUN: cullRun });

  /** With `reports`, the number of ids becomes the status's `written`. */
  function compact(commands: Commands, frame: CullFrame, { reports }: { reports: boolean }): void {
    const { objectCount, views } = frame;
    commands.clear(counts);
    if (views === 0) return;
    const levels = marks.count(commands, frame);
    // Each view needs a thread for its count, even with no objects.
    commands.run(kernel, objectCount.threads(cullRun, views, views), {
      levels,
      views,
      viewStride: visible.stride,
      reports,
      objectCount,
      marks: marks.marks,
      sums: marks.sums,
      visible: visible.buffer,
      counts,
      report: pass.report,
    });
  }

  /** What to read back of a frame, and how to make the results of it. */
  function prepareRead({ objectCount, views }: Pick<CullFrame, 'objectCount' | 'views'>) {
    const rangeOf = (span: Span, count: Span) => ({
      ...span,
      size: 4 * objectCount.most,
      used: { count, itemBytes: 4 },
    });
    const countsRange = { buffer: counts, size: 4 * visibleAt(views) };
    const idRanges = visible.spans.slice(0, views).map((span, view) => rangeOf(span, visibleCounts[view]));
    const classRanges = classSpans.slice(0, views).map((span) => rangeOf(span, countAt(Counts.at.objects)));

    async function finish({ invalid }: Status, take: Take): Promise<CullerResults> {
      const words = await take(countsRange);
      const results: CullerResults = {
        visible: await Promise.all(idRanges.map((range, view) => take(range, words[visibleAt(view)]))),
        invalid,
      };
      if (!marks.classes) return results;
      const classes = await Promise.all(classRanges.map((range) => take(range, words[Counts.at.objects])));
      return { ...results, classes: classes.map((each) => new Uint8Array(each)) };
    }

    return { ranges: [countsRange, ...idRanges, ...classRanges], finish };
  }

  const outputs = { visible: visible.spans, visibleCounts, classes: classSpans };
  return { visible, counts, total: countAt(Counts.at.total), outputs, compact, prepareRead };
}
