// Writes a load's jobs as the kernels read them.
import {
  BY_SPHERES,
  CLAMPS_DEPTH,
  JobCall,
  JobColumn,
  Job as JobStruct,
  KEEPS_ALL,
  MAY_HIDE,
  NOTHING,
  OCCLUDES,
  OWN_RADII,
} from '../../shaders/engines/jobs.wgsl';
import { LARGEST_FLOAT } from '../constants.js';
import type { PassBuilder } from '../gpu/pass.js';
import type { Items, Job, Sizes } from './job.js';
import { type Load, type PlacedJob, strideWordsOf } from './load.js';
import type { Copy, Shelf } from './shelves.js';

const { at } = JobStruct;

export function createJobTable({ device, memory }: PassBuilder) {
  let words = new Uint32Array(0);
  let floats = new Float32Array(0);

  function writeSizes(base: number, { least, limit, toEye, projection }: Sizes): void {
    // The first three rows, from a matrix by columns.
    for (let k = 0; k < 12; k++) floats[base + at.toEye + k] = toEye[4 * (k % 4) + (k >> 2)];
    floats[base + at.sizeScale] = Math.abs(projection[5]);
    floats[base + at.perspective] = Number(projection[11] !== 0);
    floats[base + at.leastSize] = least;
    floats[base + at.sizeLimit] = Math.min(limit, LARGEST_FLOAT);
  }

  /** Returns the flags that say how to read them. */
  function writePlaces(base: number, shelf: Shelf, { places }: Job): number {
    if ('centers' in places) {
      words[base + at.places] = startOf(shelf, places.centers);
      words[base + at.placeStride] = places.centers.stride / 4;
      words[base + at.order] = NOTHING;
      floats[base + at.radius] = places.radius;
      return BY_SPHERES | (places.ownRadii ? OWN_RADII : 0);
    }
    words[base + at.places] = startOf(shelf, places.matrices);
    words[base + at.placeStride] = places.matrices.stride / 4;
    words[base + at.boxes] = startOf(shelf, places.boxes);
    words[base + at.order] = startOf(shelf, places.order);
    for (let k = 0; k < 3; k++) {
      floats[base + at.centre + k] = places.box[k];
      floats[base + at.half + k] = places.box[k + 3];
    }
    return 0;
  }

  /** Its columns and calls go at `tail`. Returns where they end. */
  function writeJob(base: number, tail: number, shelf: Shelf, placed: PlacedJob): number {
    const { job, firstWord, lastFirstWord = NOTHING, columns, calls } = placed;
    const { view } = job;
    if (view) {
      for (let k = 0; k < 16; k++) floats[base + at.toClip + k] = view.toClip[k];
      for (let k = 0; k < 4; k++) floats[base + at.leeway + k] = view.leeway[k];
    }
    if (job.sizes) writeSizes(base, job.sizes);
    floats[base + at.padding] = job.padding;
    words[base + at.firstWord] = firstWord;
    words[base + at.lastFirstWord] = lastFirstWord;
    words[base + at.firstId] = job.firstId ?? 0;
    words[base + at.count] = job.count;
    words[base + at.flags] =
      writePlaces(base, shelf, job) |
      (view ? 0 : KEEPS_ALL) |
      (view?.clampsDepth ? CLAMPS_DEPTH : 0) |
      (job.occludes ? OCCLUDES : 0) |
      (job.mayHide ? MAY_HIDE : 0);

    let end = tail;
    words[base + at.columns] = end;
    for (const { column, output } of columns) {
      words[end + JobColumn.at.source] = column.items ? startOf(shelf, column.items) : 0;
      words[end + JobColumn.at.words] = column.items ? column.items.stride / 4 : 0;
      words[end + JobColumn.at.output] = output;
      words[end + JobColumn.at.stride] = strideWordsOf(column);
      end += JobColumn.words;
    }
    words[base + at.columnsEnd] = end;
    words[base + at.calls] = end;
    for (const { call, output } of calls) {
      words[end + JobCall.at.output] = output;
      words[end + JobCall.at.vertexCount] = call.vertexCount;
      words[end + JobCall.at.firstVertex] = call.firstVertex;
      words[end + JobCall.at.baseVertex] = call.baseVertex;
      end += JobCall.words;
    }
    words[base + at.callsEnd] = end;
    return end;
  }

  /** Must come before the load's dispatches are recorded, since it may replace the buffer that they bind. */
  function makeRoom({ shelf, jobs }: Load): void {
    let length = jobs.size * JobStruct.words;
    for (const { columns, calls } of jobs.values())
      length += columns.length * JobColumn.words + calls.length * JobCall.words;
    if (length > words.length) {
      words = new Uint32Array(2 * length);
      floats = new Float32Array(words.buffer);
    }
    if (4 * length <= shelf.table.size) return;
    memory.free(shelf.table);
    shelf.table = memory.storage('jobs', 2 * 4 * length);
  }

  /** The write lands at once, so the load must be submitted before another is written. */
  function writeTable({ shelf, jobs }: Load): void {
    let tail = jobs.size * JobStruct.words;
    words.fill(0, 0, tail);
    let base = 0;
    for (const placed of jobs.values()) {
      tail = writeJob(base, tail, shelf, placed);
      base += JobStruct.words;
    }
    device.queue.writeBuffer(shelf.table, 0, words, 0, tail);
  }

  return { makeRoom, writeTable };
}

function startOf({ copies }: Shelf, items: Items | undefined): number {
  return items ? (copies.get(items.contents) as Copy).start + items.offset / 4 : NOTHING;
}
