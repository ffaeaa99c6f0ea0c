// Levels of detail: other geometries, drawn with the pipeline and the per-instance data of the mesh's own.
import type { BufferGeometry, Mesh, Object3D } from 'three/webgpu';
import { describe } from '../../arguments/values.js';
import type { RecordedDraw } from '../../engines/recording/pass.js';
import { levelMisfit } from '../../engines/settings.js';
import type { LevelGeometry } from '../../engines/types.js';
import { indexFormatOf, isPerInstance, layoutOf, rangeOf, storedOf } from '../attributes.js';
import { hasInstances, isMorphed } from '../objects.js';
import type { Level } from '../settings.js';
import { AttributeType, bufferOf, insidesOf, type RenderObject } from './backend.js';
import { boundsOfArray } from './stale-sphere.js';

/** Why a geometry cannot stand in for a mesh's own, with the remedy. */
export function misfitOf(mesh: Mesh, geometry: BufferGeometry): string | null {
  if (!geometry.isBufferGeometry) return `it is ${describe(geometry)}. Pass a BufferGeometry`;
  // A count of 0 may yet be raised.
  if (!hasInstances(mesh as Object3D) && !mesh.isMesh && mesh.count !== 0)
    return 'the object is no mesh, and has no instances. Use an LOD for it';
  if ('isBatchedMesh' in mesh || 'isSkinnedMesh' in mesh || isMorphed(mesh))
    return 'the mesh is batched, skinned or morphed. Do without levels';
  for (const [name, attribute] of Object.entries(mesh.geometry.attributes)) {
    const [wanted, found] = [layoutOf(attribute), layoutOf(geometry.attributes[name])];
    if (!isPerInstance(storedOf(attribute)) && wanted !== found)
      return `its ${name} is ${found}, and the mesh's is ${wanted}. Store it alike in both`;
  }
  const [wanted, found] = [mesh.geometry.groups.length, geometry.groups.length];
  if (!Array.isArray(mesh.material) || wanted === found) return null;
  return `it has ${found} groups, and the mesh has ${wanted}. Give both the same groups`;
}

/** For each of a draw's vertex buffers, the name of an attribute in it; null for instance data. A string says why not. */
export function namesOfBuffers(draw: RenderObject, levels: readonly Level[]): (string | null)[] | string {
  const misfit = levels.map(({ geometry }) => misfitOf(draw.object as Mesh, geometry)).find(Boolean);
  if (misfit) return levelMisfit(misfit);
  const attributes = Object.entries(draw.geometry.attributes);
  const names = draw
    .getVertexBuffers()
    .map((buffer) =>
      isPerInstance(buffer) ? null : attributes.find(([, attribute]) => storedOf(attribute) === buffer)?.[0],
    );
  if (names.includes(undefined) || Reflect.get(draw.material, 'wireframe'))
    return 'it has levels of detail, and a wireframe or per-vertex data that is not in its geometry. Do without one of them.';
  return names as (string | null)[];
}

/** Uploads a level's geometry if need be, and gives the part of it that stands for a draw. */
export function levelFor(
  draw: RenderObject,
  recorded: RecordedDraw,
  geometry: BufferGeometry,
  names: (string | null)[],
): LevelGeometry {
  const { renderer } = draw;
  const { _geometries: geometries, drawingPipeline } = insidesOf(renderer);
  const { index, attributes } = geometry;
  // Before r187, these take the draw that has the geometry.
  const holder = drawingPipeline ? geometry : { geometry, getAttributes: () => [] };
  if (!geometries.has(holder)) geometries.initGeometry(holder);
  if (index) geometries.updateAttribute(index, AttributeType.INDEX);
  const vertices = names.map((name, slot) => {
    if (name === null) return recorded.vertices[slot];
    geometries.updateAttribute(attributes[name], AttributeType.VERTEX);
    return { buffer: bufferOf(renderer, storedOf(attributes[name])), offset: 0, size: undefined };
  });
  return {
    vertices,
    index: index && { buffer: bufferOf(renderer, index), offset: 0, size: undefined, format: indexFormatOf(index) },
    ...rangeOf(geometry, draw.group && geometry.groups[draw.geometry.groups.indexOf(draw.group)]),
    baseVertex: 0,
    vertexCount: Number.POSITIVE_INFINITY,
    likelyBounds: () => boundsOfArray(geometry),
  };
}
