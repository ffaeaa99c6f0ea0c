import { BINDING_ALIGNMENT } from '../constants.js';
import { roundUp } from './device.js';
import type { Kernel } from './kernel.js';
import type { Threads } from './kernel-types.js';

/** The commands of one encode. They are collected and checked before any of them is recorded. */
export interface Commands {
  /** Zeroes part of a buffer, before any kernel runs. */
  clear(buffer: GPUBuffer, offset?: number, size?: number): void;
  /** Hands the kernels data that belongs to this encode alone. It may be filled in until the plan returns. */
  upload(words: Uint32Array): GPUBufferBinding;
  /** Writes to a buffer once the encode has passed its checks. It lands at once, not with the submit. */
  write(buffer: GPUBuffer, offset: number, words: Uint32Array<ArrayBuffer>): void;
  /** In a dry run, leaves room for a dispatch whose kernel is compiled elsewhere, and for its upload. */
  reserve(uploadBytes: number): void;
  run<Arguments>(kernel: Kernel<Arguments>, threads: Threads, args: NoInfer<Arguments>): void;
}

/** Lists the commands for some inputs. It must change nothing, since it also has dry runs. */
export type Plan<Inputs, Result> = (commands: Commands, inputs: Inputs) => Result;

export interface Dispatch {
  kernel: Kernel;
  threads: number;
  indirect?: { buffer: GPUBuffer; offset: number };
  args: Record<string, unknown>;
}

/** Runs a plan, and returns what it asked for. Its uploads will lie in `buffer`, from `start` on. */
export function collect<Inputs, Result>(plan: Plan<Inputs, Result>, inputs: Inputs, buffer: GPUBuffer, start: number) {
  const clears: Parameters<Commands['clear']>[] = [];
  const writes: Parameters<Commands['write']>[] = [];
  const uploads: { words: Uint32Array; offset: number }[] = [];
  const dispatches: Dispatch[] = [];
  let end = start;
  let reserved = 0;
  const commands: Commands = {
    clear: (...range) => clears.push(range),
    write: (...data) => writes.push(data),
    upload(words) {
      const offset = end;
      uploads.push({ words, offset });
      end += roundUp(words.byteLength, BINDING_ALIGNMENT);
      return { buffer, offset, size: words.byteLength };
    },
    reserve(uploadBytes) {
      reserved++;
      end += roundUp(uploadBytes, BINDING_ALIGNMENT);
    },
    run(kernel, threads, args) {
      const launch =
        typeof threads === 'number'
          ? { threads }
          : { threads: threads.most, indirect: threads.indirect(kernel.workgroup) };
      dispatches.push({ kernel, ...launch, args: args as Dispatch['args'] });
    },
  };
  return { result: plan(commands, inputs), clears, writes, uploads, uploadBytes: end - start, dispatches, reserved };
}
