import expandSource from '../../shaders/cull/expand.wgsl';
import markSource from '../../shaders/cull/mark.wgsl';
import type { CullOptions } from '../core/arguments.js';
import { checkInteger, checkKind, checkList, checkWithin } from '../core/check.js';
import type { Frustum } from '../core/frustum.js';
import { isDop, KINDS, type Kind, kindDefines } from '../core/kinds.js';
import { FRUSTUM_WORDS, packFrusta } from '../core/pack-frusta.js';
import { type Count, createCounter } from '../gpu/count.js';
import { BINDING_ALIGNMENT, roundUp } from '../gpu/device.js';
import { buildPass, type Pass, type PassOptions } from '../gpu/pass.js';
import type { EncodeOptions } from '../gpu/recorder.js';
import { createScan, SCAN_DISPATCHES, SCAN_TILE } from '../gpu/scan.js';
import type { Span } from '../gpu/span.js';
import { checkFlags } from '../gpu/status.js';
import { MAX_VIEWS } from './draw-table.js';
import { createDrawLists, type DrawInputs, type DrawOptions, type DrawOutputs } from './draws.js';

export interface CullerOptions extends PassOptions, CullOptions, DrawOptions {
  kind: Kind;
  maxObjects: number;
  /** How many views one encode may have: 1 by default, and at most 32. */
  maxViews?: number;
  /** Also writes `classes`. */
  classify?: boolean;
}

export interface CullerInputs extends EncodeOptions, DrawInputs {
  volumes: Span;
  count: Count;
  views: readonly Frustum[];
}

export interface CullerResults {
  /** For each view, the ids that it keeps, ascending. */
  visible: Uint32Array[];
  invalid: number;
  /** With `classify`, for each view and object: 0 outside, 1 intersecting, 2 inside. */
  classes?: Uint8Array[];
  /** With `draws`, for each view and draw: the ids drawn, ascending. */
  draws?: Uint32Array[][];
}

export interface Culler extends Pass, DrawOutputs {
  /** For each view, ascending `u32` ids. Each offset can be bound as it is. */
  readonly visible: readonly Required<Span>[];
  /** For each view, a `u32`: how many ids it has. Another pass can take it as its `count`. */
  readonly visibleCounts: readonly Required<Span>[];
  /** With `classify`, for each view, a `u32` for each object. */
  readonly classes: readonly Required<Span>[];
  encode(encoder: GPUCommandEncoder, inputs: CullerInputs): void;
  read(): Promise<CullerResults>;
}

/** A pass that lists the objects in each of several views and, given `draws`, prepares indirect draws. */
export async function createCuller(device: GPUDevice, options: CullerOptions): Promise<Culler> {
  const kind = checkKind('kind', options?.kind);
  const maxObjects = checkInteger('maxObjects', options.maxObjects);
  const maxViews = checkInteger('maxViews', options.maxViews ?? 1, 1, MAX_VIEWS);
  const setting = `maxObjects ${maxObjects} with maxViews ${maxViews}`;
  const [exact, classify] = [Boolean(options.exact), Boolean(options.classify)];
  const wordsFor = (count: number) => Math.max(Math.ceil(count / 32), 1);
  const viewBytes = roundUp(4 * Math.max(maxObjects, 1), BINDING_ALIGNMENT);

  return buildPass(device, 'culler', options, (shop) => {
    const { memory, shape, report } = shop;
    const visible = memory.output('visible', maxViews * viewBytes, setting);
    const classes = classify ? memory.output('classes', maxViews * viewBytes, setting) : null;
    const counts = memory.output('counts', 4 * (1 + maxViews), setting);
    const marks = memory.storage('marks', 4 * maxViews * wordsFor(maxObjects), setting);
    const scan = createScan(shop, 'mark counts', maxViews * wordsFor(maxObjects) + 1, setting);
    const drawLists = createDrawLists(shop, kind, maxObjects, maxViews, options);
    const variant = { EXACT: exact, CLASSIFY: classify, REFINE: exact || classify, CULL_RUN: shape.cullRun };
    const mark = shop.kernel('cull mark', markSource, {
      ...kindDefines(kind),
      ...variant,
      UNROLL: isDop(kind) ? 1 : 4,
    });
    const expand = shop.kernel('cull expand', expandSource, { SCAN_TILE, DRAWS: options.draws !== undefined });
    const takeCount = createCounter(shop, 'maxObjects', maxObjects);
    const record = shop.recorder({
      dispatches: 3 + SCAN_DISPATCHES + drawLists.dispatches,
      uploads: [4 * maxViews * FRUSTUM_WORDS, drawLists.uploadBytes],
    });
    let last = { views: 0, count: 0 };

    function encode(encoder: GPUCommandEncoder, inputs: CullerInputs): void {
      let encoded = last;
      record(encoder, inputs, (commands) => {
        const views = checkWithin(
          'views.length',
          checkList('views', inputs.views, 'frusta').length,
          'maxViews',
          maxViews,
        );
        const { counted, bindings } = takeCount(commands, 'count', inputs.count, [
          ['volumes', inputs.volumes, 4 * KINDS[kind].floats],
          ['drawIndex', inputs.drawIndex, 4],
        ]);
        const wordsPerView = wordsFor(counted.count);
        const words = views * wordsPerView;
        const frusta = commands.upload(packFrusta(inputs.views, variant.REFINE));
        const args = {
          ...counted,
          ...scan.args,
          report,
          marks,
          wordsPerView,
          volumes: bindings[0],
          viewStride: viewBytes / 4,
        };
        commands.clear(counts);
        commands.clear(marks, 0, 4 * words);
        commands.clear(scan.args.sums, 0, 4 * (words + 1));
        commands.run(mark, views && Math.ceil(counted.count / shape.cullRun), { ...args, views, frusta, classes });
        scan.encode(commands, words + 1);
        commands.run(expand, words, { ...args, visible, counts });
        drawLists.encode(commands, inputs, counted.count, { ...args, drawIndex: bindings[1] });
        encoded = { views, count: counted.count };
      });
      last = encoded;
    }

    function read(): Promise<CullerResults> {
      const { views, count } = last;
      const perView = (buffer: GPUBuffer | null) =>
        spansOf(buffer, views, viewBytes).map((span) => ({ ...span, size: 4 * count }));
      const countsRange = { buffer: counts, size: 4 * (1 + views) };
      const [idRanges, classRanges] = [perView(visible), perView(classes)];
      const drawn = drawLists.prepareRead(views);
      return shop.read([countsRange, ...idRanges, ...classRanges, ...drawn.ranges], async (status, take) => {
        checkFlags(shop.label, status, 'each drawIndex must be below draws.length, or 0xffffffff');
        const [objects, ...lengths] = await take(countsRange);
        const results: CullerResults = { visible: [], invalid: status.invalid };
        for (const [view, range] of idRanges.entries()) results.visible.push(await take(range, lengths[view]));
        if (classify) results.classes = [];
        for (const range of classRanges) results.classes?.push(new Uint8Array(await take(range, objects)));
        if (options.draws) results.draws = await drawn.finish(status, take);
        return results;
      });
    }

    return {
      ...drawLists.outputs,
      visible: spansOf(visible, maxViews, viewBytes),
      visibleCounts: spansOf(counts, 1 + maxViews, 4).slice(1),
      classes: spansOf(classes, maxViews, viewBytes),
      encode,
      read,
    };
  });
}

function spansOf(buffer: GPUBuffer | null, length: number, bytesApart: number): Required<Span>[] {
  return buffer ? Array.from({ length }, (_, k) => ({ buffer, offset: k * bytesApart, stride: 4 })) : [];
}
