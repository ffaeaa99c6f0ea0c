// Two CPU libraries' ray casts. Each returns the function to time, which takes unit rays that start at 0 and never end.
import RAPIER from '@dimforge/rapier3d-simd-compat';
import { BufferAttribute, BufferGeometry, DoubleSide, Ray } from 'three';
import { MeshBVH } from 'three-mesh-bvh';
import { type Found, FREE_SLOT } from 'webgpu-broadphase';
import type { Bench } from '../benchmark.js';

function castEach(rays: Float32Array, cast: (at: number) => [id: number, distance: number] | null): Found {
  const ids = new Uint32Array(rays.length / 8).fill(FREE_SLOT);
  const distances = new Float32Array(ids.length).fill(Infinity);
  for (let ray = 0; ray < ids.length; ray++) {
    const hit = cast(8 * ray);
    if (hit) [ids[ray], distances[ray]] = hit;
  }
  return { ids, distances };
}

/** The world is built beforehand. */
export async function rapierRays({ keep }: Bench, boxes: Float32Array, rays: Float32Array): Promise<() => Found> {
  await RAPIER.init();
  const world = new RAPIER.World({ x: 0, y: 0, z: 0 });
  keep({ destroy: () => world.free() });
  for (let at = 0; at < boxes.length; at += 6) {
    const [[x, y, z], [width, height, depth]] = [1, -1].map((side) =>
      [0, 1, 2].map((k) => (boxes[at + 3 + k] + side * boxes[at + k]) / 2),
    );
    const collider = world.createCollider(RAPIER.ColliderDesc.cuboid(width, height, depth).setTranslation(x, y, z));
    Object.assign(collider, { id: at / 6 });
  }
  world.step();
  const ray = new RAPIER.Ray({ x: 0, y: 0, z: 0 }, { x: 0, y: 0, z: 0 });
  const { origin, dir } = ray;
  return () =>
    castEach(rays, (at) => {
      [origin.x, origin.y, origin.z] = [rays[at], rays[at + 1], rays[at + 2]];
      [dir.x, dir.y, dir.z] = [rays[at + 4], rays[at + 5], rays[at + 6]];
      const hit = world.castRay(ray, 1e30, true);
      return hit && [Reflect.get(hit.collider, 'id'), hit.timeOfImpact];
    });
}

/** Each run builds a new tree, with the default options. */
export function meshBvhRays(triangles: Float32Array, rays: Float32Array): () => Found {
  const ray = new Ray();
  return () => {
    const tree = new MeshBVH(new BufferGeometry().setAttribute('position', new BufferAttribute(triangles, 3)));
    return castEach(rays, (at) => {
      ray.origin.fromArray(rays, at);
      ray.direction.fromArray(rays, at + 4);
      const hit = tree.raycastFirst(ray, DoubleSide);
      return hit?.face ? [hit.face.a / 3, hit.distance] : null;
    });
  };
}
