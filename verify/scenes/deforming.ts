// Two frames of a deforming mesh, from the ground truth of Belgrod and others, Time of Impact Dataset, 2023.
import { PLYLoader } from 'three/addons/loaders/PLYLoader.js';
import { type Elements, edgesOf } from 'webgpu-broadphase/cpu';

export interface Deforming {
  positions: Float32Array;
  nextPositions: Float32Array;
  vertices: Elements;
  edges: Elements;
  faces: Elements;
}

/** `address` lacks the ending of the files' names. */
export async function fetchDeforming(address: string): Promise<Deforming> {
  const [first, next] = await Promise.all([0, 1].map((frame) => new PLYLoader().loadAsync(`${address}-${frame}.ply`)));
  const [positions, nextPositions] = [first, next].map(({ attributes }) =>
    Float32Array.from(attributes.position.array),
  );
  const faces = Uint32Array.from(first.index?.array ?? []);
  const vertices = Uint32Array.from({ length: positions.length / 3 }, (_, vertex) => vertex);
  return {
    positions,
    nextPositions,
    vertices: { indices: vertices, corners: 1 },
    edges: edgesOf(faces),
    faces: { indices: faces, corners: 3 },
  };
}
