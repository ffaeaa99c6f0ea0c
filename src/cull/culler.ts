import expandSource from '../../shaders/cull/expand.wgsl';
import markSource from '../../shaders/cull/mark.wgsl';
import refineSource from '../../shaders/cull/refine.wgsl';
import type { CullOptions } from '../core/arguments.js';
import { checkInteger, checkKind, checkList, checkWithin } from '../core/check.js';
import type { Frustum, FrustumData } from '../core/frustum.js';
import { isDop, KINDS, type Kind, kindDefines } from '../core/kinds.js';
import { FRUSTUM_WORDS, packFrusta } from '../core/pack-frusta.js';
import { type Count, createCounter, type PerObject } from '../gpu/count.js';
import { BINDING_ALIGNMENT, checkDevice, roundUp } from '../gpu/device.js';
import { buildPass, type Pass, type PassOptions, type Workshop } from '../gpu/pass.js';
import type { Range, Take } from '../gpu/readback.js';
import type { Arguments, Commands, EncodeOptions } from '../gpu/recorder.js';
import { createScan, SCAN_DISPATCHES, SCAN_TILE } from '../gpu/scan.js';
import type { Binding, Span } from '../gpu/span.js';
import { checkFlags, type Status } from '../gpu/status.js';

export const MAX_VIEWS = 32;

export interface CullerOptions extends PassOptions, CullOptions {
  kind: Kind;
  maxObjects: number;
  /** How many views one encode may have: 1 by default, and at most 32. */
  maxViews?: number;
  /** Also writes `classes`. */
  classify?: boolean;
}

export interface CullerInputs extends EncodeOptions {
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
}

export interface Culler<Inputs = CullerInputs, Results = CullerResults> extends Pass {
  /** For each view, ascending `u32` ids. Each offset can be bound as it is. */
  readonly visible: readonly Required<Span>[];
  /** For each view, a `u32`: how many ids it has. Another pass can take it as its `count`. */
  readonly visibleCounts: readonly Required<Span>[];
  /** With `classify`, for each view, a `u32` for each object. */
  readonly classes: readonly Required<Span>[];
  encode(encoder: GPUCommandEncoder, inputs: Inputs): void;
  read(): Promise<Results>;
}

/** More work on the marks, in the same encode. It reports `written` and `needed` in the culler's stead. */
export interface Sequel<Inputs, Results> {
  dispatches: number;
  uploadBytes: number;
  indexAdvice: string;
  perObject(inputs: Inputs): PerObject;
  encode(
    commands: Commands,
    inputs: Inputs,
    marked: Arguments & { count: number; wordsPerView: number },
    perObject: Binding | null,
  ): void;
  prepareRead(views: number): { ranges: Range[]; finish(status: Status, take: Take): Promise<Results> };
}

/** A pass that lists the objects in each of several views. None that touches a view is ever dropped. */
export async function createCuller(device: GPUDevice, options: CullerOptions): Promise<Culler> {
  checkDevice(device);
  const settings = checkCullerOptions(options);
  if ('draws' in options) throw new TypeError('createCuller() takes no draws; use createDrawCuller().');
  return buildPass(device, 'culler', options, (shop) => assembleCuller<CullerInputs, object>(shop, settings));
}

export type CullerSettings = ReturnType<typeof checkCullerOptions>;

export function checkCullerOptions(options: CullerOptions) {
  const kind = checkKind('kind', options?.kind);
  const maxObjects = checkInteger('maxObjects', options.maxObjects);
  const maxViews = checkInteger('maxViews', options.maxViews ?? 1, 1, MAX_VIEWS);
  const setting = `maxObjects ${maxObjects} with maxViews ${maxViews}`;
  return { kind, maxObjects, maxViews, setting, exact: Boolean(options.exact), classify: Boolean(options.classify) };
}

export function assembleCuller<Inputs extends CullerInputs, Results>(
  shop: Workshop,
  settings: CullerSettings,
  sequel?: Sequel<Inputs, Results>,
) {
  const { kind, maxObjects, maxViews, setting, exact, classify } = settings;
  const { memory, shape, report } = shop;
  const wordsFor = (count: number) => Math.max(Math.ceil(count / 32), 1);
  const viewBytes = roundUp(4 * Math.max(maxObjects, 1), BINDING_ALIGNMENT);
  const visible = memory.output('visible', maxViews * viewBytes, setting);
  const classes = classify ? memory.output('classes', maxViews * viewBytes, setting) : null;
  const counts = memory.output('counts', 4 * (1 + maxViews), setting);
  const marks = memory.storage('marks', 4 * maxViews * wordsFor(maxObjects), setting);
  const scan = createScan(shop, 'mark counts', maxViews * wordsFor(maxObjects) + 1, setting);
  const markDefines = {
    ...kindDefines(kind),
    CULL_RUN: shape.cullRun,
    UNROLL: isDop(kind) ? 1 : Math.min(shape.cullRun, 8),
  };
  const mark = shop.kernel('cull mark', markSource, markDefines, shape.busyWorkgroup);
  const refine = shop.kernel('cull refine', refineSource, { ...kindDefines(kind), EXACT: exact, CLASSIFY: classify });
  const WORD_RUN = Math.ceil(shape.cullRun / 32);
  const expand = shop.kernel('cull expand', expandSource, { SCAN_TILE, WORD_RUN, REPORTS: !sequel });
  const takeCount = createCounter(shop, 'maxObjects', maxObjects);
  const record = shop.recorder({
    dispatches: 4 + SCAN_DISPATCHES + (sequel?.dispatches ?? 0),
    uploads: [4 * maxViews * FRUSTUM_WORDS, sequel?.uploadBytes ?? 0],
  });
  let last = { views: 0, count: 0 };

  function plan(commands: Commands, inputs: Inputs) {
    const views = checkList('views', inputs.views, 'frusta').length;
    checkWithin('views.length', views, 'maxViews', maxViews);
    const perObject: PerObject[] = [['volumes', inputs.volumes, 4 * KINDS[kind].floats]];
    if (sequel) perObject.push(sequel.perObject(inputs));
    const { counted, bindings } = takeCount(commands, 'count', inputs.count, perObject);
    const wordsPerView = wordsFor(counted.count);
    const words = views * wordsPerView;
    const frusta = commands.upload(packFrusta(inputs.views, exact || classify));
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
    commands.run(mark, views && Math.ceil(counted.count / shape.cullRun), { ...args, views, frusta });
    if (classes) commands.clear(classes, 0, views * viewBytes);
    const clipped = inputs.views.some((view) => (view as FrustumData).planes.length > 6);
    if (exact || classify || clipped) commands.run(refine, words, { ...args, frusta, classes });
    scan.encode(commands, words + 1);
    commands.run(expand, views * Math.ceil(wordsPerView / WORD_RUN), { ...args, visible, counts });
    sequel?.encode(commands, inputs, args, bindings[1]);
    return { views, count: counted.count };
  }

  function read(): Promise<CullerResults & Results> {
    const { views, count } = last;
    const perView = (buffer: GPUBuffer | null) =>
      spansOf(buffer, views, viewBytes).map((span) => ({ ...span, size: 4 * count }));
    const countsRange = { buffer: counts, size: 4 * (1 + views) };
    const [idRanges, classRanges] = [perView(visible), perView(classes)];
    const more = sequel?.prepareRead(views);
    return shop.read([countsRange, ...idRanges, ...classRanges, ...(more?.ranges ?? [])], async (status, take) => {
      checkFlags(shop.label, status, sequel?.indexAdvice);
      const [objects, ...lengths] = await take(countsRange);
      const results: CullerResults = { visible: [], invalid: status.invalid };
      for (const [view, range] of idRanges.entries()) results.visible.push(await take(range, lengths[view]));
      if (classify) results.classes = [];
      for (const range of classRanges) results.classes?.push(new Uint8Array(await take(range, objects)));
      return { ...results, ...((await more?.finish(status, take)) as Results) };
    });
  }

  return {
    visible: spansOf(visible, maxViews, viewBytes),
    visibleCounts: spansOf(counts, 1 + maxViews, 4).slice(1),
    classes: spansOf(classes, maxViews, viewBytes),
    encode(encoder: GPUCommandEncoder, inputs: Inputs): void {
      last = record(encoder, inputs, (commands) => plan(commands, inputs));
    },
    read,
  };
}

function spansOf(buffer: GPUBuffer | null, length: number, bytesApart: number): Required<Span>[] {
  return buffer ? Array.from({ length }, (_, k) => ({ buffer, offset: k * bytesApart, stride: 4 })) : [];
}
