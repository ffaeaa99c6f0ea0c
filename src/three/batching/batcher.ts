// All that is kept of a renderer's ordinary meshes from frame to frame.
import type { Mesh, Object3D, WebGPURenderer } from 'three/webgpu';
import type { Batches } from '../../engines/batches/batches.js';
import { type Culler, SWEEP_FRAMES } from '../../engines/culler.js';
import type { Owner } from '../../engines/settings.js';
import type { RenderItem } from '../internals/backend.js';
import type { Settings } from '../settings.js';
import { type Family, Looks } from './looks.js';
import { type Kind, type Member, Members, obstacleInClass, obstacleInObject, type Piece } from './members.js';
import { LEFT } from './reasons.js';
import type { Layout, Shape } from './shapes.js';
import { Storage } from './storage.js';

/** A view in which batches did not pay is not looked at again for so many frames, unless it gets many more meshes. */
export interface Rest {
  until: number;
  itemCount: number;
}

export class Batcher {
  readonly looks = new Looks();
  readonly storage: Storage;
  readonly rests = new WeakMap<object, Rest>();
  /** Rises whenever the app may have edited materials or geometries. */
  check = 0;
  /** Members that a nested render found moved, and whose rows an outer one may still need as they were. */
  readonly moved: Member[] = [];
  private readonly members = new Members();
  private readonly kinds = new Map<string, Kind>();
  /** By a geometry's group, or by its shape for all of it. */
  private pieces = new WeakMap<object, Piece[]>();
  /** Settings that say the same are one object, so that their meshes share draw calls. */
  private readonly settings = new Map<string, Settings>();
  private settingsStamp = -1;

  constructor(
    readonly renderer: WebGPURenderer,
    readonly culler: Culler<Object3D>,
    readonly batches: Batches,
  ) {
    this.storage = new Storage(renderer, batches.pool, culler.uploads);
  }

  /** Brings all that is known of an item up to date. A string says why it cannot be in a batch. */
  admit(item: RenderItem, owner: Owner): Member | string {
    const { object, material, geometry } = item;
    const { check, looks, storage, culler } = this;
    const { frame } = culler;
    const member = this.members.of(item);
    const wasSeen = member.lastFrame === frame;
    member.lastFrame = frame;
    const inObject = member.obstacle ?? obstacleInObject(object);
    if (inObject) return inObject;

    if (member.look?.material !== material) member.look = looks.of(material);
    const { look } = member;
    looks.update(look, check, frame);
    if (look.obstacle) return look.obstacle;

    if (member.shape?.geometry !== geometry) member.shape = storage.shapeOf(geometry);
    const { shape } = member;
    storage.update(shape, check);
    if (shape.obstacle) return shape.obstacle;

    if (member.piece?.shape !== shape || member.owner !== owner || member.settingsStamp !== culler.settingsStamp)
      this.choosePiece(member, owner);
    for (const level of (member.piece as Piece).settings.levels) {
      const coarse = storage.shapeOf(level.geometry);
      storage.update(coarse, check);
      if (coarse.layout !== shape.layout) return LEFT.levels;
    }

    const isNew = member.row < 0;
    if (isNew) member.row = this.batches.table.take() ?? -1;
    if (member.row < 0) return LEFT.tooMany;
    if (member.followMatrix(this.batches.table, isNew) && wasSeen) this.moved.push(member);

    const [family, layout, flags] = [look.family as Family, shape.layout as Layout, member.flagsNow()];
    if (
      member.familyId !== family.id ||
      member.layoutId !== layout.id ||
      member.flags !== flags ||
      !((member.kind?.lastFrame as number) >= 0)
    )
      this.chooseKind(member, family, layout, flags);
    return member;
  }

  /** Takes over the geometry that three.js has uploaded so far. The rest goes to the pool when it is first drawn. */
  async prepare(root: Object3D): Promise<void> {
    const shapes = new Set<Shape>();
    this.check++;
    root.traverse((object) => {
      if (!obstacleInClass(object)) shapes.add(this.storage.shapeOf((object as Mesh).geometry));
    });
    for (const shape of shapes) this.storage.update(shape, this.check);
    await this.storage.takeOver([...shapes]);
  }

  endFrame(): void {
    const { frame } = this.culler;
    void this.storage.moveSome();
    this.storage.frame = frame + 1;
    this.moved.length = 0;
    if (frame % SWEEP_FRAMES < SWEEP_FRAMES - 1) return;
    const oldest = frame + 1 - SWEEP_FRAMES;
    const rows = this.members.forgetBefore(oldest);
    if (rows.length > 0) this.batches.table.giveBack(rows);
    this.looks.forgetBefore(oldest);
    for (const [key, kind] of this.kinds) {
      if (kind.lastFrame >= oldest) continue;
      kind.lastFrame = -1;
      this.kinds.delete(key);
    }
  }

  stop(): void {
    this.storage.stop();
  }

  private chooseKind(member: Member, family: Family, layout: Layout, flags: number): void {
    const key = `${family.id} ${layout.id} ${flags}`;
    const kind = this.kinds.get(key) ?? { key, lastFrame: this.culler.frame, group: null };
    this.kinds.set(key, kind);
    member.kind = kind;
    member.familyId = family.id;
    member.layoutId = layout.id;
    member.flags = flags;
  }

  private choosePiece(member: Member, owner: Owner): void {
    const { shape, group, object } = member;
    const { settingsStamp } = this.culler;
    if (this.settingsStamp !== settingsStamp) {
      this.settingsStamp = settingsStamp;
      this.settings.clear();
      this.pieces = new WeakMap();
    }
    const own = owner.settingsOf(object) as Settings;
    const levels = own.levels.map(({ geometry, below }) => `${geometry.id} ${below}`);
    const key = `${own.minSize} ${own.maxDisplacement} ${own.occlusion} ${levels}`;
    const settings = this.settings.get(key) ?? own;
    this.settings.set(key, settings);

    const pieces = this.pieces.get(group ?? shape) ?? [];
    this.pieces.set(group ?? shape, pieces);
    member.piece =
      pieces.find((piece) => piece.shape === shape && piece.settings === settings) ??
      pieces[pieces.push({ shape, group, settings, serial: -1, bin: 0 }) - 1];
    member.owner = owner;
    member.settingsStamp = settingsStamp;
  }
}

const batchers = /* @__PURE__ */ new WeakMap<Batches, Batcher>();

/** Undefined until some call wants batches, and on a release that has none. */
export function batcherOf(renderer: WebGPURenderer, culler: Culler<Object3D>): Batcher | undefined {
  const { batches } = culler;
  if (batches && !batchers.has(batches)) batchers.set(batches, new Batcher(renderer, culler, batches));
  return batches && batchers.get(batches);
}
