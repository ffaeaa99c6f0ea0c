// Takes the ordinary meshes out of one render's list, as three.js fills it, and sorts them into groups.
import type { Object3D } from 'three/webgpu';
import { needsGpu, type Owner } from '../../engines/settings.js';
import { insidesOf, type RenderItem, type RenderList } from '../internals/backend.js';
import type { Render } from '../internals/render.js';
import { isWithin } from '../objects.js';
import type { Batcher, ViewHistory } from './batcher.js';
import { PASS_COST } from './costs.js';
import { Grouper } from './groups.js';
import type { Kind, Member, Piece } from './members.js';
import { LEFT } from './reasons.js';

/** A view in which batches did not pay is not looked at again for so many frames, unless it gets many more meshes. */
const REST_FRAMES = 64;

function obstacleIn({ renderer, culler }: Batcher, { camera, seen, isShadow }: Render): string | null {
  const ownFunction = renderer.getRenderObjectFunction();
  if (culler.hasFailed) return LEFT.tooMany;
  if ('isArrayCamera' in camera) return LEFT.arrayCamera;
  if (seen) return LEFT.otherPipeline;
  const isStock = !ownFunction || (isShadow && 'shadowType' in ownFunction);
  if (!isStock || insidesOf(renderer)._opaqueSort || Object.hasOwn(renderer, 'renderObject')) return LEFT.ownFunction;
  return (renderer.getRenderTarget()?.depthBuffer ?? renderer.depth) ? null : LEFT.orderedTarget;
}

export class Intake {
  readonly grouper = new Grouper();
  /** Whether each item is looked at as it comes, while its mesh is still in the processor's cache. */
  readonly isEager: boolean;
  /** The batcher's, when the members were looked at. */
  readonly check: number;
  /** How many opaque items it has looked at. */
  itemCount = 0;
  /** Why no mesh is in a batch. */
  private readonly obstacle: string | null;
  /** Why each of the others is not, while a report is made. */
  private readonly reasons: Map<Object3D, string> | undefined;
  /** The owner of every mesh, if they have one. */
  private readonly owner: Owner | undefined;
  private readonly history: ViewHistory;
  /** How many items at the start of the list it has left there. */
  private leftCount = 0;
  private entryCount = 0;
  private previous: Member | null = null;

  constructor(
    private readonly batcher: Batcher,
    private readonly render: Render,
    readonly list: RenderList,
    roots: ReadonlyMap<object, unknown>,
  ) {
    const { culler } = batcher;
    const { scene, camera, isShadow, sizeCamera } = render;
    const tops = [scene];
    for (const root of roots.keys() as Iterable<Object3D>)
      if (root !== scene && !('isInstancedMesh' in root) && isWithin(root, scene)) tops.push(root);
    const owners = tops.map((root) => culler.host.ownerOf(root));
    this.owner = owners.length === 1 ? owners[0] : undefined;
    this.obstacle = owners.some((owner) => owner?.batches) ? obstacleIn(batcher, render) : LEFT.off;
    this.reasons = culler.tallies.size > 0 ? new Map() : undefined;
    this.history = batcher.historyOf(camera);
    this.isEager =
      !this.obstacle && (this.history.hadBatches || Boolean(this.reasons) || owners.some((owner) => owner?.needsGpu()));
    // A shadow is drawn in the middle of the render that needs it, which has looked already.
    if (!isShadow || sizeCamera === camera) batcher.check++;
    this.check = batcher.check;
  }

  /** Looks at the items that have been added since the last call. */
  takeNew(): void {
    const { opaque } = this.list;
    let left = this.leftCount;
    for (let k = left; k < opaque.length; k++) {
      const item = opaque[k];
      const reason = this.take(item);
      if (!reason) continue;
      this.reasons?.set(item.object, reason);
      opaque[left++] = item;
    }
    // Setting the length would give the array's room back, each time.
    while (opaque.length > left) opaque.pop();
    this.leftCount = left;
  }

  /** For when the list is whole, and not yet sorted. */
  finish(): void {
    const { history, list, reasons } = this;
    const isResting = this.batcher.culler.frame < history.restUntil && list.opaque.length < 1.25 * history.itemCount;
    if (this.isEager || (!this.obstacle && !isResting && list.opaque.length > PASS_COST)) this.takeNew();
    if (reasons) for (const { object } of list.transparent) reasons.set(object, LEFT.transparent);
  }

  putBack(items: RenderItem[], reason: string): void {
    for (const item of items) {
      this.list.opaque.push(item);
      this.reasons?.set(item.object, reason);
    }
  }

  noteOutcome(hasBatches: boolean): void {
    const { history } = this;
    history.hadBatches = hasBatches;
    history.itemCount = this.itemCount;
    history.restUntil = hasBatches ? 0 : this.batcher.culler.frame + REST_FRAMES;
  }

  whyLeft(object: Object3D): string {
    return this.obstacle ?? this.reasons?.get(object) ?? LEFT.notMesh;
  }

  /** Returns why not. */
  private take(item: RenderItem): string | null {
    const { batcher } = this;
    // Unsorted items are drawn as they come. With this they can be put back in that order.
    if (!batcher.renderer.sortObjects) {
      item.groupOrder = item.renderOrder = 0;
      item.z = this.itemCount;
    }
    this.itemCount++;
    const owner = this.owner ?? batcher.culler.host.ownerOf(item.object);
    if (!owner?.batches) return LEFT.off;
    const member = batcher.members.after(this.previous, item, this.render.isShadow);
    this.previous = member;
    const reason = batcher.admit(member, item, owner);
    if (reason) return reason;
    const { settings } = member.piece as Piece;
    this.entryCount += 1 + settings.levels.length;
    if (this.entryCount > batcher.batches.mostEntries) return LEFT.tooMany;
    const group = this.grouper.groupFor(item, member.kind as Kind, batcher.culler.frame);
    group.add(item, member);
    group.needsGpu ||= needsGpu(settings);
    return null;
  }
}
