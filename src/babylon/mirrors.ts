// Exact copies of vertex buffers on the CPU. The arrays that the engine keeps will not do: an app may change or reuse one
// without uploading it, or upload from another. So a copy starts from a buffer's first upload, or else from the GPU, and
// follows each later upload.
import { canReadBack, createReadBack } from './read-back.js';

export interface Mirror {
  floats: Float32Array;
  /** Counts the uploads. */
  version: number;
}

export type Mirrors = Awaited<ReturnType<typeof createMirrors>>;

export async function createMirrors(device: GPUDevice) {
  const readBack = await createReadBack(device);
  const mirrors = new WeakMap<GPUBuffer, Mirror>();
  /** New buffers, whose use is not known yet. */
  const unclaimed = new Set<GPUBuffer>();
  const wanted = new Set<GPUBuffer>();
  /** The uploads that have overtaken each read. */
  const reading = new Map<GPUBuffer, { offset: number; bytes: Uint8Array }[]>();

  function noteNew(buffer: GPUBuffer): void {
    mirrors.set(buffer, { floats: new Float32Array(buffer.size / 4), version: 0 });
    unclaimed.add(buffer);
  }

  function noteUpload(buffer: GPUBuffer, offset: number, source: ArrayBufferLike, start: number, length: number): void {
    const mirror = mirrors.get(buffer);
    const overtaking = reading.get(buffer);
    // WebGPU ignores an upload that does not fit.
    if ((!mirror && !overtaking) || offset + length > buffer.size) return;
    const bytes = new Uint8Array(source, start, length);
    if (mirror) write(mirror, offset, bytes);
    else overtaking?.push({ offset, bytes: bytes.slice() });
  }

  /** If there is no copy yet, the next `readWanted` gets one. */
  function claim(buffer: GPUBuffer): Mirror | undefined {
    const mirror = mirrors.get(buffer);
    if (mirror) unclaimed.delete(buffer);
    else if (!reading.has(buffer) && canReadBack(device, buffer)) wanted.add(buffer);
    return mirror;
  }

  /** Drops the copies of new buffers, but for those in use. */
  function keepOnly(inUse: () => Iterable<GPUBuffer>): void {
    if (unclaimed.size === 0) return;
    for (const buffer of inUse()) claim(buffer);
    for (const buffer of unclaimed) mirrors.delete(buffer);
    unclaimed.clear();
  }

  async function readWanted(): Promise<void> {
    if (wanted.size === 0) return;
    const buffers = [...wanted];
    wanted.clear();
    for (const buffer of buffers) reading.set(buffer, []);
    // A lost device is the engine's to report. Without copies, its meshes are drawn whole.
    const contents = await readBack(buffers).catch(() => []);
    contents.forEach((bytes, k) => {
      const mirror = { floats: new Float32Array(bytes), version: 0 };
      for (const upload of reading.get(buffers[k]) ?? []) write(mirror, upload.offset, upload.bytes);
      mirrors.set(buffers[k], mirror);
    });
    for (const buffer of buffers) reading.delete(buffer);
  }

  return { noteNew, noteUpload, claim, keepOnly, readWanted };
}

function write(mirror: Mirror, offset: number, bytes: Uint8Array): void {
  new Uint8Array(mirror.floats.buffer).set(bytes, offset);
  mirror.version++;
}
