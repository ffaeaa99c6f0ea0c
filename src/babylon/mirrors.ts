// The copies of Babylon's vertex buffers, which it uploads through WebGPU's own queue.
import { createMirrorStore } from '../engines/mirrors.js';
import { canReadBack, createReadBack } from './read-back.js';

export type Mirrors = Awaited<ReturnType<typeof createMirrors>>;

export async function createMirrors(device: GPUDevice) {
  const store = createMirrorStore<GPUBuffer>({
    isReadable: (buffer) => canReadBack(device, buffer),
    readBack: await createReadBack(device),
  });

  return {
    claim: store.claim,
    dropUnclaimed: store.dropUnclaimed,
    noteNew: (buffer: GPUBuffer) => store.noteNew(buffer, buffer.size),

    noteUpload(buffer: GPUBuffer, offset: number, source: ArrayBufferLike, start: number, length: number): void {
      // WebGPU ignores an upload that does not fit.
      if (store.follows(buffer) && offset + length <= buffer.size)
        store.noteUpload(buffer, { offset, bytes: new Uint8Array(source, start, length) });
    },

    // A lost device is the engine's to report. Without copies, its meshes are drawn whole.
    readWanted: () => store.readWanted().catch(() => {}),
  };
}
