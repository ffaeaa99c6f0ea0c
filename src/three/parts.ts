import { type BufferGeometry, type InstancedMesh, Matrix4, type Mesh, type Object3D, Vector3 } from 'three/webgpu';

/** One mesh, or one instance of a mesh. */
export interface Part {
  object: Object3D;
  /** The instance's id, if the object is instanced. */
  instance?: number;
}

export interface PartOptions {
  /** The object that a mesh counts as; meshes with the same one are a single part. By default it is the mesh. */
  partOf?: (mesh: Object3D) => Object3D;
}

/** A scene as the engine takes it: the inputs of `fitBounds` and `transformBounds`. */
export interface Parts {
  parts: Part[];
  /** The distinct meshes, as packed positions. */
  meshes: Float32Array[];
  /** For each part, its mesh and its world matrix. */
  boundsIndex: Uint32Array;
  matrices: Float32Array;
}

/** The meshes, lines and points under `root`, visible or not, in their current pose. Only drawn vertices count. */
export function collectParts(root: Object3D, { partOf = (mesh) => mesh }: PartOptions = {}): Parts {
  if (!root?.isObject3D) throw new TypeError('object is not an Object3D; pass a scene, a group or a mesh.');
  root.updateWorldMatrix(true, false);
  root.updateMatrixWorld(true);
  const members = new Map<Object3D, Mesh[]>();
  root.traverse((object) => {
    if ('isBatchedMesh' in object)
      throw new TypeError(`${JSON.stringify(object.name)} is a BatchedMesh; use Mesh or InstancedMesh.`);
    if (!('isMesh' in object || 'isLine' in object || 'isPoints' in object)) return;
    const owner = partOf(object);
    const group = members.get(owner) ?? [];
    group.push(object as Mesh);
    members.set(owner, group);
  });

  const parts: Part[] = [];
  const meshes: Float32Array[] = [];
  const boundsIndex: number[] = [];
  const matrices: number[] = [];
  const meshIndices = new Map<string, number>();
  for (const [object, group] of members) {
    const counts = group.map((mesh) => (isInstanced(mesh) ? mesh.count : 1));
    const instances = Math.max(...counts);
    for (let instance = 0; instance < instances; instance++) {
      const present = group.filter((_, k) => instance < counts[k]).map((mesh) => posed(mesh, instance));
      // Meshes that move as one are fitted in their own space, and others in the world's.
      const together = present.every(({ matrix }) => matrix.equals(present[0].matrix));
      const key = together ? present.map((member) => member.key).join() : `${parts.length}`;
      if (!meshIndices.has(key)) {
        meshIndices.set(key, meshes.length);
        meshes.push(
          Float32Array.from(
            present.flatMap(({ mesh, matrix }) => positionsOf(mesh, instance, together ? null : matrix)),
          ),
        );
      }
      parts.push(group.some(isInstanced) ? { object, instance } : { object });
      boundsIndex.push(meshIndices.get(key) as number);
      matrices.push(...(together ? present[0].matrix : new Matrix4()).elements);
    }
  }
  return { parts, meshes, boundsIndex: Uint32Array.from(boundsIndex), matrices: Float32Array.from(matrices) };
}

function isInstanced(mesh: Mesh): mesh is InstancedMesh {
  return 'isInstancedMesh' in mesh;
}

/** A mesh's world matrix, and a key that is the same for meshes with the same vertices. */
function posed(mesh: Mesh, instance: number) {
  const matrix = mesh.matrixWorld.clone();
  if (isInstanced(mesh)) matrix.multiply(new Matrix4().fromArray(mesh.instanceMatrix.array, 16 * instance));
  const morphsAlone = isInstanced(mesh) && mesh.morphTexture;
  const deformed = 'isSkinnedMesh' in mesh || mesh.geometry.morphAttributes.position;
  return {
    mesh,
    matrix,
    key: `g${mesh.geometry.id}${deformed ? ` m${mesh.id}` : ''}${morphsAlone ? ` i${instance}` : ''}`,
  };
}

function positionsOf(mesh: Mesh, instance: number, matrix: Matrix4 | null): number[] {
  let shape = mesh;
  if (isInstanced(mesh) && mesh.morphTexture) {
    shape = Object.create(mesh, {
      morphTargetInfluences: { value: mesh.geometry.morphAttributes.position?.map(() => 0) },
    });
    mesh.getMorphAt(instance, shape);
  }
  const point = new Vector3();
  const positions: number[] = [];
  for (const vertex of drawnVertices(mesh.geometry)) {
    if (mesh.isMesh) shape.getVertexPosition(vertex, point);
    else point.fromBufferAttribute(mesh.geometry.getAttribute('position'), vertex);
    if (matrix) point.applyMatrix4(matrix);
    positions.push(point.x, point.y, point.z);
  }
  return positions;
}

function drawnVertices({ index, drawRange, attributes }: BufferGeometry): Set<number> {
  const end = attributes.position
    ? Math.min(drawRange.start + drawRange.count, (index ?? attributes.position).count)
    : 0;
  const vertices = new Set<number>();
  for (let at = drawRange.start; at < end; at++) vertices.add(index ? index.getX(at) : at);
  return vertices;
}
