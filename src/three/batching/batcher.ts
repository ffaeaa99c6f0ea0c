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

/** How one camera's last render went, and until which frame batches need not be tried for it. */
export interface ViewHistory {
  hadBatches: boolean;
  itemCount: number;
  restUntil: number;
}

export class Batcher {
  readonly looks = new Looks();
  readonly storage: Storage;
  readonly members = new Members();
  /** Rises whenever the app may have edited materials or geometries. */
  check = 0;
  /** Members that a nested render found moved, and whose rows an outer one may still need as they were. */
  readonly moved: Member[] = [];
  private readonly histories = new WeakMap<object, ViewHistory>();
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

  historyOf(camera: object): ViewHistory {
    if (!this.histories.has(camera)) this.histories.set(camera, { hadBatches: false, itemCount: 0, restUntil: 0 });
    return this.histories.get(camera) as ViewHistory;
  }

  /** Brings all that is known of an item up to date. Returns why it cannot be in a batch, or null. */
  admit(member: Member, item: RenderItem, owner: Owner): string | null {
    const { object, material, geometry } = item;
    const { check, looks, storage, culler } = this;
    const { frame } = culler;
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
    const { levels } = (member.piece as Piece).settings;
    for (let k = 0; k < levels.length; k++) {
      const coarse = storage.shapeOf(levels[k].geometry);
      storage.update(coarse, check);
      if (coarse.layout !== shape.layout) return LEFT.levels;
    }

    const isNew = member.row < 0;
    if (isNew) member.row = this.batches.table.take() ?? -1;
    if (member.row < 0) return LEFT.tooMany;
    if (member.followMatrix(this.batches.table, isNew) && wasSeen) this.moved.push(member);

    const family = look.family as Family;
    const layout = shape.layout as Layout;
    const flags = member.flagsNow();
    const isAsItWas = member.familyId === family.id && member.layoutId === layout.id && member.flags === flags;
    if (!isAsItWas || (member.kind as Kind).lastFrame < 0) this.chooseKind(member, family, layout, flags);
    return null;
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
