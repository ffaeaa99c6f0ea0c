// Brings triangles into faces, from arrays or from spans.
import gatherSource from '../../shaders/meshes/gather.kernel.wgsl';
import { FACE_QUADS, INDEX_BITS } from '../../shaders/meshes/set.wgsl';
import { checkData } from '../arguments/keys.js';
import {
  checkTriangleMeshes,
  LARGEST_COORDINATE,
  MESH_NEAR_MISSES,
  type TriangleMesh,
  triangleCountOf,
} from '../arguments/meshes.js';
import { checkInteger } from '../arguments/values.js';
import { describeVertices } from '../fit/vertex-source.js';
import type { Commands } from '../gpu/commands.js';
import type { PassBuilder } from '../gpu/pass.js';
import { bindSpan, type Span } from '../gpu/span.js';
import type { MeshSource, MeshSpans } from './types.js';

/** A face has this much room for its triangle's number, and for each vertex's. */
export const MAX_INDEX = 2 ** INDEX_BITS;

export function isOnGpu(mesh: object): mesh is MeshSpans {
  const positions = (mesh as MeshSource | undefined)?.positions;
  return Boolean(positions?.buffer) && !ArrayBuffer.isView(positions);
}

/** Returns how many triangles each has. */
export function checkSources(meshes: readonly MeshSource[]): number[] {
  checkTriangleMeshes(meshes as TriangleMesh[], isOnGpu);
  return meshes.map((mesh, index) => {
    if (!isOnGpu(mesh))
      return checkInteger(`The triangle count of meshes[${index}]`, triangleCountOf(mesh), 0, MAX_INDEX);
    checkData(`meshes[${index}]`, mesh, { ...MESH_NEAR_MISSES, vertexCount: ['number'], format: ['string'] });
    if (mesh.vertexCount !== undefined) checkInteger(`meshes[${index}].vertexCount`, mesh.vertexCount, 0, MAX_INDEX);
    const most = mesh.indices ? MAX_INDEX : Math.floor(MAX_INDEX / 3);
    return checkInteger(`meshes[${index}].count, the number of its triangles,`, mesh.count, 0, most);
  });
}

/** Writes a mesh's faces as shaders/meshes/set.wgsl has them. Returns how many vertices they reach. */
export function packFaces(mesh: TriangleMesh, words: Uint32Array, firstFace: number): number {
  const { positions, indices } = mesh;
  const bits = new Uint32Array(positions.buffer, positions.byteOffset, positions.length);
  const triangles = triangleCountOf(mesh);
  let [to, vertices] = [4 * FACE_QUADS * firstFace, 0];
  for (let triangle = 0; triangle < triangles; triangle++) {
    for (let k = 0; k < 3; k++, to += 4) {
      const vertex = indices ? indices[3 * triangle + k] : 3 * triangle + k;
      words[to] = bits[3 * vertex];
      words[to + 1] = bits[3 * vertex + 1];
      words[to + 2] = bits[3 * vertex + 2];
      words[to + 3] = ((triangle >> (8 * k)) << INDEX_BITS) | (vertex & (MAX_INDEX - 1));
      if (vertex >= vertices) vertices = vertex + 1;
    }
  }
  return vertices;
}

/** Where faces go: among those of a batch, or over those of a mesh in a set. */
export interface FaceTarget {
  meshes: GPUBuffer;
  firstFace: number;
  mesh: number;
  identity: number;
  serial: number;
}

/** `vertices` says how many `positions` must hold. Without it, as many as it has room for may be used. */
export function gatherFaces(
  pass: PassBuilder,
  commands: Commands,
  name: string,
  { count, ...source }: MeshSpans,
  vertices: number | undefined,
  target: FaceTarget,
): void {
  const layout = describeVertices(commands, source, vertices, MAX_INDEX);
  const bindIndices = (span: Span) =>
    bindSpan(pass.device, `${name}indices`, span, layout.indexBytes, 3 * count, layout.indexBytes);
  commands.run(pass.kernel(gatherSource, {}), count, {
    ...target,
    largestCoordinate: LARGEST_COORDINATE,
    format: layout.format,
    positions: layout.bindPositions(pass.device, `${name}positions`, source.positions),
    indices: source.indices ? bindIndices(source.indices) : null,
    report: pass.report,
  });
}
