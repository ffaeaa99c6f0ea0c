// One of three.js's renders, which has one submit. Renders nest, as for shadows and mirrors.
import type { Camera, ComputeNode, InstancedMesh, Mesh, Object3D, Scene, WebGPURenderer } from 'three/webgpu';
import type { Culler } from '../../engines/culler.js';
import type { TrackedMesh } from '../../engines/mesh.js';
import type { Instancing, Watch } from '../../engines/types.js';
import { type View, viewOf } from '../../engines/view.js';
import type { BatchedRender } from '../batching/batched-render.js';
import type { Intake } from '../batching/intake.js';
import { hasInstances, materialsOf } from '../objects.js';
import type { Settings } from '../settings.js';
import { stateOf } from './mesh-state.js';
import { REASONS } from './reasons.js';
import { createViewReader, type Factors, matrixOf } from './views.js';
import { beginWatch } from './watchers.js';

export class Render {
  readonly isShadow: boolean;
  readonly sizeCamera: Camera;
  /** Whether an object with instances is to be drawn. */
  hasInstances = false;
  /** What it does with its ordinary meshes: while they are listed, and then as they are drawn. */
  intake: Intake | undefined;
  batched: BatchedRender | undefined;
  private readonly described: Instancing[] = [];
  private readonly factors: Factors[] = [];
  private readonly watches = new Map<Object3D, Watch | undefined>();
  private view: View | null | undefined;

  /** `seen` is for another drawing pipeline than the standard one: the objects that it drew, or found out of view. */
  constructor(
    private readonly renderer: WebGPURenderer,
    private readonly culler: Culler<Object3D>,
    readonly scene: Object3D,
    readonly camera: Camera,
    outer: Render | undefined,
    readonly seen: Set<Object3D> | undefined,
  ) {
    this.isShadow = 'isShadowPassMaterial' in ((scene as Scene).overrideMaterial ?? {});
    this.sizeCamera = (this.isShadow && outer?.sizeCamera) || camera;
  }

  /** Whether any of its draws is to be culled. */
  get culls(): boolean {
    return this.hasInstances || Boolean(this.batched?.hasBatches);
  }

  /** Whether an object that three.js finds out of view is to be drawn after all. */
  overrules(object: Object3D): boolean {
    const mesh = hasInstances(object) && this.culler.meshOf(object);
    if (!mesh || 'isArrayCamera' in this.camera) return false;
    const { sphere } = stateOf(mesh);
    if (sphere.isUnchanged(mesh.settings as Settings)) return false;
    if (this.view === undefined) this.view = viewOf({ toClip: matrixOf(this.camera) });
    return sphere.reachesInto(this.view, mesh.settings as Settings, this.culler.frame);
  }

  /** Undefined unless `cullInstances` wants to know what this render draws of it. */
  watchOf({ object, owner }: TrackedMesh): Watch | undefined {
    if (owner?.caller !== 'cullInstances') return undefined;
    const mesh = object as Object3D;
    if (!this.watches.has(mesh)) this.watches.set(mesh, beginWatch(mesh, this.renderer, this.camera, this.isShadow));
    return this.watches.get(mesh);
  }

  add(instancing: Instancing, factors: Factors): void {
    this.described.push(instancing);
    this.factors.push(factors);
  }

  /** For just before the submit. The draws use the last values that three.js wrote, even after they were recorded. */
  settle(): void {
    const { readWay, readInstances } = createViewReader(this.camera, this.isShadow ? this.sizeCamera : undefined);
    this.batched?.settle((way) => readWay(way).view);
    let kernels: Set<ComputeNode> | undefined;
    for (let k = 0; k < this.described.length; k++) {
      const instancing = this.described[k];
      const { object, settings } = instancing.mesh;
      readInstances(instancing, this.factors[k], object as Object3D);
      const kernel = (settings as Settings).own?.source.kernel?.();
      if (kernel) kernels = (kernels ?? new Set()).add(kernel);
    }
    for (const kernel of kernels ?? []) this.renderer.compute(kernel);
  }

  /** Another pipeline says nothing when it keeps an object to itself. */
  noteTaken(): void {
    const { scene, camera, seen, isShadow, culler } = this;
    scene.traverseVisible((object) => {
      const mesh = hasInstances(object) && !seen?.has(object) && culler.meshOf(object);
      const { castShadow, count } = object as InstancedMesh;
      if (!mesh || count === 0 || (isShadow && !castShadow) || !object.layers.test(camera.layers)) return;
      if (materialsOf(object as Mesh).some(({ visible }) => visible)) this.noteWhole(mesh, REASONS.otherPipeline);
    });
  }

  /** For a draw that the core does not get to see. */
  noteWhole(mesh: TrackedMesh, reason: string): void {
    this.culler.note(mesh, reason);
    this.watchOf(mesh)?.((mesh.object as InstancedMesh).count, reason);
  }
}
