// Occlusion for a batch, all of it before the engine's own render pass. The occluders are drawn into a depth texture of
// ours: plain meshes, and those instances that showed in the last frame. Every instance is then tested against that depth.
// Unlike two phases, this leaves the order of the engine's draws alone, so that equal depths keep their winner.
import { mat4n } from 'wgpu-matrix';
import { frustumFromMatrix } from '../frustum/frustum.js';
import type { Viewport } from '../frustum/viewport.js';
import { buildPass, type PassBuilder } from '../gpu/pass.js';
import { isSoftwareAdapter } from '../gpu/tuning.js';
import { describeDepth, levelsOver } from '../occlusion/depth-view.js';
import { type Build, blankBuild, buildLevels, HEADER_BYTES, texelBytes } from '../occlusion/levels.js';
import { cullSteps, heaviestLoad } from './cull-steps.js';
import type { Culling } from './instance-culler.js';
import type { Load } from './load.js';
import { MAX_SHELVES, type Shelf } from './shelves.js';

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
  /** Draws the occluders, with the jobs that have `occludes` among them. */
  draw(pass: GPURenderPassEncoder): void;
}

export interface Occlusion {
  /** For `Batch.submit`. Undefined if the pyramid would pass the device's limits. */
  cullBehind(depth: DepthPass): Culling | undefined;
  destroy(): void;
}

/** What one camera saw of one shelf's jobs. It only picks occluders, so it may be stale. */
interface History {
  camera: object;
  shelf: Shelf;
  marks: GPUBuffer;
  firstWords: WeakMap<object, number>;
}

/** Where the occluders are drawn, for all passes of one size and format. */
interface Target {
  key: string;
  texture: GPUTexture;
  view: GPUTextureView;
  pyramid: GPUBuffer;
}

interface UnhiddenInputs {
  load: Load;
  build: Build;
  /** The first load builds it for all. */
  buildsPyramid: boolean;
  pyramid: GPUBuffer | null;
}

const LABEL = 'instance occlusion';
const KEPT_TARGETS = 8;
/** A batch must not push out the history of one of its own shelves. */
const KEPT_HISTORIES = MAX_SHELVES;

export async function createOcclusion(device: GPUDevice): Promise<Occlusion> {
  const { cullBehind, freeTargets, destroy } = await buildPass(device, LABEL, { maxEncodes: MAX_SHELVES }, assemble);
  return {
    cullBehind,
    destroy() {
      freeTargets();
      destroy();
    },
  };
}

/** Moves the entry that `matches` to the front of a list, or makes one there and frees those past `most`. */
function findOrMake<T>(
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
  const targets: Target[] = [];
  const histories: History[] = [];

  const recordOccluders = pass.silentRecorder<{ load: Load; lastMarks: GPUBuffer | null }, void>(
    (commands, { load, lastMarks }) => markOccluders(commands, load, { lastMarks }),
    [{ load: heaviest, lastMarks: null }],
  );
  const recordUnhidden = pass.silentRecorder<UnhiddenInputs, void>(
    (commands, { load, build, buildsPyramid, pyramid }) => {
      const depthView = buildsPyramid ? buildLevels(pass, commands, build, pyramid, 0) : commands.upload(build.words);
      markUnhidden(commands, load, { depthView, pyramid });
    },
    (['plain', 'multisampled'] as const).map((texture) => ({
      load: heaviest,
      build: blankBuild(largest, texture),
      buildsPyramid: true,
      pyramid: null,
    })),
  );

  function freeTarget({ texture, pyramid }: Target): void {
    texture.destroy();
    memory.free(pyramid);
  }

  function targetFor({ width, height, sampleCount, format }: DepthPass, pyramidBytes: number) {
    const key = `${width} ${height} ${sampleCount} ${format}`;
    const make = () => {
      const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING;
      const texture = device.createTexture({ label: LABEL, size: [width, height], sampleCount, format, usage });
      return { key, texture, view: texture.createView(), pyramid: memory.storage('pyramid', pyramidBytes) };
    };
    return findOrMake(targets, KEPT_TARGETS, (target) => target.key === key, make, freeTarget);
  }

  function historyFor(camera: object, shelf: Shelf): History {
    return findOrMake(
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
      const inputs = {
        depth: texture,
        view: frustumFromMatrix(mat4n.identity(), { reversedDepth: reversed }),
        viewport,
      };
      const described = describeDepth(
        inputs,
        { maxWidth: width, maxHeight: height },
        isSoftwareAdapter(device.adapterInfo),
      );
      const build: Build = { ...described, bound: view, texture: sampleCount > 1 ? 'multisampled' : 'plain' };
      const loadHistories = loads.map(({ shelf }) => historyFor(depth.camera, shelf));
      for (const [k, load] of loads.entries()) encodeOccluders(encoder, load, loadHistories[k]);
      drawOccluders(encoder, view, depth);
      for (const [k, load] of loads.entries()) {
        recordUnhidden(encoder, { load, build, buildsPyramid: k === 0, pyramid });
        encoder.copyBufferToBuffer(load.shelf.scan.sums, 0, loadHistories[k].marks, 0, 4 * load.used.marks);
      }
    };
  };

  return { cullBehind, freeTargets: () => targets.splice(0).forEach(freeTarget) };
}
