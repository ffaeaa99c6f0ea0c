// Occlusion for a render pass, all of it before that pass. The occluders are drawn into a depth texture of ours: plain
// meshes, and those instances that showed in the last frame. Every instance is then tested against that depth. Unlike two
// phases, this leaves the order of the engine's draws alone, so that equal depths keep their winner.
import { frustumFromMatrix } from '../../frustum/frustum.js';
import type { Viewport } from '../../frustum/viewport.js';
import type { Plan } from '../../gpu/commands.js';
import { createMemory, type Memory } from '../../gpu/memory.js';
import type { PassBuilder } from '../../gpu/pass.js';
import { compilePlan, createReplay } from '../../gpu/replay.js';
import { isSoftwareAdapter } from '../../gpu/tuning.js';
import { describeDepth, levelsOver } from '../../occlusion/depth-view.js';
import { type Build, blankBuild, buildLevels } from '../../occlusion/levels.js';
import { type Cullable, compileStage, NO_DEPTH } from '../jobs/kernels.js';
import { createMemo } from '../memo.js';
import { playDraw } from '../play-draw.js';
import type { RecordedPass } from '../recording/pass.js';
import { Player } from '../recording/player.js';
import type { DrawNote, Viewer } from '../types.js';
import { IDENTITY } from '../view.js';
import { Payoff } from './payoff.js';
import { pipelineOf, type Stretch, stretchesOf } from './stretches.js';
import { createTargets, keyOf, pyramidBytesFor, type Target, type TargetShape } from './targets.js';

interface PyramidInputs {
  build: Build;
  pyramid: GPUBuffer | null;
}

/** What is kept for one camera's stretch, from frame to frame. */
interface Outlook {
  memory: Memory;
  payoff: Payoff;
  buildPyramid: (encoder: GPUCommandEncoder, inputs: PyramidInputs) => GPUBufferBinding;
  rememberBuild: ReturnType<typeof createMemo<Build>>;
  target: Target | null;
  /** That of the shape which it last had, even if it has no target while it rests. */
  key: string;
  lastFrame: number;
  /** The latest submit that has used it. */
  serial: number;
}

export interface OccludedStretch extends Stretch {
  /** Also the key of its jobs. */
  outlook: Outlook;
  shape: TargetShape;
  viewport: Required<Viewport>;
}

/** A camera that has not drawn for so long loses what is kept for it. */
const IDLE_FRAMES = 32;
/** So many of the shapes that a camera has left are remembered. */
const LEFT_SHAPES = 16;

export type Occlusion = Awaited<ReturnType<typeof createOcclusion>>;

export async function createOcclusion(pass: PassBuilder) {
  const { device, label } = pass;
  const plan: Plan<PyramidInputs, GPUBufferBinding> = (commands, { build, pyramid }) =>
    buildLevels(pass, commands, build, pyramid, 0);
  const largest = levelsOver(2 ** 15, 2 ** 15);
  await Promise.all([
    compileStage(pass, 'occluders'),
    compileStage(pass, 'unhidden'),
    compilePlan(pass, plan, { build: blankBuild(largest, 'plain'), pyramid: null }),
    compilePlan(pass, plan, { build: blankBuild(largest, 'multisampled'), pyramid: null }),
  ]);
  const targets = createTargets(pass);
  const outlooks = new Map<object, Outlook[]>();
  const leftKeys = new WeakMap<object, string[]>();
  let used: Outlook[] = [];
  let serial = 0;

  /** A new shape is taken for a resize. One that keeps coming back is another of the camera's targets. */
  function reusableFor(camera: object, key: string): Outlook | undefined {
    const unused = outlooks.get(camera)?.filter((each) => each.serial !== serial) ?? [];
    const fitting = unused.find((each) => each.key === key);
    if (fitting || unused.length === 0) return fitting;
    const left = leftKeys.get(camera) ?? [];
    if (left.indexOf(key) !== left.lastIndexOf(key)) return undefined;
    const oldest = unused.reduce((a, b) => (b.lastFrame < a.lastFrame ? b : a));
    leftKeys.set(camera, [...left, oldest.key].slice(-LEFT_SHAPES));
    return oldest;
  }

  function outlookFor(camera: object, key: string, frame: number): Outlook {
    const list = outlooks.get(camera) ?? [];
    outlooks.set(camera, list);
    let outlook = reusableFor(camera, key);
    if (!outlook) {
      const memory = createMemory(device, label);
      const buildPyramid = createReplay({ ...pass, memory }, plan);
      outlook = {
        memory,
        payoff: new Payoff(memory),
        buildPyramid,
        rememberBuild: createMemo(),
        target: null,
        key,
        lastFrame: 0,
        serial,
      };
      list.push(outlook);
    }
    outlook.key = key;
    outlook.serial = serial;
    outlook.lastFrame = frame;
    used.push(outlook);
    return outlook;
  }

  function setTarget(outlook: Outlook, shape: TargetShape | null): void {
    if (outlook.target?.key === (shape ? keyOf(shape) : undefined)) return;
    if (outlook.target) targets.giveBack(outlook.target);
    outlook.target = shape && targets.take(shape);
  }

  function shapeOf({ viewer, viewport, occluders }: Stretch): TargetShape | null {
    const { width, height } = viewer as Viewer;
    const pipeline = pipelineOf(occluders[0]);
    const shape = {
      width,
      height,
      format: pipeline.depthFormat(),
      sampleCount: pipeline.descriptor.multisample?.count ?? 1,
    };
    const { x = 0, y = 0, width: across = width, height: down = height } = viewport ?? {};
    const isOnTarget = Math.min(x + across, width) > Math.max(x, 0) && Math.min(y + down, height) > Math.max(y, 0);
    return isOnTarget && pyramidBytesFor(shape) <= device.limits.maxStorageBufferBindingSize ? shape : null;
  }

  function buildFor({ outlook, shape, viewport, reversed }: OccludedStretch, target: Target): Build {
    return outlook.rememberBuild([target, reversed, ...Object.values(viewport)], () => {
      // Each job brings its own matrix.
      const view = frustumFromMatrix(IDENTITY.matrix, { reversedDepth: reversed });
      const sizes = { maxWidth: shape.width, maxHeight: shape.height };
      const described = describeDepth(
        { depth: target.texture, view, viewport },
        sizes,
        isSoftwareAdapter(device.adapterInfo),
      );
      return { ...described, bound: target.view, texture: shape.sampleCount > 1 ? 'multisampled' : 'plain' };
    });
  }

  /** Returns the triangles of those that were drawn whole. */
  function drawOccluders(
    encoder: GPUCommandEncoder,
    { occluders, viewport, reversed }: OccludedStretch,
    { view }: Target,
  ): number {
    const renderPass = encoder.beginRenderPass({
      label: 'instance occlusion',
      colorAttachments: [],
      depthStencilAttachment: { view, depthClearValue: reversed ? 0 : 1, depthLoadOp: 'clear', depthStoreOp: 'store' },
    });
    const { x, y, width, height, minDepth, maxDepth } = viewport;
    renderPass.setViewport(x, y, width, height, minDepth, maxDepth);
    const player = new Player(renderPass);
    let triangles = 0;
    for (const draw of occluders) {
      const note = draw.extra as DrawNote;
      playDraw(player, draw, note, true);
      if (!note.parts && !note.batch) triangles += (draw.count * draw.instances) / 3;
    }
    renderPass.end();
    return triangles;
  }

  function dropOutlooks(isDropped: (outlook: Outlook) => boolean): void {
    for (const [camera, list] of outlooks) {
      for (const outlook of list.filter(isDropped)) {
        setTarget(outlook, null);
        outlook.memory.destroy();
        list.splice(list.indexOf(outlook), 1);
      }
      if (list.length === 0) outlooks.delete(camera);
    }
  }

  return {
    /** The stretches of a pass that get occlusion in this frame. It gives their draws their roles. */
    plan(recorded: RecordedPass<DrawNote>, frame: number): OccludedStretch[] {
      return stretchesOf(recorded).flatMap((stretch) => {
        const shape = shapeOf(stretch);
        const outlook = outlookFor((stretch.viewer as Viewer).camera, shape ? keyOf(shape) : '', frame);
        // A resting camera keeps its target, unless that has the wrong size, so that a still frame allocates nothing.
        const isOn = outlook.payoff.isOn(frame);
        setTarget(outlook, isOn || (shape && outlook.target?.key === keyOf(shape)) ? shape : null);
        if (!shape || !isOn) return [];
        for (const { extra } of stretch.draws) (extra as DrawNote).groupKey = outlook;
        for (const { extra } of stretch.occluders) (extra as DrawNote).occludes = true;
        for (const { extra } of stretch.hideable) (extra as DrawNote).mayHide = true;
        const viewport = stretch.viewport ?? {
          x: 0,
          y: 0,
          width: shape.width,
          height: shape.height,
          minDepth: 0,
          maxDepth: 1,
        };
        return { ...stretch, outlook, shape, viewport };
      });
    },

    /** `tables` are the active ones of the stretch's jobs, and the list of its batches. Returns whether the occluders were drawn. */
    encode(encoder: GPUCommandEncoder, stretch: OccludedStretch, tables: Cullable[], frame: number): boolean {
      if (!stretch.hideable.some(({ extra }) => extra?.parts?.length || extra?.batch)) {
        for (const { extra } of stretch.occluders) (extra as DrawNote).occludes = false;
        for (const table of tables) table.encode(encoder, 'frustum', NO_DEPTH);
        return false;
      }
      const { payoff, buildPyramid } = stretch.outlook;
      const target = stretch.outlook.target as Target;
      const { pyramid } = target;
      const { triangles } = payoff;
      for (const table of tables) table.encode(encoder, 'occluders', { ...NO_DEPTH, triangles });
      const wholeTriangles = drawOccluders(encoder, stretch, target);
      const depthView = buildPyramid(encoder, { build: buildFor(stretch, target), pyramid });
      for (const table of tables) table.encode(encoder, 'unhidden', { depthView, pyramid, triangles });
      payoff.sample(encoder, frame, wholeTriangles);
      return true;
    },

    afterSubmit(): void {
      for (const { payoff } of used) payoff.afterSubmit();
      used = [];
      serial++;
    },

    endFrame: (frame: number) => dropOutlooks(({ lastFrame }) => frame - lastFrame > IDLE_FRAMES),
    free: () => dropOutlooks(() => true),
  };
}
