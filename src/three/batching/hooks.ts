// Steps into the listing of each render's objects, where ordinary meshes are taken out for batches.
import { type Object3D, REVISION, type WebGPURenderer } from 'three/webgpu';
import type { Culler } from '../../engines/culler.js';
import { wrap } from '../../engines/wrap.js';
import { type DrawingPipeline, insidesOf, type RenderObject, TESTED } from '../internals/backend.js';
import { REASONS } from '../internals/reasons.js';
import type { Render } from '../internals/render.js';
import { BatchedRender } from './batched-render.js';
import { type Batcher, batcherOf } from './batcher.js';
import { Intake } from './intake.js';
import { ItemPass } from './item-pass.js';
import { LEFT } from './reasons.js';
import { Walk } from './walk.js';

/** `current` gives the innermost render that is under way, if it may draw something that is culled. */
export function hookBatching(
  renderer: WebGPURenderer,
  culler: Culler<Object3D>,
  roots: ReadonlyMap<object, unknown>,
  current: () => Render | undefined,
) {
  const insides = insidesOf(renderer);
  const { _background: background } = insides;
  let known: Batcher | undefined;

  function batcher(): Batcher | undefined {
    known ??= batcherOf(renderer, culler);
    return known;
  }

  const unwrapBackground = wrap(background, 'update', (inner) => (scene, list, context) => {
    const render = current();
    if (render?.intake?.list === list && render.intake.itemCount > 0) {
      const pass = new ItemPass(renderer, scene, render.camera, list, context);
      render.batched ??= new BatchedRender(batcher() as Batcher, render, render.intake, pass);
    }
    inner.call(background, scene, list, context);
  });

  /** `isUntouched` says whether the app has left the pipeline's methods as they came. */
  function hookPipeline(pipeline: DrawingPipeline, isUntouched: () => boolean): () => void {
    let walk: { own: Walk; list: object } | undefined;
    return wrap(pipeline, 'project', (inner) => (object, camera, groupOrder, list, clipping) => {
      if (walk?.list === list) return walk.own.visit(object, groupOrder, clipping);
      const render = current();
      const own = render && !render.intake && object === render.scene && camera === render.camera && batcher();
      if (!own) return inner.call(pipeline, object, camera, groupOrder, list, clipping);
      const intake = new Intake(own, render, list, roots);
      render.intake = intake;
      // Our walk copies that of these releases, and would not follow a change to it.
      const isStock = TESTED.includes(REVISION) && !render.seen && !('isArrayCamera' in camera);
      walk = isStock && isUntouched() ? { own: new Walk(pipeline, inner, camera, intake), list } : undefined;
      try {
        if (walk) walk.own.visit(object, groupOrder, clipping);
        else inner.call(pipeline, object, camera, groupOrder, list, clipping);
      } finally {
        walk = undefined;
      }
      intake.finish();
    });
  }

  return {
    batcher,
    hookPipeline,

    /** For a draw of an object without instances. */
    whyLeft({ object, camera }: RenderObject, { intake }: Render): string {
      if (insides._currentRenderBundle) return REASONS.inBundle;
      if ('isArrayCamera' in camera) return LEFT.arrayCamera;
      return intake?.whyLeft(object) ?? (culler.host.ownerOf(object)?.batches ? LEFT.oldRelease : LEFT.off);
    },

    stop(): void {
      batcher()?.stop();
      unwrapBackground();
    },
  };
}
