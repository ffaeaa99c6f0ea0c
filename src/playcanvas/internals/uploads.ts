// Steps into the uploads to the engine's vertex buffers.
import type { AppBase, VertexBuffer } from 'playcanvas';
import { wrap } from '../../engines/wrap.js';
import { type BufferImpl, deviceOf } from './engine.js';

/** Null until the first upload. It cannot be copied from. */
export const gpuBufferOf = (buffer: VertexBuffer): GPUBuffer | null => (buffer.impl as BufferImpl).buffer;

export function vertexBuffersOf(app: AppBase): VertexBuffer[] {
  return [...deviceOf(app).buffers].filter((buffer): buffer is VertexBuffer => 'numVertices' in buffer);
}

/** Reports the bytes of each upload to a vertex buffer, until the result is called. */
export function watchUploads(app: AppBase, onUpload: (buffer: VertexBuffer, start: number, end: number) => void) {
  const device = deviceOf(app);
  const removers = new WeakMap<BufferImpl, () => void>();
  let isWatching = true;

  function watch(impl: BufferImpl): BufferImpl {
    const remove = wrap(impl, 'unlock', (unlock) => (buffer, offset, length) => {
      const isPartial = impl.buffer !== null && offset !== undefined && length !== undefined;
      unlock.call(impl, buffer, offset, length);
      if (isWatching) onUpload(buffer, isPartial ? offset : 0, isPartial ? offset + length : buffer.numBytes);
    });
    removers.set(impl, remove);
    return impl;
  }

  for (const buffer of vertexBuffersOf(app)) watch(buffer.impl);
  const remove = wrap(
    device,
    'createVertexBufferImpl',
    (create) =>
      (...args) =>
        watch(create.apply(device, args)),
  );
  return (): void => {
    isWatching = false;
    remove();
    for (const buffer of vertexBuffersOf(app)) removers.get(buffer.impl)?.();
  };
}
