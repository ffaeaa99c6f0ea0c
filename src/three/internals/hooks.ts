// Steps into the renderer's renders and draws. This file knows the order in which the renderer calls its parts.
import type { BatchedMesh, InstancedMesh, Object3D, WebGPURenderer } from 'three/webgpu';
import type { Culler, Describer } from '../../engines/culler.js';
import type { TrackedMesh } from '../../engines/mesh.js';
import type { Recorder } from '../../engines/recording/recorder.js';
import type { DrawNote } from '../../engines/types.js';
import { wrap } from '../../engines/wrap.js';
import { hookBatching } from '../batching/hooks.js';
import { LEFT } from '../batching/reasons.js';
import { BatchWarmUp } from '../batching/warm-up.js';
import { moversIn } from '../movers.js';
import { hasInstances, isBatched, isInBundle, isWithin, materialsOf } from '../objects.js';
import { type DrawingPipeline, insidesOf, type RenderContext, type RenderObject } from './backend.js';
import { batchObstacle, createGrouper, drawObstacle } from './batched.js';
import { type DrawPlan, instancingOf, pipelineOf, planOf } from './describer.js';
import { stateOf } from './mesh-state.js';
import { REASONS } from './reasons.js';
import { Render } from './render.js';
import { warmUp } from './warm-up.js';

/** How long a batch stays ungrouped after a whole draw: in outermost renders, of which an app's frame may have several. */
const UNGROUPED_FRAMES = 8;
const WALKING_METHODS = ['project', 'isCulled', 'pushRenderItem'] as const;

/** Goes by the depth of its class, since all others extend the standard one. Older releases have no such class to import. */
function isStandard(pipeline: DrawingPipeline): boolean {
  return Object.getPrototypeOf(Object.getPrototypeOf(pipeline)) === Object.prototype;
}

export function hookInto(
  renderer: WebGPURenderer,
  culler: Culler<Object3D>,
  recorder: Recorder<DrawNote>,
  roots: ReadonlyMap<object, unknown>,
): () => void {
  const insides = insidesOf(renderer);
  const { backend, _nodes: nodes, _pipelines: pipelines } = insides;
  const { uploads } = culler;
  const submitKeys = new WeakMap<RenderContext, WeakMap<object, object>>();
  /** For each batch, the last frame in which a draw of it was whole for another reason than that it was not grouped. */
  const wholeIn = new WeakMap<TrackedMesh, number>();
  /** The innermost that is under way, if it may draw something that is culled. */
  let render: Render | undefined;
  let depth = 0;
  let updating: RenderObject | undefined;
  let hooked: { pipeline: DrawingPipeline; removers: (() => void)[] } | undefined;
  const batching = hookBatching(renderer, culler, roots, () => render);

  const meshOf = (object: Object3D) => (hasInstances(object) ? culler.meshOf(object) : undefined);

  function concerns(scene: Object3D): boolean {
    for (const root of roots.keys() as Iterable<Object3D>)
      if (isWithin(root, scene) || isWithin(scene, root)) return true;
    return false;
  }

  function hookPipeline(pipeline: DrawingPipeline): void {
    for (const remove of hooked?.removers ?? []) remove();
    const hadOwn = WALKING_METHODS.some((name) => Object.hasOwn(pipeline, name));
    const unwrapCulled = wrap(pipeline, 'isCulled', (inner) => (object, camera) => {
      const isCulled = inner.call(pipeline, object, camera);
      if (!render) return isCulled;
      if (isCulled && (render.seen || !render.overrules(object))) return Boolean(render.seen?.add(object) ?? true);
      if (!hasInstances(object)) return false;
      render.hasInstances = true;
      // A mesh that gets no draw has an outcome too: that none of its instances was drawn.
      if ((object as InstancedMesh).count === 0 && culler.meshOf(object))
        render.watchOf(culler.meshOf(object) as TrackedMesh);
      return false;
    });
    const isUntouched = () => !hadOwn && WALKING_METHODS.every((name, k) => pipeline[name] === methods[k]);
    hooked = { pipeline, removers: [unwrapCulled, batching.hookPipeline(pipeline, isUntouched)] };
    const methods = WALKING_METHODS.map((name) => pipeline[name]);
  }

  /** Why three.js is left to cull a batch in the draw that is being updated. Its passes may share one list of ids. */
  function whyUngrouped(mesh: TrackedMesh, draw: RenderObject): string | null {
    const batch = mesh.object as BatchedMesh;
    if (mesh.reason && mesh.reason !== REASONS.wasWhole && mesh.reasonFrame < culler.frame)
      wholeIn.set(mesh, mesh.reasonFrame);
    const isDisplaced =
      mesh.settings.maxDisplacement === undefined && materialsOf(batch).some((each) => moversIn(each).length > 0);
    const willBeWhole = isDisplaced || culler.frame - (wholeIn.get(mesh) ?? Number.NaN) <= UNGROUPED_FRAMES;
    if (isInBundle(batch)) return REASONS.inBundle;
    return batchObstacle(batch) ?? drawObstacle(draw) ?? (willBeWhole ? REASONS.wasWhole : null);
  }

  function group(mesh: TrackedMesh): void {
    const state = stateOf(mesh);
    state.grouper ??= createGrouper(mesh.object as BatchedMesh, () => {
      if (!render || updating?.object !== mesh.object || !culler.meshOf(updating.object)) return false;
      state.ungroupedBecause = whyUngrouped(mesh, updating);
      return state.ungroupedBecause === null;
    });
  }

  const describer: Describer<RenderObject> = {
    pipeline: pipelineOf,
    instancing(draw, mesh, pipeline, recorded) {
      const plan = planOf(draw, mesh, pipeline);
      const instancing = typeof plan === 'string' ? plan : instancingOf(draw, recorded, mesh, plan, uploads);
      if (typeof instancing === 'string') render?.watchOf(mesh)?.(Math.trunc(recorded.instances), instancing);
      else if (render) {
        instancing.watch = render.watchOf(mesh);
        render.add(instancing, (plan as DrawPlan).factors);
      }
      return instancing;
    },
  };

  const removers = [
    wrap(insides, '_renderScene', (inner) => (scene, camera, useFrameBufferTarget) => {
      const outer = render;
      const pipeline = insides.drawingPipeline;
      if (pipeline && hooked?.pipeline !== pipeline) hookPipeline(pipeline);
      const seen = pipeline && !isStandard(pipeline) ? new Set<Object3D>() : undefined;
      const own = concerns(scene) ? new Render(renderer, culler, scene, camera, outer, seen) : undefined;
      render = own;
      depth++;
      try {
        return inner.call(insides, scene, camera, useFrameBufferTarget);
      } finally {
        render = outer;
        uploads.expectsData = false;
        if (seen && culler.recorder) own?.noteTaken();
        own?.batched?.end();
        if (--depth === 0 && culler.recorder) {
          batching.batcher()?.endFrame();
          culler.endFrame();
        }
      }
    }),

    wrap(backend, 'beginRender', (inner) => (context) => {
      recorder.holdsBack = render !== undefined && (render.culls || !hooked || culler.tallies.size > 0);
      try {
        inner.call(backend, context);
      } finally {
        recorder.holdsBack = false;
      }
    }),

    wrap(nodes, 'updateForRender', (inner) => (draw) => {
      const mesh = meshOf(draw.object);
      if (mesh && isBatched(draw.object as BatchedMesh)) group(mesh);
      uploads.expectsData = mesh !== undefined;
      updating = draw;
      inner.call(nodes, draw);
      updating = undefined;
    }),

    wrap(backend, 'draw', (inner) => (draw, info) => {
      uploads.expectsData = false;
      recorder.drawCount = 0;
      inner.call(backend, draw, info);
      batching.batcher()?.storage.noteDrawn(draw);
      if (!render || render.batched?.replace(draw, recorder.drawCount)) return;
      const mesh = meshOf(draw.object);
      render.seen?.add(draw.object);
      const left = !mesh && culler.tallies.size > 0 ? batching.whyLeft(draw, render) : undefined;
      if (left) culler.noteLeft(draw.object, left);
      if (mesh && insides._currentRenderBundle) render.noteWhole(mesh, REASONS.inBundle);
      else if (mesh && recorder.drawCount === 0 && 'isArrayCamera' in draw.camera)
        render.noteWhole(mesh, REASONS.arrayCamera);
      else culler.describe(draw.object, mesh, describer, draw);
      // It is culled as a batch would cull it, only by three.js.
      if (left === LEFT.few && recorder.drawCount > 0) (recorder.draws[0].extra as DrawNote).isCulled = true;
    }),

    wrap(backend, 'finishRender', (inner) => (context) => {
      if (render?.culls || !hooked) {
        render?.settle();
        const keys = submitKeys.get(context) ?? new WeakMap();
        const camera = render?.camera ?? context;
        if (!keys.has(camera)) submitKeys.set(context, keys.set(camera, {}));
        culler.submitKey = keys.get(camera) as object;
      }
      inner.call(backend, context);
    }),

    // Every draw asks for its pipeline, so that is hooked only meanwhile.
    wrap(renderer, 'compileAsync', (inner) => async (...args) => {
      const batcher = batching.batcher();
      const forBatches = batcher && new BatchWarmUp(batcher);
      const unwrap = wrap(pipelines, 'getForRender', (getPipeline) => (draw, promises) => {
        const pipeline = getPipeline.call(pipelines, draw, promises);
        if (!promises || !culler.recorder) return pipeline;
        if (concerns(draw.object)) promises.push(warmUp(draw, meshOf(draw.object), culler));
        forBatches?.note(draw);
        uploads.expectsData = false;
        return pipeline;
      });
      await inner.apply(renderer, args).finally(unwrap);
      // three.js has now uploaded all the geometry.
      if (culler.recorder) await Promise.all([forBatches?.compile(), concerns(args[0]) && batcher?.prepare(args[0])]);
    }),
  ];

  return () => {
    batching.stop();
    for (const remove of [...(hooked?.removers ?? []), ...removers]) remove();
  };
}
