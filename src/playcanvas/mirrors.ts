// Exact copies of vertex buffers on the CPU. The array behind a buffer will not do: an app may change it without an upload,
// or refill it for another buffer. So a copy starts from a buffer's first upload, or else from the GPU, and follows each
// later upload.
import type { AppBase, VertexBuffer } from 'playcanvas';
import { STORAGE } from '../gpu/device.js';
import { gpuDeviceOf, instancedMeshesOf } from './internals/engine.js';
import { gpuBufferOf, type Upload, vertexBuffersOf } from './internals/uploads.js';
import { mayHoldMatrices } from './internals/vertex-formats.js';
import { canReadBack, createReadBack } from './read-back.js';

export interface Mirror {
  floats: Float32Array;
  /** Counts the uploads. */
  version: number;
}

export type Mirrors = ReturnType<typeof createMirrors>;

/** Whether a buffer has had an upload, and can change in no other way. */
export function canMirror(buffer: VertexBuffer): boolean {
  const gpuBuffer = gpuBufferOf(buffer);
  return gpuBuffer !== null && !(gpuBuffer.usage & STORAGE);
}

export function createMirrors(app: AppBase) {
  const device = gpuDeviceOf(app);
  const readBack = createReadBack(device);
  const mirrors = new WeakMap<VertexBuffer, Mirror>();
  /** Buffers that are new since the last frame, whose use is not known yet. */
  const unclaimed = new Set<VertexBuffer>();
  const wanted = new Set<VertexBuffer>();
  /** The uploads that have overtaken each read. */
  const reading = new Map<VertexBuffer, Upload[]>();

  const isReadable = (buffer: VertexBuffer) =>
    canMirror(buffer) && canReadBack(device, gpuBufferOf(buffer) as GPUBuffer);

  function noteUpload(buffer: VertexBuffer, upload: Upload): void {
    if (upload.isFirst && canMirror(buffer) && !mirrors.has(buffer)) {
      mirrors.set(buffer, { floats: new Float32Array(Math.ceil(buffer.numBytes / 4)), version: 0 });
      if (!mayHoldMatrices(buffer)) unclaimed.add(buffer);
    }
    const mirror = mirrors.get(buffer);
    if (mirror) write(mirror, upload);
    else reading.get(buffer)?.push({ ...upload, bytes: upload.bytes.slice() });
  }

  /** If there is no copy yet, the next `readWanted` gets one. */
  function claim(buffer: VertexBuffer): Mirror | undefined {
    const mirror = mirrors.get(buffer);
    if (mirror) unclaimed.delete(buffer);
    else if (!reading.has(buffer)) wanted.add(buffer);
    return mirror;
  }

  function claimInstancedMeshes(): void {
    for (const { mesh } of instancedMeshesOf(app)) if (mesh?.vertexBuffer) claim(mesh.vertexBuffer);
  }

  /** Claims what culling may need of the buffers that were filled before it began. */
  function claimExisting(): void {
    for (const buffer of vertexBuffersOf(app)) if (mayHoldMatrices(buffer)) claim(buffer);
    claimInstancedMeshes();
  }

  /** Drops the copies of new buffers that no instanced mesh uses. */
  function dropUnclaimed(): void {
    if (unclaimed.size === 0) return;
    claimInstancedMeshes();
    for (const buffer of unclaimed) mirrors.delete(buffer);
    unclaimed.clear();
  }

  async function readWanted(): Promise<void> {
    const buffers = [...wanted].filter(isReadable);
    wanted.clear();
    if (buffers.length === 0) return;
    for (const buffer of buffers) reading.set(buffer, []);
    try {
      const contents = await readBack(buffers.map((buffer) => gpuBufferOf(buffer) as GPUBuffer));
      for (const [k, buffer] of buffers.entries()) {
        // A buffer that was destroyed and filled again meanwhile has a newer copy.
        if (mirrors.has(buffer)) continue;
        const mirror = { floats: new Float32Array(contents[k]), version: 0 };
        for (const upload of reading.get(buffer) ?? []) write(mirror, upload);
        mirrors.set(buffer, mirror);
      }
    } finally {
      for (const buffer of buffers) reading.delete(buffer);
    }
  }

  return { isReadable, noteUpload, claim, claimExisting, dropUnclaimed, readWanted };
}

function write(mirror: Mirror, { offset, bytes }: Upload): void {
  new Uint8Array(mirror.floats.buffer).set(bytes, offset);
  mirror.version++;
}
