import publishSource from '../../shaders/gpu/publish.wgsl';
import { checkInteger } from '../core/check.js';
import type { Defines, ShaderSource } from '../core/compose.js';
import { StatusFlag } from '../core/constants.js';
import { checkNotLost, UNIFORM, unlessLost, watchingErrors } from './device.js';
import { type Kernel, kernelFor } from './kernel.js';
import { createMemory } from './memory.js';
import { createReadback, type Range, type Take } from './readback.js';
import { type Commands, createRecorder, type EncodeOptions, type RecorderRoom } from './recorder.js';
import type { Span } from './span.js';
import { mergeStatus, parseStatus, STATUS_BYTES, type Status } from './status.js';
import { shapeFor, type TuningOptions } from './tuning.js';

export interface PassOptions extends TuningOptions {
  /** How many encodes may await their submit. The default is 16. */
  maxEncodes?: number;
  /** Starts the label of every GPU object that the pass makes. */
  label?: string;
}

/** What every pass has. */
export interface Pass {
  /** Eight `u32`: written, needed, invalid, flags, and four more. `PassStatus` in WGSL. */
  readonly status: Required<Span>;
  /** Reads only the status, after the submit. It reports an overflow or a bad index, and does not reject for one. */
  readStatus(): Promise<Status>;
  /** Frees the pass's buffers. Reads that are under way still finish. */
  destroy(): void;
}

/** The plumbing that a pass is written on. */
export type Workshop = ReturnType<typeof openWorkshop>;

/** Runs `build`, which allocates and asks for kernels, and waits until all of that is ready. */
export async function buildPass<T extends object>(
  device: GPUDevice,
  name: string,
  options: PassOptions,
  build: (shop: Workshop) => T,
): Promise<T & Pass> {
  let shop: Workshop | undefined;
  try {
    const label = options.label ?? name;
    const pass = await watchingErrors(device, label, () => {
      shop = openWorkshop(device, label, options);
      return Object.assign(build(shop), shop.common);
    });
    await unlessLost(device, Promise.all(shop?.compiling ?? []));
    return pass;
  } catch (error) {
    shop?.common.destroy();
    throw error;
  }
}

function openWorkshop(device: GPUDevice, label: string, options: PassOptions) {
  const shape = shapeFor(device, options.tuning);
  const maxEncodes = checkInteger('maxEncodes', options.maxEncodes ?? 16, 1, 4096);
  const memory = createMemory(device, label);
  const staging = createMemory(device, label);
  const readBack = createReadback(device, staging, label);
  const compiling: Promise<void>[] = [];
  const report = memory.storage('report', STATUS_BYTES);
  // The status, and a word that says whether it has been read.
  const published = memory.output('status', STATUS_BYTES + 4, label, UNIFORM);
  const publish = kernel('publish', publishSource, {}, 1);
  let serial = 0;
  let lastSerial = 0;
  let unreported: Status | undefined;
  let reading = 0;
  let destroyed = false;

  function kernel(name: string, source: ShaderSource, defines: Defines = {}, workgroup = shape.workgroup): Kernel {
    const made = kernelFor(device, name, source, { ...defines, WORKGROUP: workgroup });
    compiling.push(made.compiled);
    return made;
  }

  function checkAlive(): void {
    if (destroyed) throw new Error(`${label} was used after destroy(); create a new one.`);
    checkNotLost(device);
  }

  /** Sets aside room for the inputs of `maxEncodes` encodes, and returns the function that records one. */
  function recorder(room: RecorderRoom) {
    const record = createRecorder(device, memory, label, maxEncodes, { ...room, dispatches: room.dispatches + 1 });
    /** Returns what `plan` does. With `aside`, the report goes to that buffer and is no result to read. */
    return <T>(
      encoder: GPUCommandEncoder,
      inputs: EncodeOptions,
      plan: (commands: Commands, serial: number) => T,
      aside?: GPUBuffer,
    ): T => {
      checkAlive();
      if (typeof inputs !== 'object' || !inputs)
        throw new TypeError(`${label} needs its inputs as the second argument.`);
      const next = (serial % 0xffffffff) + 1;
      const planned = record(encoder, inputs, (commands) => {
        commands.clear(aside ?? report);
        const result = plan(commands, next);
        commands.run(publish, 1, { report: aside ?? report, published, aside: Boolean(aside), serial: next });
        return result;
      });
      serial = next;
      if (!aside) lastSerial = next;
      return planned;
    };
  }

  /** Snapshots the status and `ranges` now, and passes them to `use` once they are back. */
  async function read<T>(ranges: Range[], use: (status: Status, take: Take) => Promise<T>): Promise<T> {
    checkAlive();
    const expected = lastSerial;
    if (expected === 0) throw new Error(`${label} has nothing to read; call encode() and submit the encoder first.`);
    const statusRange = { buffer: published, size: STATUS_BYTES };
    const markAsRead = (encoder: GPUCommandEncoder) => {
      encoder.copyBufferToBuffer(report, 0, published, 0, STATUS_BYTES);
      encoder.clearBuffer(published, STATUS_BYTES, 4);
    };
    reading++;
    try {
      return await readBack([statusRange, ...ranges], markAsRead, async (take) => {
        const found = parseStatus(await take(statusRange));
        const status = mergeStatus(unreported, found.status);
        // An overwritten encode explains a wrong serial, and has an error of its own.
        const accountedFor = found.serial === expected || status.flags & StatusFlag.INPUTS_OVERWRITTEN;
        unreported = accountedFor ? undefined : status;
        if (accountedFor) return use(status, take);
        throw new Error(
          `${label}: the last encode has not run; submit its encoder before reading. ` +
            'If you did, WebGPU refused the commands, perhaps for a destroyed buffer: see its error.',
        );
      });
    } finally {
      if (--reading === 0 && destroyed) staging.destroy();
    }
  }

  const common: Pass = {
    status: { buffer: published, offset: 0, stride: 4 },
    readStatus: () => read([], async (status) => status),
    destroy() {
      destroyed = true;
      memory.destroy();
      if (reading === 0) staging.destroy();
    },
  };
  return { device, label, shape, memory, report, compiling, common, kernel, recorder, read };
}
