// Knows what the GPU holds in the engine's vertex buffers. The array behind an instance buffer cannot tell: it may have been
// changed without an upload, or refilled for another buffer. So each upload is mirrored, and earlier ones are read back.
import type { AppBase, VertexBuffer } from 'playcanvas';
import type { Box } from '../engines/box.js';
import { watchingErrors } from '../gpu/failures.js';
import { STORAGE } from '../gpu/usage.js';
import {
  gpuBufferOf,
  gpuDeviceOf,
  mayHoldMatrices,
  positionLayoutOf,
  vertexBuffersOf,
  watchUploads,
} from './insides.js';
import { positionBox } from './position-box.js';
import { readVertexBuffers } from './read-vertex-buffers.js';

export interface Mirror {
  floats: Float32Array;
  version: number;
}

export interface Uploads {
  /** Undefined if compute shaders can write the buffer, or nothing has been uploaded to it. */
  mirrorOf(instances: VertexBuffer): Mirror | undefined;
  /** Likewise, and if it has no positions. */
  boxOf(vertices: VertexBuffer): Box | undefined;
  stop(): void;
}

function isKnown(buffer: VertexBuffer): boolean {
  const gpuBuffer = gpuBufferOf(buffer);
  return gpuBuffer !== null && !(gpuBuffer.usage & STORAGE);
}

const needsMirror = (buffer: VertexBuffer) => buffer.numBytes >= 64 && mayHoldMatrices(buffer) && isKnown(buffer);

function bytesOf(contents: ArrayBufferLike | ArrayBufferView): Uint8Array {
  if (!ArrayBuffer.isView(contents)) return new Uint8Array(contents);
  return new Uint8Array(contents.buffer, contents.byteOffset, contents.byteLength);
}

/** `onUpload` is called once the mirror or the box is up to date. */
export async function trackUploads(app: AppBase, onUpload: (buffer: VertexBuffer) => void): Promise<Uploads> {
  const mirrors = new WeakMap<VertexBuffer, Mirror>();
  const boxes = new WeakMap<VertexBuffer, Box>();
  /** While the read-back is under way: the uploads that it will not have seen. */
  let missed: { buffer: VertexBuffer; start: number; end: number }[] | null = [];

  function updateMirror(buffer: VertexBuffer, start: number, end: number): void {
    const mirror = mirrors.get(buffer) ?? { floats: new Float32Array(buffer.numBytes / 4), version: 0 };
    bytesOf(mirror.floats).set(bytesOf(buffer.lock()).subarray(start, end), start);
    mirror.version++;
    mirrors.set(buffer, mirror);
  }

  function updateBox(buffer: VertexBuffer): Box | undefined {
    const layout = positionLayoutOf(buffer);
    if (layout && isKnown(buffer)) boxes.set(buffer, positionBox(bytesOf(buffer.lock()), layout));
    return boxes.get(buffer);
  }

  async function readEarlierUploads(): Promise<void> {
    const device = gpuDeviceOf(app);
    const earlier = vertexBuffersOf(app).filter(needsMirror);
    for (const buffer of earlier) updateMirror(buffer, 0, buffer.numBytes);
    // Larger ones are not culled in any case.
    const readable = earlier.filter(({ numBytes }) => numBytes <= device.limits.maxStorageBufferBindingSize);
    const gpuBuffers = readable.map((buffer) => gpuBufferOf(buffer) as GPUBuffer);
    const contents = await watchingErrors(device, 'cullScene', () => readVertexBuffers(device, gpuBuffers));
    for (const [k, buffer] of readable.entries()) {
      const mirror = mirrors.get(buffer) as Mirror;
      for (const { buffer: target, start, end } of missed ?? [])
        if (target === buffer) bytesOf(contents[k]).set(bytesOf(mirror.floats).subarray(start, end), start);
      mirror.floats = new Float32Array(contents[k]);
    }
    missed = null;
  }

  const stop = watchUploads(app, (buffer, start, end) => {
    if (needsMirror(buffer)) updateMirror(buffer, start, end);
    if (boxes.has(buffer)) updateBox(buffer);
    missed?.push({ buffer, start, end });
    onUpload(buffer);
  });
  try {
    await readEarlierUploads();
  } catch (error) {
    stop();
    throw error;
  }
  return {
    mirrorOf: (instances) => mirrors.get(instances),
    boxOf: (vertices) => boxes.get(vertices) ?? updateBox(vertices),
    stop,
  };
}
