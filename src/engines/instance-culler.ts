// Culls the instances of all of an engine's meshes together, in three or four dispatches for each batch of draws.

import { buildPass, type PassBuilder } from '../gpu/pass.js';
import type { TuningOptions } from '../gpu/tuning.js';
import { cullSteps, heaviestLoad } from './cull-steps.js';
import { type CountsDrawn, createDrawnCounter } from './drawn-count.js';
import type { Call, CulledCall, Items, Job } from './job.js';
import { createJobTable } from './job-table.js';
import { hasRoom, type Load, markWordsFor, place, refreshCopies, roomFor, startLoad } from './load.js';
import { createShelves, MAX_SHELVES, noRoom } from './shelves.js';
import { faultInSources, sourcesOf } from './sources.js';

/** Records the dispatches for some loads. It may still change their jobs, whose table is written afterwards. */
export type Culling = (encoder: GPUCommandEncoder, loads: Load[]) => void;

/** Draws that go to the GPU in one of the engine's submits, in any number of views. */
export interface Batch {
  /** Calls with the same `job` are culled once. A string says why this one cannot be, with the remedy. */
  add(job: Job, call: Call): CulledCall | string;
  /**
   * Submits the culling, and ends the batch. All batches share one output, so the engine must submit these draws before
   * another batch is submitted or opened. `cull` can take the place of the test against the frustum.
   */
  submit(cull?: Culling): void;
  /** The same, for an adapter that puts the commands at the front of the engine's own submit. */
  finish(cull?: Culling): GPUCommandBuffer | undefined;
  /** Ends a batch whose draws will not be submitted. */
  abandon(): void;
}

export interface InstanceCuller extends CountsDrawn {
  /** Batches may be open one within another. */
  open(): Batch;
  destroy(): void;
}

const LABEL = 'instance culling';
const TOO_LARGE =
  "its instance data is larger than the device's maxStorageBufferBindingSize. Ask the device for a higher limit, or split the mesh.";

export function createInstanceCuller(device: GPUDevice, { tuning }: TuningOptions = {}): Promise<InstanceCuller> {
  return buildPass(device, LABEL, { tuning, maxEncodes: MAX_SHELVES }, assemble);
}

function assemble(pass: PassBuilder) {
  const { device } = pass;
  const shelves = createShelves(pass);
  const { makeRoom, writeTable } = createJobTable(pass);
  const record = pass.silentRecorder(cullSteps(pass, 'frustum'), [heaviestLoad(pass)]);
  const byFrustum: Culling = (encoder, loads) => {
    for (const load of loads) record(encoder, load);
  };
  const { noteLoad, countDrawn } = createDrawnCounter(device);
  let batches = 0;
  let openBatches = 0;

  function open(): Batch {
    const serial = ++batches;
    if (openBatches++ === 0) shelves.tidy(serial);
    const loads: Load[] = [];
    let isOpen = true;

    /** Prefers a shelf that has the sources already. */
    function loadFor(job: Job, call: Call, sources: Items[]): Load | undefined {
      // A batch within this one may have added shelves.
      while (loads.length < shelves.list().length) loads.push(startLoad(shelves.list()[loads.length]));
      let fitting: Load | undefined;
      for (const load of loads) {
        const more = roomFor(load, job, call, sources);
        if (!hasRoom(load, more)) continue;
        if (more.sources === 0) return load;
        fitting ??= load;
      }
      if (fitting || loads.length === MAX_SHELVES) return fitting;
      const shelf = shelves.add(roomFor(undefined, job, call, sources));
      if (!shelf) return undefined;
      loads.push(startLoad(shelf));
      return loads.at(-1);
    }

    function add(job: Job, call: Call): CulledCall | string {
      const sources = sourcesOf(job, call);
      const fault = faultInSources(job, sources);
      if (fault) return fault;
      const load = loadFor(job, call, sources);
      return load ? place(load, job, call, sources, serial) : TOO_LARGE;
    }

    function abandon(): void {
      if (isOpen) openBatches--;
      isOpen = false;
    }

    function finish(cull = byFrustum): GPUCommandBuffer | undefined {
      abandon();
      const filled = loads.filter(({ jobs }) => jobs.size > 0);
      if (filled.length === 0) return undefined;
      const encoder = device.createCommandEncoder({ label: LABEL });
      const used = noRoom();
      for (const load of filled) {
        refreshCopies(device.queue, encoder, load);
        makeRoom(load);
        used.output += load.used.output;
        used.marks += load.used.marks;
      }
      shelves.noteUse(used);
      cull(encoder, filled);
      filled.forEach(writeTable);
      for (const load of filled) {
        copyMarks(encoder, load);
        noteLoad(encoder, load);
      }
      return encoder.finish();
    }

    function submit(cull?: Culling): void {
      const commands = finish(cull);
      if (commands) device.queue.submit([commands]);
    }

    return { add, finish, submit, abandon };
  }

  return { open, countDrawn };
}

function copyMarks(encoder: GPUCommandEncoder, { shelf, jobs }: Load): void {
  for (const { job, firstWord } of jobs.values())
    if (job.marksTo)
      encoder.copyBufferToBuffer(shelf.scan.sums, 4 * firstWord, job.marksTo, 0, 4 * markWordsFor(job.count));
}
