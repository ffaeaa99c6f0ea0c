import { SCAN_TILE } from '../../shaders/sort/prefix.wgsl';
import aloneSource from '../../shaders/sort/scan-alone.kernel.wgsl';
import togetherSource from '../../shaders/sort/scan-together.kernel.wgsl';
import type { Commands } from '../gpu/commands.js';
import type { FourNumbers, ItemCount } from '../gpu/kernel-types.js';
import type { PassBuilder } from '../gpu/pass.js';

/** How many values there are to scan: `times` for each `per` items, rounded up, and for at least one. */
export interface ScanLength {
  items: ItemCount;
  per?: number;
  times?: number;
}

/**
 * Exclusive prefix sums of up to `capacity` words, in place, in a buffer `sums` that has `first` words of something
 * else before them. `encode` returns the `levels` with which kernels read the result through `prefix.wgsl`.
 */
export function createScan(pass: PassBuilder, name: string, capacity: number, setting: string, first = 0) {
  const { cooperative, busyWorkgroup, unscannedTiles } = pass.tuning;
  const kernel = cooperative
    ? pass.kernel(togetherSource, pass.teamOptions)
    : pass.kernel(aloneSource, {}, busyWorkgroup);
  const threadsInATile = cooperative ? kernel.workgroup : 1;
  const tilesFor = (values: number) => Math.ceil(values / SCAN_TILE);
  const tileSums = first + capacity + 1;
  const topSums = tileSums + tilesFor(capacity + 1);
  const sums = pass.memory.storage(name, 4 * (topSums + tilesFor(tilesFor(capacity + 1))), setting);

  function encode(commands: Commands, { items, per = 1, times = 1 }: ScanLength): FourNumbers {
    const tiles = tilesFor(Math.max(Math.ceil(items.most / per), 1) * times + 1);
    // For a count on the GPU, these threads are a little more than enough.
    const threads = items.onGpu
      ? items.threads(
          per * Math.max(Math.floor(SCAN_TILE / times), 1),
          tilesFor(times) * threadsInATile,
          threadsInATile,
        )
      : tiles * threadsInATile;
    commands.run(kernel, threads, { per, times, level: 0, first, above: tileSums, itemCount: items, sums });
    if (tiles <= unscannedTiles) return [first, tileSums, topSums, 0];
    commands.run(kernel, tilesFor(tiles) * threadsInATile, {
      per,
      times,
      level: 1,
      first: tileSums,
      above: topSums,
      itemCount: items,
      sums,
    });
    return [first, tileSums, topSums, 1];
  }

  return { sums, first, encode };
}
