// The culling of one renderer, which all calls of `cullScene` and `cullInstances` share.
import type { BatchedMesh, InstancedMesh, Object3D, WebGPURenderer } from 'three/webgpu';
import type { InstanceCuller } from '../../engines/instance-culler.js';
import { moversIn } from '../movers.js';
import { hasInstances, isInBundle, isWithin, materialsOf } from '../objects.js';
import { batchObstacle, createGrouper } from './batched.js';
import { IN_BUNDLE } from './draw-plan.js';
import { hasOtherPipeline, hooksOf, type Listener } from './hooks.js';
import type { Owner } from './owner.js';
import { createRender, isShadowRender, type Render } from './render.js';
import { type Tracked, track } from './tracked.js';
import { isWhollyCulled } from './whole-object.js';

const TAKEN_BY_PIPELINE =
  "renderer.drawingPipeline draws it by its own means, as MeshletDrawingPipeline does with its own culling. Leave it to that, or use three.js's standard pipeline.";
const WAS_DRAWN_WHOLE =
  'one of its passes could not be culled lately, so three.js culls it in all. See the warning for that pass.';
/** How long a batch stays ungrouped after a whole draw: in outermost renders, of which an app's frame may have several. */
const UNGROUPED_FRAMES = 8;

export type RendererCulling = ReturnType<typeof createRendererCulling>;

export function createRendererCulling(renderer: WebGPURenderer, culler: InstanceCuller) {
  const hooks = hooksOf(renderer);
  const meshOwners = new WeakMap<Object3D, Owner>();
  const sceneOwners = new Map<Object3D, Owner>();
  const trackedObjects = new WeakMap<Object3D, Tracked>();
  const grouped = new Set<WeakRef<Tracked>>();
  /** The renders that are under way, and the innermost of them. */
  const renders: Render[] = [];
  let render: Render;
  let frame = 0;
  const afterFrame: (() => void)[] = [];

  function ownerOf(object: Object3D): Owner | undefined {
    let owner = meshOwners.get(object);
    for (let above: Object3D | null = object; above && !owner; above = above.parent) owner = sceneOwners.get(above);
    return owner;
  }

  /** Whether to group a batch is settled once a frame, since its passes may share one list of ids. */
  function settleBatch(tracked: Tracked, mesh: BatchedMesh, owner: Owner): void {
    const isDisplaced = materialsOf(mesh).some((material) => moversIn(material).length > 0);
    const willBeWhole =
      frame - tracked.bypassedIn <= UNGROUPED_FRAMES ||
      (isDisplaced && owner.settingsOf(mesh).maxDisplacement === undefined);
    tracked.ungroupedBecause = isInBundle(mesh)
      ? IN_BUNDLE
      : (batchObstacle(mesh) ?? (willBeWhole ? WAS_DRAWN_WHOLE : null));
    if (tracked.grouper) return;
    tracked.grouper = createGrouper(
      renderer,
      mesh,
      () => renders.length > 0 && !!trackedOf(mesh) && !tracked.ungroupedBecause,
    );
    grouped.add(new WeakRef(tracked));
  }

  /** Undefined for an object that is not culled. */
  function trackedOf(object: Object3D): Tracked | undefined {
    let tracked = trackedObjects.get(object);
    if (tracked?.frame !== frame) {
      if (!hasInstances(object)) return undefined;
      const owner = ownerOf(object);
      if (!tracked && !owner) return undefined;
      tracked ??= track(renderer, object);
      trackedObjects.set(object, tracked);
      tracked.frame = frame;
      tracked.owner = owner;
      if (owner && 'isBatchedMesh' in object) settleBatch(tracked, object as BatchedMesh, owner);
    }
    return tracked.owner && tracked;
  }

  /** Another pipeline says nothing when it keeps an object to itself. */
  function reportTaken({ inputs: { scene, camera, seen }, isShadow, note }: Render): void {
    scene.traverseVisible((object) => {
      const tracked = trackedOf(object);
      const { castShadow, count } = object as InstancedMesh;
      if (!tracked?.owner || seen?.has(tracked) || count === 0 || (isShadow && !castShadow)) return;
      if (object.layers.test(camera.layers) && materialsOf(tracked.mesh).some(({ visible }) => visible))
        note(tracked, tracked.owner, TAKEN_BY_PIPELINE, count);
    });
  }

  const listener: Listener = {
    beginRender(scene, camera) {
      if (renders.length === 0) frame++;
      else render.noteNested();
      const seen = hasOtherPipeline(renderer) ? new Set<Tracked>() : undefined;
      const sizeCamera = isShadowRender(scene) ? renders.at(-1)?.inputs.sizeCamera : camera;
      const occlusion = [...sceneOwners].find(([root, owner]) => owner.occlusion && isWithin(root, scene))?.[1]
        .occlusion;
      render = createRender({ renderer, hooks, culler, scene, camera, sizeCamera, occlusion, seen, frame });
      renders.push(render);
    },
    endRender() {
      if (render.inputs.seen) reportTaken(render);
      render.end();
      renders.pop();
      render = renders[renders.length - 1];
      if (renders.length > 0) return;
      // The memory of meshes that are gone is freed as batches go by, even empty ones.
      culler.open().abandon();
      for (const action of afterFrame.splice(0)) action();
    },
    isCulled(object, ask) {
      const tracked = trackedOf(object);
      if (!tracked?.owner) return ask(object);
      // A mesh that gets no draw has an outcome too: that none of its instances was drawn.
      render.outcomeFor(tracked.owner);
      const { camera, seen } = render.inputs;
      const isLeftOut = seen ? ask(object) : isWhollyCulled(tracked, tracked.owner, camera, ask);
      if (isLeftOut) seen?.add(tracked);
      else tracked.extent.watchRanges();
      return isLeftOut;
    },
    draw(call) {
      const tracked = trackedOf(call.draw.object);
      if (tracked) render.inputs.seen?.add(tracked);
      return render.draw(call, tracked);
    },
    beforeSubmit: (context) => render.finish(context),
  };
  hooks.listener = listener;

  /** A render that is under way needs its buffers until it has been submitted. */
  function betweenFrames(action: () => void): void {
    if (renders.length === 0) action();
    else afterFrame.push(action);
  }

  function releaseBatches(): void {
    for (const reference of grouped) {
      const tracked = reference.deref();
      if (tracked && ownerOf(tracked.mesh)) continue;
      tracked?.grouper?.stop();
      if (tracked) trackedObjects.delete(tracked.mesh);
      grouped.delete(reference);
    }
  }

  return {
    countDrawn: culler.countDrawn,
    /** Returns the function that removes the owner again. */
    add(root: Object3D, owner: Owner) {
      const owners = owner.oneMesh ? meshOwners : sceneOwners;
      if (owners.has(root)) {
        throw new Error(
          `This ${owner.oneMesh ? 'mesh' : 'scene'} is already being culled; call dispose() on the earlier culling first.`,
        );
      }
      owners.set(root, owner);
      return (free: () => void) => {
        owners.delete(root);
        betweenFrames(releaseBatches);
        betweenFrames(free);
      };
    },
    stop(): void {
      betweenFrames(() => {
        if (hooks.listener === listener) hooks.listener = undefined;
        culler.destroy();
      });
    },
  };
}
