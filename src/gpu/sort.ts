import countAlone from '../../shaders/sort/count-alone.wgsl';
import countTogether from '../../shaders/sort/count-together.wgsl';
import scatterAlone from '../../shaders/sort/scatter-alone.wgsl';
import scatterTogether from '../../shaders/sort/scatter-together.wgsl';
import type { Counted } from './count.js';
import type { Workshop } from './pass.js';
import type { Commands } from './recorder.js';
import { createScan, SCAN_TILE } from './scan.js';

const DIGIT_BITS = 8;

/** The most dispatches that sorting on `bits` bits takes. */
export function sortDispatches(bits: number): number {
  return (4 * bits) / DIGIT_BITS;
}

/** A stable radix sort of up to `capacity` entries of (key, value): count, scan and scatter for each digit. */
export function createSort(shop: Workshop, capacity: number, setting: string) {
  const { cooperative, workgroup, busyWorkgroup, sortTile, maxSortTiles } = shop.shape;
  const defines = { DIGIT_BITS, SCAN_TILE };
  const lanes = cooperative ? workgroup : busyWorkgroup;
  const count = shop.kernel('sort count', cooperative ? countTogether : countAlone, defines, lanes);
  const scatter = shop.kernel('sort scatter', cooperative ? scatterTogether : scatterAlone, defines, lanes);
  const tilesFor = (entries: number) => Math.min(Math.ceil(entries / sortTile), maxSortTiles);
  const scan = createScan(shop, 'digit counts', tilesFor(capacity) << DIGIT_BITS, setting);

  /** Sorts on the low 16 or 32 bits. The number of digits is even, so the result is back in `entries`. */
  return (commands: Commands, counted: Counted, entries: GPUBuffer, spare: GPUBuffer, bits: 16 | 32): void => {
    const tiles = tilesFor(counted.count);
    const threads = cooperative ? tiles * lanes : tiles;
    const buffers = [entries, spare];
    for (let shift = 0; shift < bits; shift += DIGIT_BITS) {
      const tileSize = Math.ceil(counted.count / tiles);
      const args = { ...counted, ...scan.args, shift, tiles, tileSize, entries: buffers[0], sorted: buffers[1] };
      commands.run(count, threads, args);
      scan.encode(commands, tiles << DIGIT_BITS);
      commands.run(scatter, threads, args);
      buffers.reverse();
    }
  };
}
