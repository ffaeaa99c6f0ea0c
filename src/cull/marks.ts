import filterSource from '../../shaders/cull/filter.kernel.wgsl';
import markSource from '../../shaders/cull/mark.kernel.wgsl';
import type { Commands } from '../gpu/commands.js';
import type { PassBuilder } from '../gpu/pass.js';
import { kindOptions } from '../kinds/kinds.js';
import { createScan } from '../sort/scan.js';
import type { CullerSettings, CullFrame } from './frame.js';
import { createPerViewWords } from './per-view.js';

export const WORD_BITS = 32;
/** The most words of volumes that the marking loop reads in one turn. */
const MOST_UNROLLED_WORDS = 96;

export type Marks = ReturnType<typeof createMarks>;

/** A bit for each object and view, and the stages that set, clear and count those bits. */
export function createMarks(
  pass: PassBuilder,
  { kind, maxObjects, maxViews, setting, exact, classify }: CullerSettings,
) {
  const { cullRun, busyWorkgroup, unrolls } = pass.tuning;
  const wordsFor = (objects: number) => Math.max(Math.ceil(objects / WORD_BITS), 1);
  const classes = classify ? createPerViewWords(pass, 'classes', maxObjects, maxViews, setting) : undefined;
  const marks = pass.memory.storage('marks', 4 * maxViews * wordsFor(maxObjects), setting);
  const scan = createScan(pass, 'mark counts', maxViews * wordsFor(maxObjects), setting);
  const { sums } = scan;
  const options = kindOptions(kind);
  const UNROLL = unrolls && options.WORDS * 8 <= MOST_UNROLLED_WORDS ? Math.min(cullRun, 8) : 1;
  const markKernel = pass.kernel(markSource, { ...options, CULL_RUN: cullRun, UNROLL }, busyWorkgroup);
  const filterRun = Math.min(cullRun, WORD_BITS);
  const filterKernel = pass.kernel(filterSource, { ...options, EXACT: exact, CLASSIFY: classify, RUN: filterRun });

  /** Marks what passes the six planes of each view. */
  function mark(commands: Commands, { objectCount, volumes, views, frusta }: CullFrame): void {
    if (views === 0) return;
    for (const buffer of [marks, sums]) commands.clear(buffer, 0, 4 * views * wordsFor(objectCount.most));
    commands.run(markKernel, objectCount.threads(cullRun), {
      views,
      objectCount,
      volumes,
      frusta,
      marks,
      sums,
      report: pass.report,
    });
  }

  /** Unmarks what clip planes, view masks or the exact test reject, and writes the classes. */
  function filter(commands: Commands, { objectCount, volumes, views, viewMasks, frusta, clipped }: CullFrame): void {
    if (!(exact || classify || clipped || viewMasks)) return;
    commands.run(filterKernel, objectCount.threads(filterRun, views), {
      views,
      viewStride: classes?.stride ?? 0,
      objectCount,
      volumes,
      viewMasks,
      frusta,
      marks,
      sums,
      classes: classes?.buffer ?? null,
    });
  }

  /** Finds the number of marks before each word, and returns the `levels` with which to read it. */
  function count(commands: Commands, { objectCount, views }: CullFrame) {
    return scan.encode(commands, { items: objectCount, per: WORD_BITS, times: views });
  }

  return { marks, sums, classes, mark, filter, count };
}
