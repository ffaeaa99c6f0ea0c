// Finds the object under the pointer: a tree over this frame's volumes, and one ray.
import {
  createRayCaster,
  createTree,
  FREE_SLOT,
  type RayCaster,
  type Span,
  type Tree,
  type VolumeSpan,
} from 'webgpu-broadphase';
import { mat4, vec3 } from 'wgpu-matrix';
import { kernel, upload } from './device.js';
import markPickedSource from './mark-picked.wgsl?raw';

/** From the near plane to the far one, through a place on the screen in clip space. */
export function rayThrough(camera: Float32Array, [x, y]: number[]): Float32Array<ArrayBuffer> {
  const [near, far] = [0, 1].map((depth) => vec3.transformMat4([x, y, depth], mat4.inverse(camera)));
  return Float32Array.of(...near, 0, ...vec3.subtract(far, near), 1);
}

/** It marks the object in `overlapping`. Its passes are made when it first gets a ray, so that the page starts sooner. */
export function createPicker(device: GPUDevice, volumes: VolumeSpan, count: number, overlapping: Span) {
  const rays = upload(device, new Float32Array(8));
  let making: Promise<void> | undefined;
  let passes: { tree: Tree; caster: RayCaster; mark: Awaited<ReturnType<typeof kernel>> } | undefined;
  let isPicking = false;

  async function makePasses(): Promise<void> {
    const tree = await createTree(device, { kind: volumes.kind, maxObjects: count });
    const caster = await createRayCaster(device, { kind: volumes.kind, maxRays: 1 });
    passes = { tree, caster, mark: await kernel(device, markPickedSource, [caster.ids, overlapping]) };
  }

  function encode(encoder: GPUCommandEncoder, ray: Float32Array<ArrayBuffer> | undefined): void {
    isPicking = Boolean(ray && passes);
    if (ray) making ??= makePasses();
    if (!(ray && passes)) return;
    const { tree, caster, mark } = passes;
    device.queue.writeBuffer(rays.buffer, 0, ray);
    tree.encode(encoder, { volumes, count });
    caster.encode(encoder, { tree, rays, count: 1 });
    mark(encoder, (pass) => pass.dispatchWorkgroups(1));
  }

  async function read(): Promise<number | string> {
    const id = isPicking && passes ? (await passes.caster.read()).ids[0] : FREE_SLOT;
    return id === FREE_SLOT ? 'nothing' : id;
  }

  async function destroy(): Promise<void> {
    await making;
    for (const owned of [passes?.tree, passes?.caster, rays.buffer]) owned?.destroy();
  }

  return { encode, read, destroy };
}
