// The meshes of one render that one batch can draw, and the order in which three.js would draw them among the others.
import type { RenderItem } from '../internals/backend.js';
import type { Kind, Member } from './members.js';
import type { RowPlan } from './uniforms.js';

export class Group {
  readonly items: RenderItem[] = [];
  readonly members: Member[] = [];
  /** Whether a member has sizes or occlusion, which three.js knows nothing of. */
  needsGpu = false;
  /** The one that three.js is given to draw. The batch takes that draw's place. */
  leader = 0;
  plan!: RowPlan;
  /** The column of each of that draw's vertex buffers. */
  columns: number[] = [];

  constructor(
    /** The render that it is part of. */
    readonly render: object,
    readonly kind: Kind,
    readonly like: Pick<RenderItem, 'groupOrder' | 'renderOrder' | 'clippingContext'>,
  ) {}

  add(item: RenderItem, member: Member): void {
    this.items.push(item);
    this.members.push(member);
  }

  /** Gives a group for each key. */
  cutBy(keyOf: (member: Member, item: RenderItem) => unknown): Group[] {
    const parts = new Map<unknown, Group>();
    for (const [k, item] of this.items.entries()) {
      const key = keyOf(this.members[k], item);
      const part = parts.get(key) ?? new Group(this.render, this.kind, this.like);
      parts.set(key, part);
      part.needsGpu = this.needsGpu;
      part.add(item, this.members[k]);
    }
    return [...parts.values()];
  }

  /** Returns the items that are taken out. The leader keeps its place, or gets -1. */
  remove(isRemoved: (item: RenderItem, member: Member) => boolean): RenderItem[] {
    const leader = this.items[this.leader];
    const [items, members, removed] = [this.items.splice(0), this.members.splice(0), [] as RenderItem[]];
    for (const [k, item] of items.entries()) {
      if (isRemoved(item, members[k])) removed.push(item);
      else this.add(item, members[k]);
    }
    this.leader = this.items.indexOf(leader);
    return removed;
  }
}

/** Sorts the members of one render into groups. */
export class Grouper {
  readonly groups: Group[] = [];
  private readonly byKey = new Map<string, Group>();

  groupFor(item: RenderItem, kind: Kind, frame: number): Group {
    const latest = kind.group;
    const { groupOrder, renderOrder, clippingContext } = item;
    if (latest?.render === this) {
      const { like } = latest;
      if (
        like.groupOrder === groupOrder &&
        like.renderOrder === renderOrder &&
        like.clippingContext === clippingContext
      )
        return latest;
    }
    const key = `${kind.key} ${groupOrder} ${renderOrder} ${clippingContext.id}`;
    let group = this.byKey.get(key);
    if (!group) {
      group = new Group(this, kind, item);
      this.byKey.set(key, group);
      this.groups.push(group);
    }
    kind.group = group;
    kind.lastFrame = frame;
    return group;
  }
}

/** three.js's order of opaque items. Its sort is stable, which keeps the parts of one mesh in turn. */
export function compareItems(a: RenderItem, b: RenderItem): number {
  return (
    a.groupOrder - b.groupOrder ||
    a.renderOrder - b.renderOrder ||
    a.z - b.z ||
    a.id - b.id ||
    (a.group && b.group ? a.geometry.groups.indexOf(a.group) - b.geometry.groups.indexOf(b.group) : 0)
  );
}

/** How many of some sorted items three.js draws before another. */
export function countBefore(sorted: RenderItem[], item: RenderItem): number {
  let [before, end] = [0, sorted.length];
  while (before < end) {
    const middle = (before + end) >> 1;
    if (compareItems(sorted[middle], item) < 0) before = middle + 1;
    else end = middle;
  }
  return before;
}
