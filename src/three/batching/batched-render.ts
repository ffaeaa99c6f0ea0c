// Leaves three.js one mesh of each group to draw, and has a batch take that draw's place, with the shaders, bindings and
// pipeline that all would have had. What cannot be drawn the same, or would gain nothing, is put back.
import { MaterialBlending, NoBlending, type Object3D } from 'three/webgpu';
import type { Batch } from '../../engines/batches/batch.js';
import type { Owner } from '../../engines/settings.js';
import type { View } from '../../engines/view.js';
import type { RenderItem, RenderObject } from '../internals/backend.js';
import { pipelineOf } from '../internals/describer.js';
import type { Render } from '../internals/render.js';
import type { Way } from '../internals/views.js';
import type { Batcher } from './batcher.js';
import { BATCH_COST, HOLDING_COST, PASS_COST } from './costs.js';
import { fillBatch } from './fill-batch.js';
import { compareItems, countBefore, type Group } from './groups.js';
import type { Intake } from './intake.js';
import type { ItemPass } from './item-pass.js';
import { isOrderFree } from './looks.js';
import { hasCallbacks } from './members.js';
import { placingOf } from './placing.js';
import { planGroup } from './plan-group.js';
import { LEFT } from './reasons.js';
import { readsEarlier } from './uniforms.js';

export class BatchedRender {
  private groups: Group[];
  /** By the object that three.js draws for them. */
  private readonly led = new Map<Object3D, Group[]>();
  private readonly filled: { batch: Batch; way: Way | undefined }[] = [];
  /** Whether the app's code runs between the draws. */
  private hasCallbacks = false;

  /** For when the list is sorted, and its pass is about to begin. */
  constructor(
    private readonly batcher: Batcher,
    private readonly render: Render,
    private readonly intake: Intake,
    private readonly pass: ItemPass,
  ) {
    this.groups = intake.grouper.groups;
    this.arrange();
    intake.noteOutcome(this.hasBatches);
    if (this.hasBatches) batcher.culler.openBatchings++;
  }

  get hasBatches(): boolean {
    return this.led.size > 0;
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
      const placing = placingOf(draw, pipeline, group.plan);
      const batch = fillBatch(batcher, group, draw, placing, render.isShadow);
      batcher.culler.describeBatch(batch, pipeline);
      this.filled.push({ batch, way: placing?.way });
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

  private arrange(): void {
    const { list } = this.intake;
    const blends = Object.values(this.pass.context.mrt?.blendModes ?? {}).some(
      ({ blending }) => blending !== NoBlending && blending !== MaterialBlending,
    );
    if (blends) this.keepOnly(() => LEFT.orderedTarget);
    this.keepIfWorthIt();
    if (this.groups.length > 0) {
      this.keepOnly(({ items }) => (this.readsEarlier(items[0]) ? LEFT.readsEarlier : null));
      this.keepOnly(({ items }) => (this.isBarrier(items[0]) ? LEFT.ordered : null));
      const barriers = list.opaque.filter((item) => this.isBarrier(item)).sort(compareItems);
      if (barriers.length > 0)
        this.groups = this.groups.flatMap((group) => group.cutBy((_, item) => countBefore(barriers, item)));
      this.keepIfWorthIt();
      this.groups = this.groups.flatMap((group) => this.planned(group));
      this.keepIfWorthIt();
    }
    for (const group of this.groups) {
      const item = group.items[group.leader];
      list.opaque.push(item);
      this.led.set(item.object, [...(this.led.get(item.object) ?? []), group]);
    }
    list.opaque.sort(compareItems);
  }

  /** A callback, or a nested render that one has set up, may have changed any member since it was taken. */
  private removeChanged(group: Group): RenderItem[] {
    const { batcher } = this;
    if (this.hasCallbacks) batcher.check++;
    if (batcher.check === this.intake.check) return [];
    return group.remove(
      (item, member) => batcher.admit(member, item, member.owner as Owner) !== null || member.kind !== group.kind,
    );
  }

  /** Puts back each group that there is a reason against. */
  private keepOnly(reasonAgainst: (group: Group) => string | null): void {
    this.groups = this.groups.filter((group) => {
      const reason = reasonAgainst(group);
      if (reason) this.intake.putBack(group.items, reason);
      return !reason;
    });
  }

  /** A group is cut if its members cannot share its shaders, and dropped if this pass skips its meshes. */
  private planned(group: Group): Group[] {
    const outcome = planGroup(this.batcher, this.pass, group);
    if (outcome === 'planned') return [group];
    if (outcome === 'skipped') return [];
    if (outcome === 'mixed') return group.cutBy(({ look }) => look.family).flatMap((part) => this.planned(part));
    this.intake.putBack(group.items, outcome.reason);
    return [];
  }

  private keepIfWorthIt(): void {
    const { groups, render } = this;
    const { list } = this.intake;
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
    return !isOrderFree(drawnWith) || Boolean(Reflect.get(object, 'occlusionTest')) || this.readsEarlier(item);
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
