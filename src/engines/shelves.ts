// The GPU memory of instance culling. One dispatch can bind only a few buffers, so the instance data of all meshes is copied
// onto one shelf. Draws that are already recorded point into a shelf, so it cannot grow: what does not fit starts another.
// Between batches, several shelves or a mostly unused one are swapped for one that is just large enough.
import { roundUp } from '../gpu/device.js';
import type { PassBuilder } from '../gpu/pass.js';
import { INDIRECT } from '../gpu/usage.js';
import { createScan } from '../sort/scan.js';
import type { Items } from './job.js';

/** Words for copies of the sources, for what one batch draws from, and for its marks. */
export interface Room {
  sources: number;
  output: number;
  marks: number;
}

/** The most shelves that one batch can go through. */
export const MAX_SHELVES = 64;

const PARTS = ['sources', 'output', 'marks'] as const;
const SMALLEST: Room = { sources: 1 << 15, output: 1 << 15, marks: 1 << 9 };
/** How many times larger than is needed a new shelf is. */
const HEADROOM = 1.25;
/** How many times larger than those that overflowed before it an added shelf is. */
const GROWTH = 3;
/** A copy that this many batches have not used counts as garbage. */
const IDLE_BATCHES = 400;

/** The place of one of the engine's buffers on a shelf. */
export interface Copy {
  start: number;
  words: number;
  /** The bytes that are up to date, if `version` still is. */
  bytes: number;
  version: number;
  lastBatch: number;
}

export type Shelf = ReturnType<typeof createShelf>;

export const noRoom = (): Room => ({ sources: 0, output: 0, marks: 0 });

const roomOf = (words: (part: keyof Room) => number): Room => ({
  sources: words('sources'),
  output: words('output'),
  marks: words('marks'),
});

export function createShelf(pass: PassBuilder, room: Room) {
  const { memory } = pass;
  const shelf = {
    room,
    sources: memory.storage('sources', 4 * room.sources),
    output: memory.output('drawn instances', 4 * room.output, 'instances', INDIRECT),
    /** Its buffer starts with the marks. */
    scan: createScan(pass, 'marks', room.marks, 'instances', room.marks),
    table: memory.storage('jobs', 1 << 12),
    copies: new Map<Items['contents'], Copy>(),
    usedSources: 0,
    free() {
      for (const buffer of [shelf.sources, shelf.output, shelf.scan.sums, shelf.table]) memory.free(buffer);
    },
  };
  return shelf;
}

export function createShelves(pass: PassBuilder) {
  const { maxStorageBufferBindingSize, maxBufferSize } = pass.device.limits;
  const mostWords = Math.floor(Math.min(maxStorageBufferBindingSize, maxBufferSize) / 4);
  const largest: Room = { sources: mostWords, output: mostWords, marks: Math.floor(mostWords / 4) };
  let all: Shelf[] = [];
  /** The room of the shelves that were added since the last `tidy`. */
  let added = noRoom();
  /** The most that one batch has used lately. */
  let peak = noRoom();
  let lastSweep = 0;

  const fitsOne = (needed: Room) => PARTS.every((part) => needed[part] <= largest[part]);

  function open(wanted: (part: keyof Room) => number): Shelf {
    const room = roomOf((part) => Math.min(roundUp(Math.max(wanted(part), SMALLEST[part]), 64), largest[part]));
    const shelf = createShelf(pass, room);
    all.push(shelf);
    return shelf;
  }

  /** Null if no shelf can be that large. */
  function add(needed: Room): Shelf | null {
    if (!fitsOne(needed)) return null;
    const shelf = open((part) => Math.max(HEADROOM * needed[part], GROWTH * added[part]));
    added = roomOf((part) => added[part] + shelf.room[part]);
    return shelf;
  }

  function noteUse(used: Room): void {
    peak = roomOf((part) => Math.max(peak[part], used[part]));
  }

  /** The words that the copies which are still in use would take, with each source only once. */
  function liveSourceWords(batch: number): number {
    const live = new Map<Items['contents'], number>();
    for (const [contents, { words, lastBatch }] of all.flatMap((shelf) => [...shelf.copies]))
      if (batch - lastBatch <= IDLE_BATCHES) live.set(contents, Math.max(words, live.get(contents) ?? 0));
    return [...live.values()].reduce((sum, words) => sum + words, 0);
  }

  function shouldReplace(needed: Room, isSweep: boolean): boolean {
    const total = roomOf((part) => all.reduce((sum, { room }) => sum + room[part], 0));
    if (!fitsOne(needed)) return total.sources > 4 * needed.sources;
    const isWasteful = PARTS.some((part) => total[part] > 2 * (needed[part] + SMALLEST[part]));
    return all.length > 1 || (isSweep && isWasteful);
  }

  /** Swaps the shelves for one that fits, if they are several or too large. No draw from them may await its submit. */
  function tidy(batch: number): void {
    const isSweep = batch - lastSweep >= IDLE_BATCHES;
    if (!isSweep && added.sources === 0) return;
    const needed = { ...peak, sources: liveSourceWords(batch) };
    if (shouldReplace(needed, isSweep)) {
      for (const shelf of all) shelf.free();
      all = [];
      if (needed.sources > 0) open((part) => HEADROOM * needed[part]);
    }
    added = noRoom();
    if (isSweep) [lastSweep, peak] = [batch, noRoom()];
  }

  return { list: (): readonly Shelf[] => all, add, noteUse, tidy };
}
