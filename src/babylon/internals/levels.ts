// Levels of detail: other geometries, drawn with the pipeline and the thin instances of the mesh's own.
import type { VertexBuffer } from '@babylonjs/core/Buffers/buffer.js';
import type { Geometry } from '@babylonjs/core/Meshes/geometry.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { describe } from '../../arguments/values.js';
import type { TrackedMesh } from '../../engines/mesh.js';
import type { Pipeline } from '../../engines/pipeline.js';
import type { BufferBinding, RecordedDraw } from '../../engines/recording/pass.js';
import { levelMisfit, NO_LEVELS } from '../../engines/settings.js';
import type { LevelGeometry, Placement } from '../../engines/types.js';
import type { DrawCall } from './describer.js';

export type LevelSource = Geometry | Mesh;

/** The engine's `Material.TriangleFillMode`. */
const TRIANGLES = 0;

export const geometryOf = (source: LevelSource): Geometry | null => ('geometry' in source ? source.geometry : source);

function layoutOf(attribute: VertexBuffer | null | undefined): string {
  if (!attribute) return 'missing';
  const { type, normalized, effectiveByteStride } = attribute;
  return `${attribute.getSize()} ${normalized ? 'normalized ' : ''}numbers of type ${type} in every ${effectiveByteStride} bytes`;
}

/** Why a geometry cannot stand in for a mesh's own, with the remedy. */
export function misfitOf(mesh: Mesh, source: LevelSource): string | null {
  const geometry = typeof source === 'object' ? geometryOf(source) : null;
  if (typeof geometry?.getVertexBuffers !== 'function')
    return `it is ${describe(source)}. Pass a Geometry, or a Mesh that has one`;
  for (const [name, attribute] of Object.entries(mesh.geometry?.getVertexBuffers() ?? {})) {
    const [wanted, found] = [layoutOf(attribute), layoutOf(geometry.getVertexBuffer(name))];
    if (attribute && !attribute.getIsInstanced() && wanted !== found)
      return `its ${name} is ${found}, and the mesh's is ${wanted}. Store it alike in both`;
  }
  const [wanted, found] = [mesh.subMeshes?.length ?? 1, (source as Mesh).subMeshes?.length ?? 1];
  return wanted === 1 || wanted === found
    ? null
    : `it has ${found} sub-meshes, and the mesh has ${wanted}. Pass a Mesh with as many`;
}

/** Null unless the attributes that share a slot lie alike in both geometries. */
function verticesOf(mesh: Mesh, level: Geometry, { inputs }: Placement, pipeline: Pipeline, draw: RecordedDraw) {
  const replaced: BufferBinding[] = [];
  for (const [name, { location }] of inputs) {
    // The engine renames an integer attribute.
    const kind = name.replace(/^_int_(.*)_$/, '$1');
    const [layout, attribute] = [pipeline.attributeAt(location), level.getVertexBuffer(kind)];
    if (!layout || layout.isPerInstance || !mesh.isVerticesDataPresent(kind)) continue;
    const buffer = attribute?.effectiveBuffer?.underlyingResource;
    const offset = (attribute?.effectiveByteOffset ?? 0) - layout.offset;
    replaced[layout.slot] ??= { buffer, offset, size: undefined };
    if (!buffer || offset < 0 || replaced[layout.slot].buffer !== buffer || replaced[layout.slot].offset !== offset)
      return null;
  }
  return Array.from(draw.vertices, (own, slot) => replaced[slot] ?? own);
}

/** A string says why they cannot be drawn, with the remedy. */
export function levelsOf(
  { object, settings }: TrackedMesh,
  { subMesh, fillMode }: DrawCall,
  placement: Placement,
  pipeline: Pipeline,
  draw: RecordedDraw,
): readonly LevelGeometry[] | string {
  if (settings.levels.length === 0) return NO_LEVELS;
  if (fillMode !== TRIANGLES) return 'it has levels of detail, and is not drawn as triangles. Do without one of them.';
  const mesh = object as Mesh;
  const levels: LevelGeometry[] = [];
  for (const { geometry: source } of settings.levels as readonly { geometry: LevelSource }[]) {
    const misfit = misfitOf(mesh, source);
    if (misfit) return levelMisfit(misfit);
    const geometry = geometryOf(source) as Geometry;
    const vertices = verticesOf(mesh, geometry, placement, pipeline, draw);
    if (!vertices)
      return levelMisfit("its attributes are interleaved otherwise than the mesh's. Store them alike in both");
    const indices = geometry.getTotalIndices() > 0 ? geometry.getIndexBuffer() : null;
    const part = mesh.subMeshes.length > 1 ? (source as Mesh).subMeshes[mesh.subMeshes.indexOf(subMesh)] : undefined;
    const vertexCount = geometry.getTotalVertices();
    levels.push({
      vertices,
      index: indices && {
        buffer: indices.underlyingResource,
        offset: 0,
        size: undefined,
        format: indices.is32Bits ? 'uint32' : 'uint16',
      },
      first: (indices ? part?.indexStart : part?.verticesStart) ?? 0,
      count: indices ? (part?.indexCount ?? geometry.getTotalIndices()) : (part?.verticesCount ?? vertexCount),
      baseVertex: 0,
      vertexCount,
    });
  }
  return levels;
}
