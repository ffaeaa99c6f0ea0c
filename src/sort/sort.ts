// A stable radix sort of (key, value) entries. shaders/sort/digits.wgsl says how it works.
import addBandsSource from '../../shaders/sort/add-bands.kernel.wgsl';
import countAloneSource from '../../shaders/sort/count-alone.kernel.wgsl';
import countTogetherSource from '../../shaders/sort/count-together.kernel.wgsl';
import {
  ALONE_TILES,
  DIGIT_BITS,
  DIGITS,
  LEAST_TILE,
  TILES_IN_A_BAND,
  TOGETHER_TILES,
  UNBANDED_ENTRIES,
} from '../../shaders/sort/digits.wgsl';
import scatterAloneSource from '../../shaders/sort/scatter-alone.kernel.wgsl';
import scatterTogetherSource from '../../shaders/sort/scatter-together.kernel.wgsl';
import type { Commands } from '../gpu/commands.js';
import { countUpTo } from '../gpu/count.js';
import type { ItemCount } from '../gpu/kernel-types.js';
import type { PassBuilder } from '../gpu/pass.js';
import { createScan } from './scan.js';

export const ENTRY_BYTES = 8;

/** The bits of the keys to sort by, from `lowest` up to `end`: whole digits. */
export interface KeyBits {
  lowest: number;
  end: number;
}

interface DigitMove {
  shift: number;
  from: GPUBuffer;
  to: GPUBuffer;
}

type MoveDigits = (commands: Commands, entryCount: ItemCount, moves: DigitMove[]) => void;

/** Sorts up to `capacity` entries, which the caller first writes to `entries`. */
export function createSort(pass: PassBuilder, capacity: number, setting: string) {
  const [entries, spare] = ['entries', 'spare entries'].map((name) =>
    pass.memory.storage(name, ENTRY_BYTES * capacity, setting),
  );
  const moveDigits = (pass.tuning.cooperative ? workgroupToATile : threadToATile)(pass, capacity, setting);

  /** Returns the buffer that holds the result: `entries` again after an even number of digits. */
  function encode(commands: Commands, entryCount: ItemCount, { lowest, end }: KeyBits): GPUBuffer {
    const moves = Array.from({ length: (end - lowest) / DIGIT_BITS }, (_, digit) => ({
      shift: lowest + digit * DIGIT_BITS,
      from: digit % 2 === 0 ? entries : spare,
      to: digit % 2 === 0 ? spare : entries,
    }));
    moveDigits(commands, entryCount, moves);
    return moves[moves.length - 1].to;
  }

  return { entries, encode };
}

function threadToATile(pass: PassBuilder, capacity: number, setting: string): MoveDigits {
  const count = pass.kernel(countAloneSource, {}, pass.tuning.busyWorkgroup);
  const scatter = pass.kernel(scatterAloneSource, {}, pass.tuning.busyWorkgroup);
  const tilesFor = (entries: number) => Math.min(Math.max(Math.ceil(entries / LEAST_TILE), 1), ALONE_TILES);
  const scan = createScan(pass, 'digit counts', tilesFor(capacity) * DIGITS, setting);
  const { sums } = scan;

  return (commands, entryCount, moves) => {
    const tiles = tilesFor(entryCount.most);
    for (const { shift, from, to } of moves) {
      commands.run(count, tiles, { shift, tiles, entryCount, entries: from, sums });
      const levels = scan.encode(commands, { items: countUpTo(tiles * DIGITS - 1) });
      commands.run(scatter, tiles, { levels, shift, tiles, entryCount, entries: from, sums, sorted: to });
    }
  };
}

function workgroupToATile(pass: PassBuilder, capacity: number, setting: string): MoveDigits {
  const count = pass.kernel(countTogetherSource, pass.teamOptions);
  const addBands = pass.kernel(addBandsSource, {});
  const scatter = pass.kernel(scatterTogetherSource, pass.teamOptions);
  const table = (name: string, rows: number) => pass.memory.storage(name, 4 * DIGITS * rows, setting);
  const mostTiles = Math.min(Math.ceil(capacity / LEAST_TILE), TOGETHER_TILES);
  // Each move reads one table, counts into the next, and clears the third.
  const tables = [0, 1, 2].map(() => table('digit counts', mostTiles));
  const bands = table('band counts', Math.ceil(capacity / (LEAST_TILE * TILES_IN_A_BAND)));

  return (commands, entryCount, moves) => {
    // Workgroups past the last tile end at once.
    const threads = entryCount.threads(LEAST_TILE, scatter.workgroup);
    const banded = entryCount.most > UNBANDED_ENTRIES;
    const [{ shift, from }] = moves;
    commands.run(count, threads, { shift, entryCount, entries: from, counts: tables[0], nextCounts: tables[1] });
    for (const [digit, { shift, from, to }] of moves.entries()) {
      const [counts, nextCounts, laterCounts] = [0, 1, 2].map((ahead) => tables[(digit + ahead) % tables.length]);
      if (banded) {
        commands.run(addBands, entryCount.threads(LEAST_TILE * TILES_IN_A_BAND, DIGITS), {
          entryCount,
          counts,
          bandCounts: bands,
        });
      }
      commands.run(scatter, threads, {
        shift,
        bandSize: banded ? TILES_IN_A_BAND : 1,
        isLast: digit === moves.length - 1,
        entryCount,
        entries: from,
        counts,
        bandCounts: banded ? bands : counts,
        sorted: to,
        nextCounts,
        laterCounts,
      });
    }
  };
}
