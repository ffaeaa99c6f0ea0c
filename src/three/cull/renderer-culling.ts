// The culling of one renderer, which all calls of `cullScene` and `cullInstances` share.
import type { BatchedMesh, InstancedMesh, Object3D, WebGPURenderer } from 'three/webgpu';
import { createInstanceCuller, type InstanceCuller } from '../../engines/instance-culler.js';
import { moversIn } from '../movers.js';
import { isMorphed, isSkinned } from '../overlaps/pose.js';
import { batchObstacle, createGrouper } from './batched.js';
import { IN_BUNDLE } from './draw-plan.js';
import { comingBounds } from './geometry-bounds.js';
import { hasOtherPipeline, hooksOf, type Listener } from './hooks.js';
import { compose } from './placement.js';
import { createRender, isShadowRender, type Render } from './render.js';
import { createSubject, hasInstances, type Owner, type Subject } from './tracked.js';

const TAKEN =
  "renderer.drawingPipeline draws it by its own means, as MeshletDrawingPipeline does with its own culling. Leave it to that, or use three.js's standard pipeline.";
const WAS_WHOLE =
  'one of its passes could not be culled lately, so three.js culls it in all. See the warning for that pass.';
/** In outermost renders, of which an app's frame may have several. */
const LATELY = 8;

interface Shared {
  ready: Promise<ReturnType<typeof start>>;
  users: number;
}

const sharedByRenderer = /* @__PURE__ */ new WeakMap<WebGPURenderer, Shared>();

/**
 * Culls for an owner: one mesh if it has a `reader`, or else everything under `root` that has no nearer owner. The
 * function that this returns ends that, and calls `free` once no render needs the owner's buffers.
 */
export async function startCulling(
  renderer: WebGPURenderer,
  device: GPUDevice,
  root: Object3D,
  owner: Owner,
): Promise<(free: () => void) => void> {
  const shared = sharedByRenderer.get(renderer) ?? {
    ready: createInstanceCuller(device).then((culler) => start(renderer, culler)),
    users: 0,
  };
  sharedByRenderer.set(renderer, shared);
  shared.users++;
  let culling: Awaited<Shared['ready']> | undefined;
  function leave(): void {
    if (--shared.users > 0) return;
    sharedByRenderer.delete(renderer);
    culling?.stop();
  }
  try {
    culling = await shared.ready;
    const remove = culling.add(root, owner);
    return (free) => {
      remove(free);
      leave();
    };
  } catch (error) {
    leave();
    throw error;
  }
}

export function isWithin(object: Object3D, root: Object3D): boolean {
  for (let above: Object3D | null = object; above; above = above.parent) if (above === root) return true;
  return false;
}

function isInBundle(object: Object3D | null): boolean {
  return object !== null && ('isBundleGroup' in object || isInBundle(object.parent));
}

function start(renderer: WebGPURenderer, culler: InstanceCuller) {
  const hooks = hooksOf(renderer);
  const meshOwners = new WeakMap<Object3D, Owner>();
  const sceneOwners = new Map<Object3D, Owner>();
  const subjects = new WeakMap<Object3D, Subject>();
  const grouped = new Set<WeakRef<Subject>>();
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
  function settleBatch(subject: Subject, mesh: BatchedMesh, owner: Owner): void {
    const isDisplaced = [mesh.material].flat().some((material) => moversIn(material).length > 0);
    const willBeWhole =
      frame - subject.bypassedIn <= LATELY || (isDisplaced && owner.settingsOf(mesh).maxDisplacement === undefined);
    subject.leftBecause = isInBundle(mesh) ? IN_BUNDLE : (batchObstacle(mesh) ?? (willBeWhole ? WAS_WHOLE : null));
    if (subject.grouper) return;
    subject.grouper = createGrouper(
      renderer,
      mesh,
      () => renders.length > 0 && !!subjectOf(mesh) && !subject.leftBecause,
    );
    grouped.add(new WeakRef(subject));
  }

  /** Undefined for an object that is not culled. */
  function subjectOf(object: Object3D): Subject | undefined {
    let subject = subjects.get(object);
    if (subject?.frame !== frame) {
      if (!hasInstances(object)) return undefined;
      const owner = ownerOf(object);
      if (!subject && !owner) return undefined;
      subject ??= createSubject(renderer, object);
      subjects.set(object, subject);
      subject.frame = frame;
      subject.owner = owner;
      if (owner && 'isBatchedMesh' in object) settleBatch(subject, object as BatchedMesh, owner);
    }
    return subject.owner && subject;
  }

  /** By the instances' present bounds. Undefined if they are not known before the draw. */
  function isOutOfView(subject: Subject, owner: Owner): boolean | undefined {
    const { mesh } = subject;
    const settings = owner.settingsOf(mesh);
    if (settings.stated) return false;
    const own = isMorphed(mesh) || isSkinned(mesh) ? undefined : comingBounds(mesh.geometry.attributes.position);
    const bounds = own && subject.withLevels(own, settings);
    const { camera } = render.inputs;
    if (typeof bounds !== 'object' || 'isArrayCamera' in camera) return undefined;
    const view = compose(camera.projectionMatrix.elements, [
      camera.matrixWorldInverse.elements,
      mesh.matrixWorld.elements,
    ]);
    return view ? subject.extents.isComingOut(view, bounds.box, settings.maxDisplacement ?? 0) : undefined;
  }

  /**
   * Only a draw's shader can show that a mesh is out of view, so this leaves out none that three.js would have drawn. But
   * three.js goes by a sphere that it does not keep up to date, so its verdict needs the present bounds to agree.
   */
  function isCulled(subject: Subject, owner: Owner, ask: (object: Object3D) => boolean): boolean {
    const { mesh } = subject;
    if (render.inputs.seen) return ask(mesh);
    const { reader } = owner;
    if (reader && (!reader.frustumCulled || Number.isNaN(subject.drawnIn) || subject.bypassedIn === subject.drawnIn))
      return false;
    const { frustumCulled } = mesh;
    mesh.frustumCulled ||= reader !== undefined;
    const verdict = ask(mesh);
    mesh.frustumCulled = frustumCulled;
    if (!verdict) return false;
    const { maxDisplacement, stated, levels } = owner.settingsOf(mesh);
    // `cullInstances` does not rely on a sphere that was made before it was called.
    const mayDiffer = maxDisplacement || stated || levels.length > 0 || (reader && subject.hadSphere);
    if (!mayDiffer && subject.extents.isAsAtFirst()) return true;
    return isOutOfView(subject, owner) ?? !reader;
  }

  /** Another pipeline says nothing when it keeps an object to itself. */
  function reportTaken({ inputs: { scene, camera, seen }, isShadow, note }: Render): void {
    scene.traverseVisible((object) => {
      const subject = subjectOf(object);
      const { material, castShadow, count } = object as InstancedMesh;
      if (!subject?.owner || seen?.has(subject) || count === 0 || (isShadow && !castShadow)) return;
      if (object.layers.test(camera.layers) && [material].flat().some((each) => each?.visible))
        note(subject, subject.owner, TAKEN, count);
    });
  }

  const listener: Listener = {
    beginRender(scene, camera) {
      if (renders.length === 0) frame++;
      else render.noteNested();
      const seen = hasOtherPipeline(renderer) ? new Set<Subject>() : undefined;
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
      const subject = subjectOf(object);
      if (!subject?.owner) return ask(object);
      render.outcomeFor(subject.owner);
      const verdict = isCulled(subject, subject.owner, ask);
      if (verdict) render.inputs.seen?.add(subject);
      else subject.extents.watchRanges();
      return verdict;
    },
    draw(call) {
      const subject = subjectOf(call[0].object);
      if (subject) render.inputs.seen?.add(subject);
      return render.draw(call, subject);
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
      const subject = reference.deref();
      if (subject && ownerOf(subject.mesh)) continue;
      subject?.grouper?.stop();
      if (subject) subjects.delete(subject.mesh);
      grouped.delete(reference);
    }
  }

  return {
    add(root: Object3D, owner: Owner) {
      const owners = owner.reader ? meshOwners : sceneOwners;
      if (owners.has(root)) {
        throw new Error(
          `This ${owner.reader ? 'mesh' : 'scene'} is already being culled; call dispose() on the earlier culling first.`,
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
