// Levels of detail: other meshes, drawn with the pipeline and the instance buffer of the mesh instance's own.
import type { Mesh, MeshInstance } from 'playcanvas';
import { describe } from '../../arguments/values.js';
import type { TrackedMesh } from '../../engines/mesh.js';
import type { RecordedDraw } from '../../engines/recording/pass.js';
import { levelMisfit, NO_LEVELS } from '../../engines/settings.js';
import type { LevelGeometry } from '../../engines/types.js';
import { gpuBufferOf } from './engine.js';

function layoutOf({ vertexBuffer: { format } }: Mesh): string {
  const elements = format.elements.map(
    ({ name, numComponents, dataType, normalize }) =>
      `${name} (${numComponents} ${normalize ? 'normalized ' : ''}of type ${dataType})`,
  );
  return `${format.interleaved ? 'interleaved ' : ''}${elements.join(', ')}`;
}

/** Why a mesh cannot stand in for a mesh instance's own, with the remedy. */
export function misfitOf({ mesh, renderStyle }: MeshInstance, level: Mesh): string | null {
  if (!mesh) return 'the mesh instance has no mesh. Give it one';
  if (!level.primitive) return `it is ${describe(level)}. Pass a Mesh`;
  if (!gpuBufferOf(level.vertexBuffer)) return 'it has no vertices on the GPU. Call its update()';
  const [wanted, found] = [layoutOf(mesh), layoutOf(level)];
  if (wanted !== found) return `it has ${found}, and the mesh has ${wanted}. Store both alike`;
  if (level.primitive[renderStyle]?.type === mesh.primitive[renderStyle]?.type) return null;
  return "it is not made of the mesh's kind of primitive. Use the same in both";
}

/** A string says why they cannot be drawn, with the remedy. */
export function levelsOf({ object, settings }: TrackedMesh, draw: RecordedDraw): readonly LevelGeometry[] | string {
  if (settings.levels.length === 0) return NO_LEVELS;
  const { renderStyle } = object as MeshInstance;
  const levels: LevelGeometry[] = [];
  for (const { geometry } of settings.levels as readonly { geometry: Mesh }[]) {
    const misfit = misfitOf(object as MeshInstance, geometry);
    if (misfit) return levelMisfit(misfit);
    const { format, numVertices } = geometry.vertexBuffer;
    const buffer = gpuBufferOf(geometry.vertexBuffer);
    const offsets = format.interleaved ? [0] : format.elements.map(({ offset }) => offset);
    const indices = geometry.indexBuffer[renderStyle];
    const { base, count, baseVertex = 0 } = geometry.primitive[renderStyle];
    levels.push({
      vertices: draw.vertices.map((own, slot) =>
        slot < offsets.length ? { buffer, offset: offsets[slot], size: undefined } : own,
      ),
      index: indices ? { buffer: gpuBufferOf(indices), offset: 0, size: undefined, format: indices.impl.format } : null,
      first: base,
      count,
      baseVertex: indices ? baseVertex : 0,
      vertexCount: numVertices,
    });
  }
  return levels;
}
