import { BINDING_ALIGNMENT } from '../constants.js';
import type { Program } from './kernel.js';
import type { BufferArgument, ItemCount } from './kernel-types.js';
import type { Memory } from './memory.js';
import { STORAGE, UNIFORM } from './usage.js';

/** A frame usually repeats the last one's dispatches, so each keeps its bind group until its buffers change. */
export function createBindGroupCache(device: GPUDevice, memory: Memory, common: GPUBufferBinding[]) {
  const cache: { program: Program; resources: GPUBufferBinding[]; bindGroup: GPUBindGroup }[] = [];
  // Stand-ins for null arguments, large enough for any one struct.
  const unread = memory.unbound('unread', 2048, STORAGE | UNIFORM);
  const unwritten = memory.unbound('unwritten', 4096, STORAGE);
  const noLimit = memory.filled('no limit', Uint32Array.of(0xffffffff), UNIFORM);

  function resourceFor({ role, layout, number }: Program['bindings'][0], argument: unknown): GPUBufferBinding {
    const given = role === 'count' ? ((argument as ItemCount).onGpu ?? noLimit) : (argument as BufferArgument);
    if (given) return 'buffer' in given ? given : { buffer: given };
    return layout.buffer?.type === 'storage'
      ? { buffer: unwritten, offset: number * BINDING_ALIGNMENT, size: BINDING_ALIGNMENT }
      : { buffer: unread };
  }

  return (index: number, program: Program, args: Record<string, unknown>): GPUBindGroup => {
    // A texture view or a sampler stands in the place of a buffer until the entries are made.
    const resources = program.bindings.map((binding) => resourceFor(binding, args[binding.name]));
    const last = cache[index];
    if (last?.program === program && resources.every((each, k) => isSame(each, last.resources[k])))
      return last.bindGroup;

    checkNoClash(program, resources);
    const entries = [
      ...common.map((resource, binding) => ({ binding, resource })),
      ...program.bindings.map(({ number, layout }, k) => ({
        binding: number,
        resource: layout.buffer ? resources[k] : resources[k].buffer,
      })),
    ];
    const bindGroup = device.createBindGroup({ label: program.label, layout: program.layout, entries });
    cache[index] = { program, resources, bindGroup };
    return bindGroup;
  };
}

function isSame(a: GPUBufferBinding, b: GPUBufferBinding): boolean {
  return a.buffer === b.buffer && a.offset === b.offset && a.size === b.size;
}

function checkNoClash({ bindings }: Program, resources: GPUBufferBinding[]): void {
  const isWritten = bindings.map(({ layout }) => layout.buffer?.type === 'storage');
  for (const [w, written] of bindings.entries()) {
    const read = bindings.find((_, r) => !isWritten[r] && resources[r].buffer === resources[w].buffer);
    if (!(isWritten[w] && read)) continue;
    throw new TypeError(
      `${read.name} and ${written.name} share a buffer, which WebGPU cannot read and write at once; use two.`,
    );
  }
}
