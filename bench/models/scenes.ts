import { OBJLoader } from 'three/addons/loaders/OBJLoader.js';
import { STLLoader } from 'three/addons/loaders/STLLoader.js';
import { mergeVertices } from 'three/addons/utils/BufferGeometryUtils.js';
import { BufferGeometry, type Mesh } from 'three/webgpu';
import type { Model, TriangleMesh } from 'webgpu-broadphase';
import { mat4, vec3 } from 'wgpu-matrix';
import { ringMesh } from '../../verify/scenes/clashes.js';
import { ballMesh, pipeMesh, strewnModel } from '../../verify/scenes/models.js';
import { createRandom } from '../../verify/scenes/random.js';

/** A model, and the box in which it is asked about. */
export interface Scene {
  model: Model;
  lo: ArrayLike<number>;
  hi: ArrayLike<number>;
}

export async function fetchMesh(folder: string, file: string): Promise<TriangleMesh> {
  const response = await fetch(new URL(file, new URL(folder, location.href)));
  const loaded = file.endsWith('.obj')
    ? (new OBJLoader().parse(await response.text()).children[0] as Mesh).geometry
    : new STLLoader().parse(await response.arrayBuffer());
  const { attributes, index } = mergeVertices(
    new BufferGeometry().setAttribute('position', loaded.attributes.position),
    1e-9,
  );
  return { positions: Float32Array.from(attributes.position.array), indices: Uint32Array.from(index?.array ?? []) };
}

export function loneMesh(mesh: TriangleMesh): Scene {
  const along = (axis: number) => mesh.positions.filter((_, at) => at % 3 === axis);
  const [lo, hi] = [Math.min, Math.max].map((most) =>
    [0, 1, 2].map((axis) => along(axis).reduce((a, b) => most(a, b))),
  );
  return { model: { kind: 'mesh', meshes: [mesh], matrices: mat4.identity() }, lo, hi };
}

/** Copies of five meshes, turned at random, with about 64 cubic units to each. */
export function placedParts(count: number): Scene {
  const side = 4 * Math.cbrt(count);
  const meshes = [ballMesh(10000), ballMesh(2000, 0.3), ringMesh(5000), ringMesh(500), pipeMesh(0.2, 3)];
  const [lo, hi] = [-side / 2, side / 2].map((end) => [end, end, end]);
  return { model: strewnModel(createRandom(1), meshes, count, side, ['rigid']), lo, hi };
}

/** Anywhere in the box, grown by a quarter on each side. */
export function pointsAbout({ lo, hi }: Scene, count: number, seed = 2, growth = 0.25): Float32Array {
  const random = createRandom(seed);
  return Float32Array.from(
    { length: 3 * count },
    (_, at) => lo[at % 3] + (hi[at % 3] - lo[at % 3]) * random.between(-growth, 1 + growth),
  );
}

/** Endless unit rays from around the box through a point in it. */
export function raysAbout(scene: Scene, count: number): Float32Array {
  const [origins, aims] = [pointsAbout(scene, count, 3, 0.5), pointsAbout(scene, count, 4, 0)];
  const rays = new Float32Array(8 * count);
  for (let ray = 0; ray < count; ray++) {
    const [origin, aim] = [origins, aims].map((points) => points.subarray(3 * ray, 3 * ray + 3));
    rays.set([...origin, 0, ...vec3.normalize(vec3.subtract(aim, origin)), Infinity], 8 * ray);
  }
  return rays;
}
