// The copies of PlayCanvas's vertex buffers.

import type { AppBase, VertexBuffer } from 'playcanvas';
import { createMirrorStore } from '../engines/mirrors.js';
import { STORAGE } from '../gpu/usage.js';
import { gpuDeviceOf, instancedMeshesOf } from './internals/engine.js';
import { gpuBufferOf, type Upload, vertexBuffersOf } from './internals/uploads.js';
import { mayHoldMatrices } from './internals/vertex-formats.js';
import { canReadBack, createReadBack } from './read-back.js';

export type Mirrors = ReturnType<typeof createMirrors>;

/** Whether a buffer has had an upload, and can change in no other way. */
export function canMirror(buffer: VertexBuffer): boolean {
  const gpuBuffer = gpuBufferOf(buffer);
  return gpuBuffer !== null && !(gpuBuffer.usage & STORAGE);
}

export function createMirrors(app: AppBase) {
  const device = gpuDeviceOf(app);
  const readBack = createReadBack(device);
  const isReadable = (buffer: VertexBuffer) =>
    canMirror(buffer) && canReadBack(device, gpuBufferOf(buffer) as GPUBuffer);
  const store = createMirrorStore<VertexBuffer>({
    isReadable,
    readBack: (buffers) => readBack(buffers.map((buffer) => gpuBufferOf(buffer) as GPUBuffer)),
  });
  const ofInstancedMeshes = () => instancedMeshesOf(app).flatMap(({ mesh }) => mesh?.vertexBuffer ?? []);

  function noteUpload(buffer: VertexBuffer, upload: Upload): void {
    if (upload.isFirst && canMirror(buffer)) {
      store.noteNew(buffer, buffer.numBytes);
      if (mayHoldMatrices(buffer)) store.claim(buffer);
    }
    store.noteUpload(buffer, upload);
  }

  /** Claims what culling may need of the buffers that were filled before it began. */
  function claimExisting(): void {
    for (const buffer of vertexBuffersOf(app)) if (mayHoldMatrices(buffer)) store.claim(buffer);
    for (const buffer of ofInstancedMeshes()) store.claim(buffer);
  }

  const { claim, readWanted } = store;
  return {
    isReadable,
    noteUpload,
    claim,
    claimExisting,
    readWanted,
    dropUnclaimed: () => store.dropUnclaimed(ofInstancedMeshes),
  };
}
