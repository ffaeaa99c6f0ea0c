// three.js skips a mesh by a bounding sphere that it does not keep up to date. That is overruled where the present
// instances reach into view. Only a draw that three.js would have skipped is ever skipped here, so the arrays will do.
import {
  type BatchedMesh,
  type BufferGeometry,
  DynamicDrawUsage,
  type InstancedMesh,
  type Mesh,
  Vector3,
} from 'three/webgpu';
import { type Bounds, boundsOf, emptyRange, growByPoint, unionOf } from '../../engines/box.js';
import { Extent } from '../../engines/extent.js';
import { createMemo } from '../../engines/memo.js';
import { Contents } from '../../engines/uploads/contents.js';
import { copyMatrix, IDENTITY, isSameMatrix, Model, type View } from '../../engines/view.js';
import { isOnlyOnGpu, isStorage, readPosition, storedOf, type VertexAttribute } from '../attributes.js';
import { isBatched, isPosed } from '../objects.js';
import type { Settings } from '../settings.js';
import { matricesOf } from './batched.js';

const measured = /* @__PURE__ */ new WeakMap<VertexAttribute, { version: number; bounds: Bounds }>();

/** Undefined unless a version tells when the positions change. */
export function boundsOfArray({ attributes: { position } }: BufferGeometry): Bounds | undefined {
  if (!position || isOnlyOnGpu(position) || storedOf(position).usage === DynamicDrawUsage) return undefined;
  const { version } = storedOf(position);
  const known = measured.get(position);
  if (known?.version === version) return known.bounds;
  const [range, point] = [emptyRange(), new Vector3()];
  for (let vertex = 0; vertex < position.count; vertex++) growByPoint(range, readPosition(position, vertex, point));
  const bounds = boundsOf(range);
  measured.set(position, { version, bounds });
  return bounds;
}

function matrixArrayOf(mesh: Mesh): { array: unknown; version: number; count: number } | undefined {
  if (isBatched(mesh)) {
    const { texture, count } = matricesOf(mesh as BatchedMesh);
    return { array: texture.image.data, version: texture.version, count };
  }
  const { instanceMatrix, count } = mesh as InstancedMesh;
  if (!instanceMatrix || isStorage(instanceMatrix) || count > instanceMatrix.count) return undefined;
  const { array, version, usage } = instanceMatrix;
  return { array, count, version: usage === DynamicDrawUsage ? Number.NaN : version };
}

export class SphereCheck {
  private readonly first;
  private readonly extent = new Extent();
  private readonly rememberUnion = createMemo<Bounds>();
  private matrices: { array: Float32Array; contents: Contents; version: number } | undefined;
  private model = IDENTITY;

  constructor(private readonly mesh: Mesh) {
    const { instanceMatrix, count, geometry } = mesh as InstancedMesh;
    const { position } = geometry.attributes;
    const positions = position && storedOf(position);
    this.first = { instanceMatrix, count, position, positions, versions: instanceMatrix?.version + positions?.version };
  }

  /** Whether nothing that the sphere depends on has changed since the mesh was first seen. */
  isUnchanged({ maxDisplacement, own, levels }: Settings): boolean {
    const { instanceMatrix, count, geometry } = this.mesh as InstancedMesh;
    const { first } = this;
    if (maxDisplacement || own || levels.length > 0) return false;
    if (
      instanceMatrix !== first.instanceMatrix ||
      count !== first.count ||
      geometry.attributes.position !== first.position
    )
      return false;
    return (
      instanceMatrix?.version + first.positions?.version === first.versions && instanceMatrix.usage !== DynamicDrawUsage
    );
  }

  /** False also where that is not known before the draw. */
  reachesInto(view: View | null, { maxDisplacement = 0, own, levels }: Settings, frame: number): boolean {
    const { mesh } = this;
    if (own) return true;
    const all = [mesh, ...levels].map(({ geometry }) => boundsOfArray(geometry));
    const { array, version = 0, count = 0 } = matrixArrayOf(mesh) ?? {};
    if (!view || isPosed(mesh) || !(array instanceof Float32Array) || count === 0) return false;
    if (!all.every((bounds): bounds is Bounds => Boolean(bounds?.isFinite))) return false;

    if (this.matrices?.array !== array) this.matrices = { array, contents: Contents.of(array), version };
    else if (this.matrices.version !== version) this.matrices.contents.noteChange();
    this.matrices.version = version;
    const { elements } = mesh.matrixWorld;
    if (!isSameMatrix(this.model.matrix, elements)) this.model = new Model(copyMatrix(elements));
    const { box } = this.rememberUnion(all, () => boundsOf(unionOf(all.map(({ range }) => range))));
    this.extent.follow({ contents: this.matrices.contents, offset: 0, stride: 16 }, count, box, maxDisplacement, frame);
    return this.extent.whereIn(view, this.model, 0) !== 'outside';
  }
}
