import { BINDING_ALIGNMENT, STORAGE, UNIFORM } from './device.js';
import { type Kernel, PARAMS_BYTES } from './kernel.js';
import type { Memory } from './memory.js';
import type { Arguments } from './recorder.js';
import type { Binding } from './span.js';

/** A frame usually repeats the last one's dispatches, so each keeps its bind group until its buffers change. */
export function bindGroupCache(device: GPUDevice, memory: Memory, ring: GPUBuffer) {
  const cache: { kernel: Kernel; resources: GPUBufferBinding[]; bindGroup: GPUBindGroup }[] = [];
  // Stand-ins for null buffers, large enough for any one struct.
  const unread = memory.unbound('unread', 2048, STORAGE | UNIFORM);
  const unwritten = memory.unbound('unwritten', 4096, STORAGE);

  return (index: number, kernel: Kernel, args: Arguments): GPUBindGroup => {
    const resources = kernel.bindings.map(({ name, type }, k): GPUBufferBinding => {
      const given = args[name] as GPUBuffer | Binding | null | undefined;
      if (given === undefined) throw new Error(`${kernel.label} was not given ${name}.`);
      if (given) return 'buffer' in given ? given : { buffer: given };
      return type === 'storage'
        ? { buffer: unwritten, offset: k * BINDING_ALIGNMENT, size: BINDING_ALIGNMENT }
        : { buffer: unread };
    });
    const last = cache[index];
    const same = (a: GPUBufferBinding, b: GPUBufferBinding) =>
      a.buffer === b.buffer && a.offset === b.offset && a.size === b.size;
    if (last?.kernel === kernel && resources.every((resource, k) => same(resource, last.resources[k])))
      return last.bindGroup;

    kernel.bindings.forEach((written, w) => {
      const clash = kernel.bindings.find(
        (read, r) => read.type !== 'storage' && resources[r].buffer === resources[w].buffer,
      );
      if (written.type === 'storage' && clash) {
        throw new TypeError(
          `${clash.name} and ${written.name} share a buffer, which WebGPU cannot read and write at once; use two.`,
        );
      }
    });
    const entries = [{ buffer: ring, size: PARAMS_BYTES }, ...resources].map((resource, binding) => ({
      binding,
      resource,
    }));
    const bindGroup = device.createBindGroup({ label: kernel.label, layout: kernel.layout, entries });
    cache[index] = { kernel, resources, bindGroup };
    return bindGroup;
  };
}
