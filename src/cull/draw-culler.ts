import { countUpTo } from '../gpu/count.js';
import { checkEncoder } from '../gpu/device.js';
import { buildPass } from '../gpu/pass.js';
import { createPublicPass, type PassKeys } from '../gpu/public-pass.js';
import { ANY_SPAN } from '../gpu/span.js';
import { checkFlags } from '../gpu/status.js';
import { createDrawLists } from './draw-lists.js';
import { createDrawTables, type DrawTable } from './draw-tables.js';
import {
  CULLER_INPUTS,
  CULLER_OPTIONS,
  type CullFrame,
  checkCullerOptions,
  createFrameBinder,
  hardestInputs,
} from './frame.js';
import { createIdLists } from './id-lists.js';
import { createMarks } from './marks.js';
import { createOcclusion } from './occlusion.js';
import type { Draw } from './pack-draws.js';
import type { DrawCuller, DrawCullerInputs, DrawCullerOptions } from './types.js';

const KEYS: PassKeys<DrawCullerOptions, DrawCullerInputs> = {
  creator: 'createDrawCuller()',
  options: { ...CULLER_OPTIONS, draws: 'object', maxDraws: 'number', offsetsInShader: 'boolean', args: 'object' },
  inputs: { ...CULLER_INPUTS, drawIndex: 'object', lodViews: 'object', minSize: 'any', args: 'object' },
};

/** A culler that also sorts each view's ids by draw and writes indirect arguments, however many draws there are. */
export function createDrawCuller(device: GPUDevice, options: DrawCullerOptions): Promise<DrawCuller> {
  return createPublicPass(device, options, KEYS, buildDrawCuller);
}

async function buildDrawCuller(device: GPUDevice, options: DrawCullerOptions): Promise<DrawCuller> {
  const settings = checkCullerOptions(options);

  return buildPass(device, 'draw culler', options, (pass) => {
    const bindFrame = createFrameBinder(pass, settings);
    const marks = createMarks(pass, settings);
    const occlusion = createOcclusion(pass, settings, marks);
    const lists = createIdLists(pass, settings, marks);
    const tables = createDrawTables(pass, options);
    const draws = createDrawLists(pass, settings, lists, tables, options);
    let last: { frame: Pick<CullFrame, 'objectCount' | 'views'>; table?: DrawTable } = {
      frame: { objectCount: countUpTo(0), views: 0 },
    };

    const record = pass.recorder(
      (commands, inputs: DrawCullerInputs) => {
        const { frame, more } = bindFrame(commands, inputs, [['drawIndex', inputs.drawIndex, 4]]);
        marks.mark(commands, frame);
        marks.filter(commands, frame);
        occlusion.unmarkHidden(commands, frame, inputs);
        occlusion.splitPhases(commands, frame, inputs);
        lists.compact(commands, frame, { reports: false });
        return { frame, table: draws.sortIntoDraws(commands, frame, more[0], inputs) };
      },
      [0, 1].map((minSize) => ({ ...hardestInputs(settings), drawIndex: ANY_SPAN, minSize })),
    );

    return {
      ...lists.outputs,
      ...draws.outputs,
      encode(encoder: GPUCommandEncoder, inputs: DrawCullerInputs): void {
        last = record(encoder, inputs);
        occlusion.remember(inputs);
      },
      setDraws(encoder: GPUCommandEncoder, table: readonly Draw[]): void {
        pass.checkAlive();
        checkEncoder(encoder);
        tables.set(table);
      },
      read() {
        const [ofLists, ofDraws] = [lists.prepareRead(last.frame), draws.prepareRead(last.frame, last.table)];
        return pass.read([...ofLists.ranges, ...ofDraws.ranges], async (status, take) => {
          checkFlags(pass.label, status, 'each drawIndex must be below draws.length, or 0xffffffff');
          return { draws: await ofDraws.finish(status, take), ...(await ofLists.finish(status, take)) };
        });
      },
    };
  });
}
