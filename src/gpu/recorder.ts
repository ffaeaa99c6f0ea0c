import { describe } from '../core/check.js';
import { bindGroupCache } from './bind-groups.js';
import { BINDING_ALIGNMENT, COPY_DST, roundUp, STORAGE, UNIFORM } from './device.js';
import { type Kernel, PARAMS_BYTES } from './kernel.js';
import type { Memory } from './memory.js';
import type { Binding } from './span.js';

/** A kernel's parameters and buffers by name. A buffer that this dispatch does not touch is null. */
export type Arguments = Record<string, number | boolean | GPUBuffer | Binding | null>;

/** The commands of one encode. They are collected and checked before any of them is recorded. */
export interface Commands {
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

/** Laps of the ring that a kernel can tell apart. */
const LAPS = 1024;

/** Records what `plan` asks for, and returns what it returns. */
export type Recorder = <T>(encoder: GPUCommandEncoder, options: EncodeOptions, plan: (commands: Commands) => T) => T;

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
  const laps = memory.filled(
    'laps',
    Uint32Array.from({ length: LAPS }, (_, lap) => lap + 1),
  );
  const recordedLap = memory.storage('lap', 4, label, UNIFORM);
  let encodes = 0;

  return (encoder, { timestampWrites }, plan) => {
    if (typeof encoder?.beginComputePass !== 'function') {
      throw new TypeError(`encoder is ${describe(encoder)}; pass a GPUCommandEncoder.`);
    }
    const earlier = encodesOn.get(encoder) ?? 0;
    if (earlier >= maxEncodes) {
      throw new RangeError(`${label} already has ${earlier} encodes on this encoder; submit it, or raise maxEncodes.`);
    }
    const slotStart = (encodes % maxEncodes) * slotBytes;
    const lap = Math.floor(encodes / maxEncodes) % LAPS;
    const clears: Parameters<Commands['clear']>[] = [];
    const dispatches: { kernel: Kernel; threads: number; args: Arguments }[] = [];
    let uploadEnd = paramsBytes;
    const planned = plan({
      clear: (...range) => clears.push(range),
      upload(data) {
        words.set(data, uploadEnd / 4);
        const offset = slotStart + uploadEnd;
        uploadEnd += roundUp(data.byteLength, BINDING_ALIGNMENT);
        return { buffer: ring, offset, size: data.byteLength, skip: 0, stride: 4 };
      },
      run: (kernel, threads, args) => threads > 0 && dispatches.push({ kernel, threads, args }),
    });

    if (dispatches.length > room.dispatches) throw new Error(`${label} has no room for its dispatches.`);
    // Unused blocks are zeroed, so that none of an overwritten encode's kernels can run.
    words.fill(0, 0, paramsBytes / 4);
    const steps = dispatches.map(({ kernel, threads, args }, index) => {
      // The last kernel reports whether the others ran, so its block is always the first.
      const at = ((index + 1) % dispatches.length) * PARAMS_BYTES;
      const all = { ...args, threads, recordedLap, lap: lap + 1 };
      for (const [k, value] of paramValues(kernel, all).entries())
        (kernel.params[k].float ? floats : words)[at / 4 + k] = value;
      return { kernel, at, groups: Math.ceil(threads / kernel.workgroup), bindGroup: bindGroupFor(index, kernel, all) };
    });

    device.queue.writeBuffer(ring, slotStart, words, 0, uploadEnd / 4);
    encoder.copyBufferToBuffer(laps, 4 * lap, recordedLap, 0, 4);
    for (const range of clears) encoder.clearBuffer(...range);
    const pass = encoder.beginComputePass({ label, timestampWrites });
    for (const { kernel, at, groups, bindGroup } of steps) {
      const rows = Math.ceil(groups / device.limits.maxComputeWorkgroupsPerDimension);
      pass.setPipeline(kernel.pipeline as GPUComputePipeline);
      pass.setBindGroup(0, bindGroup, [slotStart + at]);
      pass.dispatchWorkgroups(Math.ceil(groups / rows), rows);
    }
    pass.end();
    encodesOn.set(encoder, earlier + 1);
    encodes++;
    return planned;
  };
}

function paramValues(kernel: Kernel, args: Arguments): number[] {
  const implied: Record<string, number> = {};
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
