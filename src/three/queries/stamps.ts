// Short lists of values that change whenever a mesh's triangles do, so that a still mesh need not be read.
import { type BufferGeometry, DynamicDrawUsage, type Mesh, type TypedArray } from 'three/webgpu';
import { type Attribute, storedOf, type VertexAttribute } from '../attributes.js';
import { isSkinned } from '../objects.js';

export interface Stamps {
  /** Which vertices make which triangles. */
  layout: unknown[];
  /** Where those are, before the pose. */
  vertices: unknown[];
  pose: unknown[] | undefined;
}

/** By their bits, so that a NaN equals itself. */
export function areEqual(a: TypedArray, b: TypedArray): boolean {
  if (a.length !== b.length || a.byteLength !== b.byteLength) return false;
  const View = a.BYTES_PER_ELEMENT < 4 ? Int8Array : Int32Array;
  const length = a.byteLength / View.BYTES_PER_ELEMENT;
  const first = new View(a.buffer as ArrayBuffer, a.byteOffset, length);
  const second = new View(b.buffer as ArrayBuffer, b.byteOffset, length);
  for (let at = 0; at < length; at++) if (first[at] !== second[at]) return false;
  return true;
}

/** Gives the stamps of a mesh. Each that has not changed is the very list that it was `earlier`. */
export function createStamper() {
  const copies = new WeakMap<Attribute, TypedArray>();

  /** three.js uploads a dynamic attribute in every frame, so programs change one without `needsUpdate`. */
  function versionOf(stored: Attribute): unknown {
    if (stored.usage !== DynamicDrawUsage) return stored.version;
    const copy = copies.get(stored);
    if (!copy || !areEqual(copy, stored.array)) copies.set(stored, stored.array.slice());
    return copies.get(stored);
  }

  // One list serves every stamp, and is copied only if it has changed.
  const values: unknown[] = [];
  let length = 0;

  function add(value: unknown): void {
    values[length++] = value;
  }

  function addAttribute(attribute: VertexAttribute): void {
    const stored = storedOf(attribute);
    add(attribute);
    add(stored.array);
    add(versionOf(stored));
  }

  function take(earlier: unknown[] | undefined): unknown[] {
    let isSame = earlier?.length === length;
    for (let at = 0; isSame && at < length; at++) isSame = Object.is(earlier?.[at], values[at]);
    const stamp = earlier && isSame ? earlier : values.slice(0, length);
    while (length > 0) values[--length] = 0;
    return stamp;
  }

  function layoutOf(geometry: BufferGeometry, earlier?: unknown[]): unknown[] {
    add(geometry);
    add(geometry.attributes.position.count);
    add(geometry.drawRange.start);
    add(geometry.drawRange.count);
    if (geometry.index) addAttribute(geometry.index);
    for (const { start, count, materialIndex } of geometry.groups) {
      add(start);
      add(count);
      add(materialIndex);
    }
    return take(earlier);
  }

  function verticesOf(mesh: Mesh, isPosed: boolean, earlier?: unknown[]): unknown[] {
    const { attributes, morphAttributes } = mesh.geometry;
    addAttribute(attributes.position);
    if (isPosed) morphAttributes.position?.forEach(addAttribute);
    if (isPosed && isSkinned(mesh)) [attributes.skinIndex, attributes.skinWeight].forEach(addAttribute);
    return take(earlier);
  }

  function poseOf(mesh: Mesh, earlier?: unknown[]): unknown[] {
    add(mesh.geometry.morphTargetsRelative);
    mesh.morphTargetInfluences?.forEach(add);
    if (isSkinned(mesh)) {
      const { bones, boneInverses } = mesh.skeleton;
      for (const matrix of [mesh.bindMatrix, mesh.bindMatrixInverse, ...boneInverses]) matrix.elements.forEach(add);
      for (const bone of bones) bone?.matrixWorld.elements.forEach(add);
    }
    return take(earlier);
  }

  return (mesh: Mesh, isPosed: boolean, earlier?: Stamps): Stamps => ({
    layout: layoutOf(mesh.geometry, earlier?.layout),
    vertices: verticesOf(mesh, isPosed, earlier?.vertices),
    pose: isPosed ? poseOf(mesh, earlier?.pose) : undefined,
  });
}
