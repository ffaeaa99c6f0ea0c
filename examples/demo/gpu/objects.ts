// A scene's objects, in the buffers that the passes and the renderer share.
import { type FitOptions, floatsPerVolume, type MeshRange } from 'webgpu-broadphase';
import type { DrawnKind } from './outlines.js';
import type { Resources } from './resources.js';

export interface Content {
  /** For each mesh, three packed positions a triangle. */
  meshes: Float32Array[];
  meshOfObject: Uint32Array;
  /** Left out if the objects are placed later. */
  matrices?: Float32Array;
  hasWindows?: boolean;
}

export type Fitting = FitOptions & { kind: DrawnKind };
export type Objects = ReturnType<typeof uploadObjects>;

export function uploadObjects({ allocate, upload }: Resources, content: Content, kind: DrawnKind) {
  const count = content.meshOfObject.length;
  const { positions, ranges } = joinMeshes(content.meshes);
  const idsOfMesh: number[][] = ranges.map(() => []);
  for (const [id, mesh] of content.meshOfObject.entries()) idsOfMesh[mesh].push(id);
  return {
    kind,
    count,
    hasWindows: content.hasWindows ?? false,
    /** Each mesh's vertices, and how many objects have it. */
    meshes: ranges.map((range, mesh) => ({ ...range, instances: idsOfMesh[mesh].length })),
    positions: upload(positions, GPUBufferUsage.VERTEX),
    idsByMesh: upload(Uint32Array.from(idsOfMesh.flat()), GPUBufferUsage.VERTEX),
    meshOfObject: upload(content.meshOfObject),
    matrices: upload(content.matrices ?? new Float32Array(16 * count)),
    volumes: allocate(4 * floatsPerVolume(kind) * count),
    /** A word of marks for each object, which decides its colour. */
    marks: allocate(4 * count),
  };
}

/** The meshes end to end in one array, and the vertices that each takes. */
function joinMeshes(meshes: Float32Array[]): { positions: Float32Array; ranges: MeshRange[] } {
  const ranges: MeshRange[] = [];
  let vertices = 0;
  for (const mesh of meshes) {
    ranges.push({ first: vertices, count: mesh.length / 3 });
    vertices += mesh.length / 3;
  }
  const positions = new Float32Array(3 * vertices);
  for (const [id, { first }] of ranges.entries()) positions.set(meshes[id], 3 * first);
  return { positions, ranges };
}
