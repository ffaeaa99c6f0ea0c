// Occlusion for a batch, all of it before the engine's own render pass. The occluders are drawn into a depth texture of
// ours: plain meshes, and those instances that showed in the last frame. Every instance is then tested against that depth.
// Unlike two phases, this leaves the order of the engine's draws alone, so that equal depths keep their winner.
import { frustumFromMatrix } from '../frustum/frustum.js';
import type { Viewport } from '../frustum/viewport.js';
import { buildPass, type PassBuilder } from '../gpu/pass.js';
import { isSoftwareAdapter, type TuningOptions } from '../gpu/tuning.js';
import { describeDepth, levelsOver } from '../occlusion/depth-view.js';
import { type Build, blankBuild, buildLevels, HEADER_BYTES, texelBytes } from '../occlusion/levels.js';
import { cullSteps, heaviestLoad, MAX_SHELVES } from './cull-steps.js';
import type { Culling } from './instance-culler.js';
import type { Load } from './load.js';
import type { Shelf } from './shelves.js';

/** The engine's render pass, as far as depth goes. */
export interface DepthPass {
  /** The same object for this view in every frame. */
  camera: object;
  width: number;
  height: number;
  sampleCount: number;
  /** Without stencil. */
  format: GPUTextureFormat;
  viewport: Required<Viewport>;
  reversed: boolean;
  /** Draws the occluders, with the jobs that `occlude` among them. */
  draw(pass: GPURenderPassEncoder): void;
}

export interface Occlusion {
  /** For `Batch.submit`. Undefined if the pyramid would pass the device's limits. */
  cullBehind(depth: DepthPass): Culling | undefined;
  destroy(): void;
}

/** What one camera saw of one shelf's jobs. It only picks occluders, so it may be stale. */
interface History {
  marks: GPUBuffer;
  firstWords: WeakMap<object, number>;
}

const LABEL = 'instance occlusion';
const RENDER_ATTACHMENT_AND_BINDING = 16 | 4;
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
/** How many sizes of depth texture, and how many histories, are kept. */
const [KEPT_TARGETS, KEPT_HISTORIES] = [8, MAX_SHELVES];

export async function createOcclusion(device: GPUDevice, { tuning }: TuningOptions = {}): Promise<Occlusion> {
  const { cullBehind, freeTargets, destroy } = await buildPass(
    device,
    LABEL,
    { tuning, maxEncodes: MAX_SHELVES },
    assemble,
  );
  return {
    cullBehind,
    destroy() {
      freeTargets();
      destroy();
    },
  };
}

/** Moves the entry that `matches` to the front of a list, or makes one there and frees those past `most`. */
function recent<T>(
  list: T[],
  most: number,
  matches: (entry: T) => boolean,
  make: () => T,
  free: (entry: T) => void,
): T {
  const found = list.findIndex(matches);
  list.unshift(found < 0 ? make() : list.splice(found, 1)[0]);
  list.splice(most).forEach(free);
  return list[0];
}

function assemble(pass: PassBuilder) {
  const { device, memory } = pass;
  const [markOccluders, markUnhidden] = [cullSteps(pass, 'occluders'), cullSteps(pass, 'unhidden')];
  const heaviest = heaviestLoad(pass);
  const largest = levelsOver(2 ** 15, 2 ** 15);
  const targets: { key: string; texture: GPUTexture; view: GPUTextureView; pyramid: GPUBuffer }[] = [];
  const histories: (History & { camera: object; shelf: Shelf })[] = [];

  const recordOccluders = pass.silentRecorder<{ load: Load; lastMarks: GPUBuffer | null }, void>(
    (commands, { load, lastMarks }) => markOccluders(commands, load, { lastMarks }),
    [{ load: heaviest, lastMarks: null }],
  );
  const recordUnhidden = pass.silentRecorder<
    { load: Load; build: Build; builds: boolean; pyramid: GPUBuffer | null },
    void
  >(
    (commands, { load, build, builds, pyramid }) => {
      const depthView = builds ? buildLevels(pass, commands, build, pyramid, 0) : commands.upload(build.words);
      markUnhidden(commands, load, { depthView, pyramid });
    },
    (['plain', 'multisampled'] as const).map((texture) => ({
      load: heaviest,
      build: blankBuild(largest, texture),
      builds: true,
      pyramid: null,
    })),
  );

  function freeTarget({ texture, pyramid }: (typeof targets)[0]): void {
    texture.destroy();
    memory.free(pyramid);
  }

  function targetFor({ width, height, sampleCount, format }: DepthPass, pyramidBytes: number) {
    const key = `${width} ${height} ${sampleCount} ${format}`;
    const make = () => {
      const usage = RENDER_ATTACHMENT_AND_BINDING;
      const texture = device.createTexture({ label: LABEL, size: [width, height], sampleCount, format, usage });
      return { key, texture, view: texture.createView(), pyramid: memory.storage('pyramid', pyramidBytes) };
    };
    return recent(targets, KEPT_TARGETS, (target) => target.key === key, make, freeTarget);
  }

  function historyFor(camera: object, shelf: Shelf): History {
    return recent(
      histories,
      KEPT_HISTORIES,
      (history) => history.camera === camera && history.shelf === shelf,
      () => ({ camera, shelf, marks: memory.storage('last marks', 4 * shelf.room.marks), firstWords: new WeakMap() }),
      ({ marks }) => memory.free(marks),
    );
  }

  function encodeOccluders(encoder: GPUCommandEncoder, load: Load, history: History): void {
    const firstWords: History['firstWords'] = new WeakMap();
    for (const placed of load.jobs.values()) {
      const { identity } = placed.job;
      placed.lastFirstWord = identity && history.firstWords.get(identity);
      if (identity) firstWords.set(identity, placed.firstWord);
    }
    history.firstWords = firstWords;
    recordOccluders(encoder, { load, lastMarks: history.marks });
  }

  function drawOccluders(encoder: GPUCommandEncoder, view: GPUTextureView, { viewport, reversed, draw }: DepthPass) {
    const { x, y, width, height, minDepth, maxDepth } = viewport;
    const depthClearValue = reversed ? 0 : 1;
    const renderPass = encoder.beginRenderPass({
      label: LABEL,
      colorAttachments: [],
      depthStencilAttachment: { view, depthClearValue, depthLoadOp: 'clear', depthStoreOp: 'store' },
    });
    renderPass.setViewport(x, y, width, height, minDepth, maxDepth);
    draw(renderPass);
    renderPass.end();
  }

  const cullBehind: Occlusion['cullBehind'] = (depth) => {
    const { width, height, viewport, reversed, sampleCount } = depth;
    const pyramidBytes = HEADER_BYTES + texelBytes(levelsOver(width, height));
    if (pyramidBytes > device.limits.maxStorageBufferBindingSize) return undefined;
    return (encoder, loads) => {
      const { texture, view, pyramid } = targetFor(depth, pyramidBytes);
      // Each job brings its own matrix.
      const inputs = { depth: texture, view: frustumFromMatrix(IDENTITY, { reversedDepth: reversed }), viewport };
      const described = describeDepth(
        inputs,
        { maxWidth: width, maxHeight: height },
        isSoftwareAdapter(device.adapterInfo),
      );
      const build: Build = { ...described, bound: view, texture: sampleCount > 1 ? 'multisampled' : 'plain' };
      const seen = loads.map(({ shelf }) => historyFor(depth.camera, shelf));
      for (const [k, load] of loads.entries()) encodeOccluders(encoder, load, seen[k]);
      drawOccluders(encoder, view, depth);
      for (const [k, load] of loads.entries()) {
        recordUnhidden(encoder, { load, build, builds: k === 0, pyramid });
        encoder.copyBufferToBuffer(load.shelf.scan.sums, 0, seen[k].marks, 0, 4 * load.used.marks);
      }
    };
  };

  return { cullBehind, freeTargets: () => targets.splice(0).forEach(freeTarget) };
}
