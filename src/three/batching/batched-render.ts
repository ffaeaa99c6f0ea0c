// Takes the ordinary meshes out of one render's list, and leaves three.js one of each batch to draw. Its draw brings the
// shaders, bindings and pipeline that all would have had. What cannot be drawn the same is put back.
import { type Material, MaterialBlending, NoBlending, type Object3D, type Scene } from 'three/webgpu';
import type { Batch } from '../../engines/batches/batch.js';
import { needsGpu, type Owner } from '../../engines/settings.js';
import type { View } from '../../engines/view.js';
import {
  insidesOf,
  type RenderContext,
  type RenderItem,
  type RenderList,
  type RenderObject,
} from '../internals/backend.js';
import { pipelineOf } from '../internals/describer.js';
import type { Render } from '../internals/render.js';
import type { Way } from '../internals/views.js';
import { isWithin } from '../objects.js';
import type { Batcher } from './batcher.js';
import { fillBatch } from './fill-batch.js';
import { compareItems, countBefore, type Group, Grouper } from './groups.js';
import { ItemPass } from './item-pass.js';
import { isOrderFree } from './looks.js';
import { hasCallbacks, type Kind, type Piece } from './members.js';
import { planGroup } from './plan-group.js';
import { LEFT } from './reasons.js';
import { readsEarlier } from './uniforms.js';

/** Costs, in draws by three.js: of a batch, of culling a pass's batches, and of holding back each other draw for that. */
export const [BATCH_COST, PASS_COST, HOLDING_COST] = [3, 40, 0.3];
const REST_FRAMES = 64;

export class BatchedRender {
  private groups: Group[] = [];
  private isArranged = false;
  /** By the object that three.js draws for them. */
  private readonly led = new Map<Object3D, Group[]>();
  private readonly filled: { batch: Batch; way: Way | undefined }[] = [];
  /** Why no mesh is in a batch. */
  private obstacle: string | null = null;
  /** Why each of the others is not, while a report is made. */
  private readonly reasons: Map<Object3D, string> | undefined;
  /** Whether the app's code runs between the draws. */
  private hasCallbacks = false;
  /** The batcher's, when the members were looked at. */
  private check = 0;
  private itemCount = 0;
  private pass!: ItemPass;

  /** The list must not have been sorted yet. */
  constructor(
    private readonly batcher: Batcher,
    private readonly render: Render,
    private readonly list: RenderList,
    roots: ReadonlyMap<object, unknown>,
  ) {
    const { culler } = batcher;
    const { scene, camera } = render;
    if (culler.tallies.size > 0)
      this.reasons = new Map(list.transparent.map(({ object }) => [object, LEFT.transparent]));
    this.obstacle = this.obstacleInRender();
    if (this.obstacle) return;

    const inner = [...(roots.keys() as Iterable<Object3D>)].filter(
      (root) => root !== scene && !('isInstancedMesh' in root) && isWithin(root, scene),
    );
    const owners = [scene, ...inner]
      .flatMap((root) => culler.host.ownerOf(root) ?? [])
      .filter(({ batches }) => batches);
    if (owners.length === 0) {
      this.obstacle = LEFT.off;
      return;
    }
    const rest = batcher.rests.get(camera);
    const itemCount = list.opaque.length;
    const isResting = rest && culler.frame < rest.until && itemCount < 1.25 * rest.itemCount;
    if ((isResting || itemCount <= PASS_COST) && !this.reasons && !owners.some((owner) => owner.needsGpu())) return;
    this.itemCount = itemCount;
    // A shadow is drawn in the middle of the render that needs it, which has looked already.
    if (!render.isShadow || render.sizeCamera === camera) batcher.check++;
    this.check = batcher.check;
    this.take(inner.length === 0 ? owners[0] : null);
  }

  get hasBatches(): boolean {
    return this.led.size > 0;
  }

  /** For when the list is sorted, and its pass is about to begin. */
  arrange(scene: Scene, list: RenderList, context: RenderContext): void {
    if (list !== this.list || this.isArranged || this.itemCount === 0) return;
    this.isArranged = true;
    const { batcher } = this;
    this.pass = new ItemPass(batcher.renderer, scene, this.render.camera, list, context);
    const blends = Object.values(context.mrt?.blendModes ?? {}).some(
      ({ blending }) => blending !== NoBlending && blending !== MaterialBlending,
    );
    if (blends) this.keepOnly(() => LEFT.orderedTarget);
    this.keepIfWorthIt();
    if (this.groups.length > 0) {
      this.keepOnly(({ items }) => (this.readsEarlier(items[0]) ? LEFT.readsEarlier : null));
      const barriers = list.opaque.filter((item) => this.isBarrier(item)).sort(compareItems);
      if (barriers.length > 0)
        this.groups = this.groups.flatMap((group) => group.cutBy((item) => countBefore(barriers, item)));
      this.keepIfWorthIt();
      this.groups = this.groups.flatMap((group) => this.planned(group));
      this.keepIfWorthIt();
    }
    if (this.groups.length === 0)
      batcher.rests.set(this.render.camera, { until: batcher.culler.frame + REST_FRAMES, itemCount: this.itemCount });

    for (const group of this.groups) {
      const item = group.items[group.leader];
      list.opaque.push(item);
      this.led.set(item.object, [...(this.led.get(item.object) ?? []), group]);
    }
    list.opaque.sort(compareItems);
    if (this.hasBatches) batcher.culler.openBatchings++;
  }

  /** For a draw that three.js has just made, in so many calls. Returns whether a batch takes its place. */
  replace(draw: RenderObject, calls: number): boolean {
    const groups = this.led.get(draw.object);
    const at = groups?.findIndex(({ items, leader }) => items[leader].group === draw.group) ?? -1;
    if (!groups || at < 0) return false;
    const [group] = groups.splice(at, 1);
    const { batcher, render } = this;
    const leader = group.items[group.leader];
    const strays = this.removeChanged(group);
    const pipeline = calls === 1 && group.leader >= 0 ? pipelineOf(draw) : null;
    if (pipeline) {
      const filled = fillBatch(batcher, group, draw, pipeline, render.isShadow);
      batcher.culler.describeBatch(filled.batch, pipeline);
      this.filled.push(filled);
    }
    for (const item of pipeline ? strays : strays.concat(group.items)) if (item !== leader) this.pass.draw(item);
    return pipeline !== null || strays.length + group.items.length > 1;
  }

  /** For just before the submit. */
  settle(viewOf: (way: Way) => View | null): void {
    for (const { batch, way } of this.filled) batch.view = way ? viewOf(way) : null;
    // A mirror may move objects for its own render, and put them back.
    for (const member of this.batcher.moved) member.followMatrix(this.batcher.batches.table, false);
  }

  end(): void {
    if (this.hasBatches) this.batcher.culler.openBatchings--;
  }

  whyLeft(object: Object3D): string {
    return this.obstacle ?? this.reasons?.get(object) ?? LEFT.notMesh;
  }

  private obstacleInRender(): string | null {
    const { renderer, culler } = this.batcher;
    const { camera, seen, isShadow } = this.render;
    const ownFunction = renderer.getRenderObjectFunction();
    if (culler.hasFailed) return LEFT.tooMany;
    if ('isArrayCamera' in camera) return LEFT.arrayCamera;
    if (seen) return LEFT.otherPipeline;
    const isStock = !ownFunction || (isShadow && 'shadowType' in ownFunction);
    if (!isStock || insidesOf(renderer)._opaqueSort || Object.hasOwn(renderer, 'renderObject')) return LEFT.ownFunction;
    return (renderer.getRenderTarget()?.depthBuffer ?? renderer.depth) ? null : LEFT.orderedTarget;
  }

  /** `common` is the owner of every mesh, if they have one. */
  private take(common: Owner | null): void {
    const { batcher, reasons } = this;
    const { culler, renderer, batches } = batcher;
    const { opaque } = this.list;
    const grouper = new Grouper();
    let [left, entries] = [0, 0];
    // Unsorted items are drawn as they come. With this they can be put back in that order.
    if (!renderer.sortObjects)
      for (const [z, item] of opaque.entries()) Object.assign(item, { groupOrder: 0, renderOrder: 0, z });
    for (let k = 0; k < opaque.length; k++) {
      const item = opaque[k];
      const owner = common ?? culler.host.ownerOf(item.object);
      let member = owner?.batches ? batcher.admit(item, owner) : LEFT.off;
      if (typeof member !== 'string') {
        const { settings } = member.piece as Piece;
        entries += 1 + settings.levels.length;
        if (entries <= batches.mostEntries) {
          const group = grouper.groupFor(item, member.kind as Kind, culler.frame);
          group.add(item, member);
          group.needsGpu ||= needsGpu(settings);
          continue;
        }
        member = LEFT.tooMany;
      }
      reasons?.set(item.object, member);
      opaque[left++] = item;
    }
    opaque.length = left;
    this.groups = grouper.groups;
  }

  /** A callback, or a nested render that one has set up, may have changed any member since it was taken. */
  private removeChanged(group: Group): RenderItem[] {
    const { batcher } = this;
    if (this.hasCallbacks) batcher.check++;
    if (batcher.check === this.check) return [];
    return group.remove(
      (item, member) => batcher.admit(item, member.owner as Owner) !== member || member.kind !== group.kind,
    );
  }

  /** Puts back each group that there is a reason against. */
  private keepOnly(reasonAgainst: (group: Group) => string | null): void {
    this.groups = this.groups.filter((group) => {
      const reason = reasonAgainst(group);
      for (const item of reason ? group.items : []) this.putBack(item, reason as string);
      return !reason;
    });
  }

  private putBack(item: RenderItem, reason: string): void {
    this.list.opaque.push(item);
    this.reasons?.set(item.object, reason);
  }

  /** A group is cut by material if they cannot share its shaders, and dropped if this pass skips its meshes. */
  private planned(group: Group): Group[] {
    const outcome = planGroup(this.batcher, this.pass, group);
    if (outcome === 'planned') return [group];
    if (outcome === 'skipped') return [];
    if (outcome === 'cut') return group.cutBy(({ material }) => material).flatMap((part) => this.planned(part));
    for (const item of group.items) this.putBack(item, outcome.reason);
    return [];
  }

  private keepIfWorthIt(): void {
    const { groups, list, render } = this;
    const savingOf = ({ items }: Group) => Math.max(items.length - BATCH_COST, 0);
    const saving = groups.reduce((sum, group) => sum + savingOf(group), 0);
    const others = list.opaque.length + list.transparent.length + groups.length;
    const pays =
      saving > PASS_COST + (render.hasInstances ? 0 : HOLDING_COST * others) || groups.some((group) => group.needsGpu);
    this.keepOnly((group) => (group.needsGpu || (pays && savingOf(group) > 0) ? null : LEFT.few));
  }

  /** Whether it matters which meshes are drawn before an item, and which after. */
  private isBarrier(item: RenderItem): boolean {
    const { object, material } = item;
    if (hasCallbacks(object)) {
      this.hasCallbacks = true;
      return true;
    }
    const drawnWith = (material.allowOverride && this.pass.scene.overrideMaterial) || material;
    // An override material takes the transparency of each object's own.
    const isFree = drawnWith === material ? isOrderFree(material) : isOrderFree(asOpaque(drawnWith));
    return !isFree || Boolean(Reflect.get(object, 'occlusionTest')) || this.readsEarlier(item);
  }

  private readsEarlier(item: RenderItem): boolean {
    if (this.pass.scene.overrideMaterial && item.material.allowOverride) return false;
    const look = this.batcher.looks.of(item.material);
    if (look.key !== undefined && look.isUnchanged()) return false;
    if (look.readsEarlierVersion === item.material.version) return look.readsEarlier;
    look.readsEarlierVersion = item.material.version;
    look.readsEarlier = this.pass.rehearse(item, (draw) => readsEarlier(draw.getNodeBuilderState())) ?? false;
    return look.readsEarlier;
  }
}

const asOpaque = (material: Material): Material => Object.create(material, { transparent: { value: false } });
