// Steps into the uploads to the engine's vertex buffers.
import type { AppBase, VertexBuffer } from 'playcanvas';
import { wrap } from '../../engines/wrap.js';
import { type BufferImpl, deviceOf } from './engine.js';

/** Null until the first upload. It cannot be copied from. */
export const gpuBufferOf = (buffer: VertexBuffer): GPUBuffer | null => (buffer.impl as BufferImpl).buffer;

export function vertexBuffersOf(app: AppBase): VertexBuffer[] {
  return [...deviceOf(app).buffers].filter((buffer): buffer is VertexBuffer => 'numVertices' in buffer);
}

export interface Upload {
  offset: number;
  /** A view of the app's own array. */
  bytes: Uint8Array;
  /** Whether it made the GPU's buffer, and so filled all of it. */
  isFirst: boolean;
}

function bytesOf(contents: ArrayBufferLike | ArrayBufferView): Uint8Array {
  if (!ArrayBuffer.isView(contents)) return new Uint8Array(contents);
  return new Uint8Array(contents.buffer, contents.byteOffset, contents.byteLength);
}

/** Reports each upload to a vertex buffer, until the result is called. */
export function watchUploads(app: AppBase, onUpload: (buffer: VertexBuffer, upload: Upload) => void) {
  const device = deviceOf(app);
  const removers = new WeakMap<BufferImpl, () => void>();
  // A buffer that has been destroyed is no longer listed, and so keeps its wrapper.
  let isWatching = true;

  function watch(impl: BufferImpl): BufferImpl {
    const remove = wrap(impl, 'unlock', (inner) => (buffer, start, length) => {
      const isFirst = impl.buffer === null;
      inner.call(impl, buffer, start, length);
      if (!isWatching) return;
      const all = bytesOf(buffer.lock());
      if (isFirst || start === undefined || length === undefined) onUpload(buffer, { offset: 0, bytes: all, isFirst });
      else onUpload(buffer, { offset: start, bytes: all.subarray(start, start + length), isFirst });
    });
    removers.set(impl, remove);
    return impl;
  }

  for (const buffer of vertexBuffersOf(app)) watch(buffer.impl);
  const remove = wrap(device, 'createVertexBufferImpl', (inner) => (...args) => {
    return watch(inner.apply(device, args));
  });
  return (): void => {
    isWatching = false;
    remove();
    for (const buffer of vertexBuffersOf(app)) removers.get(buffer.impl)?.();
  };
}
