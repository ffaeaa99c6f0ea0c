import { type LOD, Matrix4, type Mesh, type Object3D, Vector3 } from 'three/webgpu';
import { describe } from '../../arguments/values.js';
import { isSkinned } from '../objects.js';
import { createCaveats, describeObject } from './caveats.js';
import { type Piece, piecesOf, type Shape } from './pieces.js';

/** One object, or one instance of an object. */
export interface Part {
  object: Object3D;
  /** The instance's id, if the object is instanced or batched. */
  instance?: number;
}

export interface PartOptions {
  /** The object that a mesh counts as; meshes with the same one are a single part. By default it is the mesh. */
  partOf?: (mesh: Object3D) => Object3D;
}

/** A scene as the passes take it: the inputs of `fitBounds` and `transformBounds`. */
export interface Parts {
  parts: Part[];
  /** The distinct meshes, as packed positions. */
  meshes: Float32Array[];
  /** For each part, its mesh and its world matrix. */
  boundsIndex: Uint32Array;
  matrices: Float32Array;
}

/** Is told what each distinct mesh and each part is made of, in their order. */
export interface PartListener {
  addMesh(positions: Float32Array, shapes: Shape[]): void;
  addPart(pieces: Piece[]): void;
}

const DRAWABLE = ['isMesh', 'isLine', 'isPoints', 'isSprite'];

/**
 * The meshes, lines and points under `root`, visible or not, in their current pose. Only drawn vertices count, and the
 * levels of an `LOD` are one part. A warning names each object whose positions only a shader knows.
 */
export function collectParts(root: Object3D, options: PartOptions = {}): Parts {
  return collectPartsFor(null, root, options);
}

export function collectPartsFor(
  listener: PartListener | null,
  root: Object3D,
  { partOf = (mesh) => mesh }: PartOptions,
): Parts {
  if (!root?.isObject3D) throw new TypeError(`object is ${describe(root)}; pass a scene, a group or a mesh.`);
  if (typeof partOf !== 'function')
    throw new TypeError(`partOf is ${describe(partOf)}; pass a function from a mesh to an Object3D.`);
  const caveats = createCaveats();
  const parts: Part[] = [];
  const meshes: Float32Array[] = [];
  const boundsIndex: number[] = [];
  const matrices: number[] = [];
  const meshIndices = new Map<string, number>();

  for (const [object, members] of membersByPart(root, partOf)) {
    const pieces = members.flatMap((member) => piecesOf(member, caveats.reporterFor(member)));
    const isInstanced = pieces.some(({ instance }) => instance !== undefined);
    for (const [instance, joined] of byInstance(pieces)) {
      // Pieces that move as one are fitted in their own space, and others in the world's.
      const together = joined.every(({ matrix }) => matrix.equals(joined[0].matrix));
      const key = together ? joined.map((piece) => piece.key).join(';') : `${parts.length}`;
      if (!meshIndices.has(key)) {
        const shapes = joined.map((piece) => piece.shape());
        const positions = positionsOf(joined, shapes, !together);
        meshIndices.set(key, meshes.length);
        meshes.push(positions);
        listener?.addMesh(positions, shapes);
      }
      listener?.addPart(joined);
      parts.push(isInstanced ? { object, instance } : { object });
      boundsIndex.push(meshIndices.get(key) as number);
      matrices.push(...(together ? joined[0].matrix : new Matrix4()).elements);
    }
  }
  caveats.warn();
  return { parts, meshes, boundsIndex: Uint32Array.from(boundsIndex), matrices: Float32Array.from(matrices) };
}

/** The drawable objects under `root`, with their matrices up to date, by the object that they count as. */
function membersByPart(root: Object3D, partOf: (mesh: Object3D) => Object3D): Map<Object3D, Mesh[]> {
  root.updateWorldMatrix(true, false);
  root.updateMatrixWorld(true);
  const drawables: Mesh[] = [];
  const updated = new Set<Object3D>();
  /** For each level and all that is in it, the outermost LOD. */
  const lods = new Map<Object3D | null, Object3D>();
  root.traverse((object) => {
    updated.add(object);
    const outer = lods.get(object.parent);
    if (outer) lods.set(object, outer);
    else if ('isLOD' in object && !lods.has(object))
      for (const level of (object as LOD).levels) lods.set(level.object, object);
    if (DRAWABLE.some((flag) => flag in object)) drawables.push(object as Mesh);
  });

  const members = new Map<Object3D, Mesh[]>();
  for (const drawable of drawables) {
    // A skeleton may stand outside the root.
    if (isSkinned(drawable)) for (const bone of drawable.skeleton.bones) updateOnce(bone, updated);
    const chosen = partOf(drawable);
    if (!chosen?.isObject3D) {
      throw new TypeError(
        `partOf gave ${describe(chosen)} for ${describeObject(drawable)}; return an Object3D, or the mesh itself to keep it apart.`,
      );
    }
    append(members, lods.get(chosen) ?? chosen, drawable);
  }
  return members;
}

function updateOnce(object: Object3D | null | undefined, updated: Set<Object3D>): void {
  if (!object || updated.has(object)) return;
  updated.add(object);
  updateOnce(object.parent, updated);
  object.updateWorldMatrix(false, false);
}

/** In ascending order. An object without instances goes with instance 0. */
function byInstance(pieces: Piece[]): [number, Piece[]][] {
  const lists = new Map<number, Piece[]>();
  for (const piece of pieces) append(lists, piece.instance ?? 0, piece);
  return [...lists].sort(([a], [b]) => a - b);
}

function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key) ?? [];
  list.push(item);
  lists.set(key, list);
}

function positionsOf(pieces: Piece[], shapes: Shape[], inWorld: boolean): Float32Array {
  const lists = shapes.map(({ positions }) => positions);
  const all = new Float32Array(lists.reduce((length, list) => length + list.length, 0));
  const point = new Vector3();
  let offset = 0;
  for (const [k, list] of lists.entries()) {
    for (let at = 0; inWorld && at < list.length; at += 3)
      point.fromArray(list, at).applyMatrix4(pieces[k].matrix).toArray(list, at);
    all.set(list, offset);
    offset += list.length;
  }
  return all;
}
