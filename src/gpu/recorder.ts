import { describe } from '../core/check.js';
import { BINDING_ALIGNMENT, COPY_DST, roundUp, STORAGE, UNIFORM } from './device.js';
import { type Kernel, PARAMS_BYTES } from './kernel.js';
import type { Memory } from './memory.js';
import type { Binding } from './span.js';

/** A kernel's parameters and buffers by name. A buffer that this dispatch does not touch is null. */
export type Arguments = Record<string, number | boolean | GPUBuffer | Binding | null>;

/** The commands of one encode. They are collected and checked before any of them is recorded. */
export interface Commands {
  /** Which of the `maxEncodes` slots holds this encode's inputs. */
  slot: number;
  /** Zeroes part of a buffer, before any kernel runs. */
  clear(buffer: GPUBuffer, offset?: number, size?: number): void;
  /** Hands the kernels data that belongs to this encode alone. */
  upload(words: Uint32Array): Binding;
  run(kernel: Kernel, threads: number, args: Arguments): void;
}

export interface RecorderRoom {
  dispatches: number;
  /** The sizes, in bytes, of the uploads of one encode. */
  uploads?: number[];
}

export interface EncodeOptions {
  /** Times the whole encode, which is a single compute pass. */
  timestampWrites?: GPUComputePassTimestampWrites;
}

export type Recorder = (encoder: GPUCommandEncoder, options: EncodeOptions, plan: (commands: Commands) => void) => void;

/**
 * Every `writeBuffer` lands before the next submit, so each encode that may be waiting for it has its own
 * slot in a ring.
 */
export function createRecorder(
  device: GPUDevice,
  memory: Memory,
  label: string,
  maxEncodes: number,
  room: RecorderRoom,
): Recorder {
  const paramsBytes = room.dispatches * PARAMS_BYTES;
  const slotBytes = (room.uploads ?? []).reduce((sum, bytes) => sum + roundUp(bytes, BINDING_ALIGNMENT), paramsBytes);
  const ring = memory.unbound(
    'inputs',
    maxEncodes * slotBytes,
    UNIFORM | STORAGE | COPY_DST,
    `maxEncodes ${maxEncodes}`,
  );
  const words = new Uint32Array(slotBytes / 4);
  const floats = new Float32Array(words.buffer);
  const bindGroupFor = bindGroupCache(device, memory, ring);
  const encodesOn = new WeakMap<GPUCommandEncoder, number>();
  let slot = 0;

  return (encoder, { timestampWrites }, plan) => {
    if (typeof encoder?.beginComputePass !== 'function') {
      throw new TypeError(`encoder is ${describe(encoder)}; pass a GPUCommandEncoder.`);
    }
    const earlier = encodesOn.get(encoder) ?? 0;
    if (earlier >= maxEncodes) {
      throw new RangeError(`${label} already has ${earlier} encodes on this encoder; submit it, or raise maxEncodes.`);
    }
    const slotStart = slot * slotBytes;
    const clears: Parameters<Commands['clear']>[] = [];
    const dispatches: { kernel: Kernel; groups: number; bindGroup: GPUBindGroup }[] = [];
    let uploadEnd = paramsBytes;
    plan({
      slot,
      clear: (...range) => clears.push(range),
      upload(data) {
        words.set(data, uploadEnd / 4);
        const offset = slotStart + uploadEnd;
        uploadEnd += roundUp(data.byteLength, BINDING_ALIGNMENT);
        return { buffer: ring, offset, size: data.byteLength, skip: 0, stride: 4 };
      },
      run(kernel, threads, args) {
        if (threads === 0) return;
        if (dispatches.length === room.dispatches) throw new Error(`${label} has no room for ${kernel.label}.`);
        const values = paramValues(kernel, threads, args);
        for (const [k, { float }] of kernel.params.entries()) {
          (float ? floats : words)[(dispatches.length * PARAMS_BYTES) / 4 + k] = values[k];
        }
        const bindGroup = bindGroupFor(dispatches.length, kernel, args);
        dispatches.push({ kernel, groups: Math.ceil(threads / kernel.workgroup), bindGroup });
      },
    });

    device.queue.writeBuffer(
      ring,
      slotStart,
      words,
      0,
      (uploadEnd > paramsBytes ? uploadEnd : dispatches.length * PARAMS_BYTES) / 4,
    );
    for (const range of clears) encoder.clearBuffer(...range);
    const pass = encoder.beginComputePass({ label, timestampWrites });
    for (const [index, { kernel, groups, bindGroup }] of dispatches.entries()) {
      const rows = Math.ceil(groups / device.limits.maxComputeWorkgroupsPerDimension);
      pass.setPipeline(kernel.pipeline as GPUComputePipeline);
      pass.setBindGroup(0, bindGroup, [slotStart + index * PARAMS_BYTES]);
      pass.dispatchWorkgroups(Math.ceil(groups / rows), rows);
    }
    pass.end();
    encodesOn.set(encoder, earlier + 1);
    slot = (slot + 1) % maxEncodes;
  };
}

function paramValues(kernel: Kernel, threads: number, args: Arguments): number[] {
  const implied: Record<string, number> = { threads };
  for (const { name, span } of kernel.bindings) {
    if (!span) continue;
    const binding = args[name] as Binding | null;
    implied[`${name}Skip`] = (binding?.skip ?? 0) / 4;
    implied[`${name}Stride`] = (binding?.stride ?? 0) / 4;
  }
  return kernel.params.map(({ name }) => {
    const value = implied[name] ?? args[name];
    if (value === undefined) throw new Error(`${kernel.label} was not given ${name}.`);
    return Number(value);
  });
}

/** A frame usually repeats the last one's dispatches, so each keeps its bind group until its buffers change. */
function bindGroupCache(device: GPUDevice, memory: Memory, ring: GPUBuffer) {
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
