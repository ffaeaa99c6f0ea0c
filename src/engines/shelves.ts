// The GPU memory of instance culling. One dispatch can bind only a few buffers, so the instance data of all meshes is copied
// onto one shelf. Draws that are already recorded point into a shelf, so it cannot grow: what does not fit starts another.
// Between batches, several shelves or a mostly unused one are swapped for one that is just large enough.
import { roundUp } from '../gpu/device.js';
import type { PassBuilder } from '../gpu/pass.js';
import { COPY_SRC, INDIRECT } from '../gpu/usage.js';
import { createScan } from '../sort/scan.js';
import type { Items } from './job.js';

/** Words for copies of the sources, for what one batch draws from, and for its marks. */
export interface Room {
  sources: number;
  output: number;
  marks: number;
}

const PARTS = ['sources', 'output', 'marks'] as const;
const SMALLEST: Room = { sources: 1 << 15, output: 1 << 15, marks: 1 << 9 };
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

const facts = /* @__PURE__ */ new WeakMap<Items['contents'], { words: number; canBeCopied: boolean }>();

/** Remembered, since asking a GPUBuffer anything is slow. */
export function factsOf(contents: Items['contents']) {
  let known = facts.get(contents);
  if (!known) {
    const { size, usage } = 'size' in contents ? contents : { size: contents.byteLength, usage: COPY_SRC };
    known = { words: size / 4, canBeCopied: (usage & COPY_SRC) !== 0 };
    facts.set(contents, known);
  }
  return known;
}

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
    const { room } = open((part) => Math.max(HEADROOM * needed[part], GROWTH * added[part]));
    added = roomOf((part) => added[part] + room[part]);
    return all[all.length - 1];
  }

  function noteUse(used: Room): void {
    peak = roomOf((part) => Math.max(peak[part], used[part]));
  }

  /** No draw that points into a shelf may be waiting for its submit. */
  function tidy(batch: number): void {
    const sweeps = batch - lastSweep >= IDLE_BATCHES;
    if (!sweeps && added.sources === 0) return;
    const copies = all.flatMap((shelf) => [...shelf.copies]);
    const live = new Map<Items['contents'], number>();
    for (const [contents, { words, lastBatch }] of copies)
      if (batch - lastBatch <= IDLE_BATCHES) live.set(contents, Math.max(words, live.get(contents) ?? 0));
    const needed = { ...peak, sources: [...live.values()].reduce((sum, words) => sum + words, 0) };
    const total = roomOf((part) => all.reduce((sum, { room }) => sum + room[part], 0));
    const isWasteful = PARTS.some((part) => total[part] > (sweeps ? 2 : Infinity) * (needed[part] + SMALLEST[part]));
    if (fitsOne(needed) ? isWasteful || all.length > 1 : total.sources > 4 * needed.sources) {
      for (const shelf of all) shelf.free();
      all = [];
      if (live.size > 0) open((part) => HEADROOM * needed[part]);
    }
    added = noRoom();
    if (sweeps) [lastSweep, peak] = [batch, noRoom()];
  }

  return { list: (): readonly Shelf[] => all, add, noteUse, tidy };
}
