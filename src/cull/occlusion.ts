import splitPhasesSource from '../../shaders/cull/split-phases.kernel.wgsl';
import { DepthView } from '../../shaders/occlusion/pyramid.wgsl';
import { checkChoice, checkList, describe } from '../arguments/values.js';
import type { Commands } from '../gpu/commands.js';
import type { PassBuilder } from '../gpu/pass.js';
import { ANY_SPAN } from '../gpu/span.js';
import { linkOn, pyramidStages } from '../occlusion/link.js';
import type { CullerSettings, CullFrame } from './frame.js';
import { type Marks, WORD_BITS } from './marks.js';
import type { CullerInputs } from './types.js';

/** The stages that unmark what is hidden, and what belongs to the frame's other phase. */
export function createOcclusion(pass: PassBuilder, settings: CullerSettings, { marks, sums }: Marks) {
  const { kind, maxObjects, maxViews, occlusion } = settings;
  const [link, variant] = [linkOn(pass.device), { kind, tuning: pass.tuning }];
  const viewWords = Math.ceil(maxObjects / WORD_BITS);
  const [showedLast, takenEarly] = ['showed last', 'taken early'].map((name) =>
    pass.memory.storage(name, occlusion ? 4 * maxViews * viewWords : 0),
  );
  if (occlusion) {
    link.variants.set(JSON.stringify(variant), variant);
    if (link.compile) pass.compiling.push(link.compile(variant));
  }
  /** The early phase that awaits its late one. */
  let early: { views: number; pyramidEncodes: number } | undefined;

  function checkPhase({ phase, pyramids, views }: CullerInputs): void {
    if (!occlusion && (pyramids || phase))
      throw new TypeError('pyramids and phase need a culler with occlusion: true.');
    if (phase !== undefined) checkChoice('phase', phase, ['early', 'late']);
    if (phase === 'early' && pyramids?.some(Boolean))
      throw new TypeError("The 'early' phase takes no pyramids; pass them to 'late'.");
    if (phase === 'late' && early?.views !== views.length)
      throw new Error("The 'late' phase needs an 'early' one with the same views before it.");
    if ((pyramids || phase === 'late') && checkList('pyramids', pyramids as [], 'pyramids').length !== views.length) {
      throw new RangeError('pyramids needs one entry for each of views: a depth pyramid, or null.');
    }
  }

  function unmarkHidden(commands: Commands, { objectCount, volumes }: CullFrame, inputs: CullerInputs): void {
    if (inputs.volumes === ANY_SPAN) {
      for (let view = 0; occlusion && view < maxViews; view++) commands.reserve(DepthView.bytes);
      return;
    }
    checkPhase(inputs);
    const since = inputs.phase === 'late' ? (early?.pyramidEncodes ?? 0) : 0;
    for (const [view, pyramid] of (inputs.pyramids ?? []).entries()) {
      if (pyramid === null) continue;
      const unmark = pyramidStages.get(pyramid);
      if (!unmark) throw new TypeError(`pyramids[${view}] is ${describe(pyramid)}; pass a depth pyramid, or null.`);
      unmark(commands, { link, variant, since, view, frustum: inputs.views[view], objectCount, volumes, marks, sums });
    }
  }

  function splitPhases(commands: Commands, { objectCount, views }: CullFrame, { phase }: CullerInputs): void {
    if (!phase) return;
    const late = phase === 'late';
    if (!late) commands.clear(takenEarly);
    const args = { late, views, viewWords, objectCount, marks, sums, showedLast, takenEarly };
    commands.run(pass.kernel(splitPhasesSource, {}), objectCount.threads(WORD_BITS, views), args);
  }

  /** Call it once an encode has been recorded. */
  function remember({ phase, views }: CullerInputs): void {
    if (phase) early = phase === 'early' ? { views: views.length, pyramidEncodes: link.pyramidEncodes } : undefined;
  }

  return { unmarkHidden, splitPhases, remember };
}
