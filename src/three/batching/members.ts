// Follows ordinary meshes: each one's row in the table, and which others it can share a batch with.
import { Matrix3, type Mesh, Object3D } from 'three/webgpu';
import type { ObjectTable } from '../../engines/batches/object-table.js';
import type { RenderItem } from '../internals/backend.js';
import type { Settings } from '../settings.js';
import type { Group } from './groups.js';
import type { Look } from './looks.js';
import { LEFT } from './reasons.js';
import type { Shape } from './shapes.js';

/** Meshes that three.js draws with the same shaders, pipeline and bindings, in whatever pass. */
export interface Kind {
  key: string;
  /** Negative once it is forgotten. */
  lastFrame: number;
  /** The latest group of them. */
  group: Group | null;
}

/** One part of a geometry with one choice of sizes and levels. A draw call has the members with the same piece. */
export interface Piece {
  shape: Shape;
  group: RenderItem['group'];
  settings: Settings;
  /** For sorting a batch's members: which batch it was last in, and its place among that one's pieces. */
  serial: number;
  bin: number;
}

const normalMatrix = /* @__PURE__ */ new Matrix3();

export function hasCallbacks(object: Object3D): boolean {
  const plain = Object3D.prototype;
  return (
    object.onBeforeRender !== plain.onBeforeRender ||
    object.onAfterRender !== plain.onAfterRender ||
    object.onBeforeShadow !== plain.onBeforeShadow ||
    object.onAfterShadow !== plain.onAfterShadow
  );
}

/** What never changes about an object. */
export function obstacleInClass(object: Object3D): string | null {
  if (!(object as Mesh).isMesh || 'isInstancedMesh' in object || 'isBatchedMesh' in object) return LEFT.notMesh;
  return 'isSkinnedMesh' in object ? LEFT.posed : null;
}

export function obstacleInObject(object: Object3D): string | null {
  if ((object as Mesh).count !== 1) return LEFT.notMesh;
  if ((object as { occlusionTest?: boolean }).occlusionTest) return LEFT.queried;
  if (object.static) return LEFT.frozen;
  return hasCallbacks(object) ? LEFT.callbacks : null;
}

/** One mesh with one of its materials. */
export class Member {
  /** Its row in the table, once it has been in a batch. */
  row = -1;
  readonly obstacle: string | null;
  lastFrame = -1;
  look!: Look;
  shape!: Shape;
  piece: Piece | null = null;
  /** What its piece was chosen for. */
  owner: object | null = null;
  settingsStamp = -1;
  kind: Kind | null = null;
  /** Whether three.js has drawn it for a batch, and so has its bindings. */
  hasLed = false;
  isMirrored = false;
  /** What its kind was chosen for. */
  familyId = -1;
  layoutId = -1;
  flags = 0;
  /** The members that came next in the last render, and in the last shadow. */
  next: Member | null = null;
  nextInShadow: Member | null = null;

  constructor(
    readonly object: Mesh,
    readonly group: RenderItem['group'],
  ) {
    this.obstacle = obstacleInClass(object);
  }

  flagsNow(): number {
    const { object } = this;
    return (this.isMirrored ? 1 : 0) | (object.castShadow ? 2 : 0) | (object.receiveShadow ? 4 : 0);
  }

  /** Returns whether its row had another matrix. */
  followMatrix(table: ObjectTable, isNew: boolean): boolean {
    const { matrixWorld } = this.object;
    if (!isNew && table.holds(this.row, matrixWorld.elements)) return false;
    table.set(this.row, matrixWorld.elements, normalMatrix.getNormalMatrix(matrixWorld).elements);
    this.isMirrored = matrixWorld.determinantAffine() < 0;
    return true;
  }
}

export class Members {
  /** By mesh, and for those with a list of materials by group too. */
  private readonly whole = new Map<Object3D, Member>();
  private readonly parts = new Map<Object3D, Map<object, Member>>();

  /** Renders list their items much as the last did, which saves most searches. */
  after(previous: Member | null, item: RenderItem, isShadow: boolean): Member {
    const guess = isShadow ? previous?.nextInShadow : previous?.next;
    if (guess?.object === item.object && guess.group === item.group) return guess;
    const member = this.of(item);
    if (previous && isShadow) previous.nextInShadow = member;
    else if (previous) previous.next = member;
    return member;
  }

  private of({ object, group }: RenderItem): Member {
    const members: Map<object, Member> = group ? this.partsOf(object) : this.whole;
    let member = members.get(group ?? object);
    if (!member) {
      member = new Member(object as Mesh, group);
      members.set(group ?? object, member);
    }
    return member;
  }

  /** Returns the rows of those that are forgotten. */
  forgetBefore(frame: number): number[] {
    const rows: number[] = [];
    for (const members of [this.whole, ...this.parts.values()] as Map<object, Member>[]) {
      for (const [key, member] of members) {
        if (member.next && member.next.lastFrame < frame) member.next = null;
        if (member.nextInShadow && member.nextInShadow.lastFrame < frame) member.nextInShadow = null;
        if (member.lastFrame >= frame) continue;
        members.delete(key);
        if (member.row >= 0) rows.push(member.row);
      }
    }
    for (const [object, members] of this.parts) if (members.size === 0) this.parts.delete(object);
    return rows;
  }

  private partsOf(object: Object3D): Map<object, Member> {
    const members = this.parts.get(object) ?? new Map();
    if (members.size === 0) this.parts.set(object, members);
    return members;
  }
}
