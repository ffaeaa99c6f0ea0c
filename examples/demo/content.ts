// What the demo shows: generated shapes, or the parts of a model.
import * as THREE from 'three/webgpu';
import { collectParts } from 'webgpu-broadphase/three';
import { sphereAround } from '../models/model.js';
import { MODEL_ENDING, parseModel } from '../models/read.js';

export interface Content {
  /** Packed positions to fit, and the triangles to draw, for each mesh. */
  meshes: Float32Array[];
  triangles: Float32Array[];
  meshOfObject: Uint32Array;
  /** Null if the GPU moves the objects. */
  matrices: Float32Array | null;
  centre: number[];
  radius: number;
}

function trianglesOf(geometry: THREE.BufferGeometry): Float32Array {
  return (geometry.index ? geometry.toNonIndexed() : geometry).getAttribute('position').array as Float32Array;
}

export function generatedContent(count: number): Content {
  // They lie askew in their own space, and most are lopsided, so the kinds and methods differ visibly.
  const triangles = [
    new THREE.BoxGeometry(1.7, 0.35, 0.5),
    new THREE.ConeGeometry(0.5, 1.1, 5),
    new THREE.TetrahedronGeometry(0.75),
    new THREE.TorusGeometry(0.6, 0.14, 3, 6, 4.4),
  ].map((geometry) => trianglesOf(geometry.rotateZ(0.5).rotateY(0.4)));
  const meshOfObject = Uint32Array.from({ length: count }, (_, id) => id % triangles.length);
  return {
    meshes: triangles,
    triangles,
    meshOfObject,
    matrices: null,
    centre: [0, 0, 0],
    radius: 2.5 * Math.cbrt(count),
  };
}

/** The first model among the files. A .gltf may bring its .bin along. */
export async function modelContent(files: File[]): Promise<Content> {
  const file = files.find(({ name }) => MODEL_ENDING.test(name)) ?? files[0];
  try {
    const model = await parseModel(file.name, await file.arrayBuffer(), (uri) => {
      const wanted = uri.replace(/.*[/\\]/, '');
      const beside =
        files.find(({ name }) => name === wanted) ?? files.find(({ name }) => name === decodeURIComponent(wanted));
      if (!beside) throw new Error(`its buffer ${uri} is missing; drop both files together`);
      return beside.arrayBuffer();
    });
    const { root, partOf } = model;
    const { meshes, boundsIndex, matrices } = collectParts(root, { partOf });
    const { center, radius } = sphereAround(model);
    // Without their indices, the same parts list three vertices for each triangle.
    const unindexed = new Map<THREE.BufferGeometry, THREE.BufferGeometry>();
    root.traverse((object) => {
      if (!('geometry' in object)) return;
      const mesh = object as THREE.Mesh;
      const flat = unindexed.get(mesh.geometry) ?? (mesh.geometry.index ? mesh.geometry.toNonIndexed() : mesh.geometry);
      unindexed.set(mesh.geometry, flat);
      mesh.geometry = flat;
      if (!mesh.isMesh) flat.setDrawRange(0, 0);
    });
    const triangles = collectParts(root, { partOf }).meshes;
    return { meshes, triangles, meshOfObject: boundsIndex, matrices, centre: center.toArray(), radius: radius || 1 };
  } catch (error) {
    throw new Error(`${file.name}: ${(error as Error).message}.`);
  }
}
