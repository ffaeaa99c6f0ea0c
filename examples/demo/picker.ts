// Finds the object under the pointer: a tree over this frame's volumes, and one ray.
import { createRayCaster, createTree, FREE_SLOT, type VolumeSpan } from 'webgpu-broadphase';
import { mat4, vec3 } from 'wgpu-matrix';
import { upload } from './device.js';

/** From the near plane to the far one, through a place on the screen in clip space. */
export function rayThrough(camera: Float32Array, [x, y]: number[]): Float32Array<ArrayBuffer> {
  const [near, far] = [0, 1].map((depth) => vec3.transformMat4([x, y, depth], mat4.inverse(camera)));
  return Float32Array.of(...near, 0, ...vec3.subtract(far, near), 1);
}

export async function createPicker(device: GPUDevice, volumes: VolumeSpan, count: number) {
  const { kind } = volumes;
  const tree = await createTree(device, { kind, maxObjects: count });
  const caster = await createRayCaster(device, { kind, maxRays: 1 });
  const rays = upload(device, new Float32Array(8));
  let isPicking = false;

  return {
    /** The id stays on the GPU, where a shader marks the object. */
    picked: caster.ids,
    /** Without a ray, nothing is built and nothing picked. */
    encode(encoder: GPUCommandEncoder, ray: Float32Array<ArrayBuffer> | undefined): void {
      isPicking = ray !== undefined;
      if (!ray) return;
      device.queue.writeBuffer(rays.buffer, 0, ray);
      tree.encode(encoder, { volumes, count });
      caster.encode(encoder, { tree, rays, count: 1 });
    },
    async read(): Promise<number | string> {
      const id = isPicking ? (await caster.read()).ids[0] : FREE_SLOT;
      return id === FREE_SLOT ? 'nothing' : id;
    },
    destroy() {
      for (const owned of [tree, caster, rays.buffer]) owned.destroy();
    },
  };
}
