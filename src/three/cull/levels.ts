// Levels of detail: other geometries, drawn with the pipeline and the per-instance data of the mesh's own.
import type { BufferAttribute, BufferGeometry, Mesh, Object3D } from 'three/webgpu';
import { checkDistance, checkList } from '../../arguments/values.js';
import { type Attribute, isPerInstance, storedOf, type VertexAttribute } from '../attributes.js';
import { AttributeType, type DrawCall, insidesOf } from '../backend.js';
import { hasInstances, isMorphed } from '../objects.js';

export interface Level {
  /** With the same per-vertex attributes as the mesh's geometry, and the same groups if it has several materials. */
  geometry: BufferGeometry;
  /** The size under which an instance is drawn with it, as a share of the view's height. */
  below: number;
}

/** The vertices of one draw call. */
export interface Vertices {
  index: BufferAttribute | null;
  vertexBuffers: Attribute[];
  firstVertex: number;
  vertexCount: number;
}

function layoutOf(attribute: VertexAttribute | undefined): string {
  if (!attribute) return 'missing';
  // three.js widens small integers when it uploads them.
  const isWidened = !attribute.normalized && !('data' in attribute);
  const type = attribute.array.constructor.name.replace(/(nt)(8|16)/, isWidened ? '$132' : '$&');
  const place = 'data' in attribute ? ` at ${attribute.offset} of ${attribute.data.stride}` : '';
  return `${attribute.itemSize} ${attribute.normalized ? 'normalized ' : ''}${type}${place}`;
}

/** Why a geometry cannot stand in for a mesh's own, with the remedy. */
function misfit(mesh: Mesh, geometry: BufferGeometry): string | null {
  // A count of 0 may yet be raised.
  if (!hasInstances(mesh as Object3D) && mesh.count === 1) return 'the mesh has no instances. Use an LOD for it';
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

/** Returns a copy, from fine to coarse. */
export function checkLevels(mesh: Mesh, levels: readonly Level[]): Level[] {
  const checked = checkList('levels', levels, 'levels of detail').map((level, k) => {
    if (!level?.geometry?.isBufferGeometry || level.below === undefined)
      throw new TypeError(`levels[${k}] lacks a part; pass { geometry: BufferGeometry, below: number }.`);
    checkDistance(`levels[${k}].below`, level.below);
    const fault = misfit(mesh, level.geometry);
    if (fault) throw new TypeError(`levels[${k}].geometry cannot take the place of the mesh's own: ${fault}.`);
    return { geometry: level.geometry, below: level.below };
  });
  return checked.sort((a, b) => b.below - a.below);
}

/** For each of a call's vertex buffers, the name of an attribute in it; null for instance data. A string says why not. */
export function namesOfBuffers({ draw, vertexBuffers }: DrawCall, levels: Level[]): (string | null)[] | string {
  const fault = levels.map(({ geometry }) => misfit(draw.object as Mesh, geometry)).find(Boolean);
  if (fault) return `a level of detail no longer fits it: ${fault}, and configure it anew.`;
  const attributes = Object.entries(draw.geometry.attributes);
  const names = vertexBuffers.map((buffer) =>
    isPerInstance(buffer) ? null : attributes.find(([, attribute]) => storedOf(attribute) === buffer)?.[0],
  );
  if (names.includes(undefined) || Reflect.get(draw.material, 'wireframe'))
    return 'it has levels of detail, and a wireframe or per-vertex data that is not in its geometry. Do without one of them.';
  return names as (string | null)[];
}

/** Uploads a level's geometry if need be, and gives the part of it that stands for a call. */
export function levelVertices(call: DrawCall, geometry: BufferGeometry, names: (string | null)[]): Vertices {
  const { draw, vertexBuffers: ownBuffers } = call;
  const { _geometries: geometries } = insidesOf(draw.renderer);
  const { index, attributes, drawRange, groups } = geometry;
  if (!geometries.has(geometry)) geometries.initGeometry(geometry);
  if (index) geometries.updateAttribute(index, AttributeType.INDEX);
  const vertexBuffers = names.map((name, slot) => {
    if (name === null) return ownBuffers[slot];
    geometries.updateAttribute(attributes[name], AttributeType.VERTEX);
    return storedOf(attributes[name]);
  });
  const group = draw.group ? groups[draw.geometry.groups.indexOf(draw.group)] : drawRange;
  const firstVertex = Math.max(drawRange.start, group.start, 0);
  const end = Math.min(
    drawRange.start + drawRange.count,
    group.start + group.count,
    (index ?? attributes.position).count,
  );
  return { index, vertexBuffers, firstVertex, vertexCount: Math.max(end - firstVertex, 0) };
}
