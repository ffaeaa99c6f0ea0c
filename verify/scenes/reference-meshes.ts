// Real meshes with reference values from other libraries, read from a folder that has a reference.json.
import { STLLoader } from 'three/addons/loaders/STLLoader.js';

export interface ReferenceMesh {
  file: string;
  positions: Float32Array;
  vertices: number;
  aabb: number[];
  mean: number[];
  covariance: number[];
  pcaVolume: number;
  trimeshVolume: number;
  cgalVolume: number;
  bestVolume: number;
  minSphereRadius: number;
}

export async function loadReferenceMeshes(read: (file: string) => Promise<ArrayBuffer>): Promise<ReferenceMesh[]> {
  const text = async (file: string) => new TextDecoder().decode(await read(file));
  const { meshes } = JSON.parse(await text('reference.json')) as { meshes: ReferenceMesh[] };
  for (const mesh of meshes) {
    // The reference counts each `v` line once, whereas OBJLoader repeats a vertex for each of its faces.
    mesh.positions = mesh.file.endsWith('.obj')
      ? Float32Array.from(
          [...(await text(mesh.file)).matchAll(/^v +(\S+) +(\S+) +(\S+)/gm)].flatMap((match) => match.slice(1)),
          Number,
        )
      : (new STLLoader().parse(await read(mesh.file)).getAttribute('position').array as Float32Array);
  }
  return meshes;
}
