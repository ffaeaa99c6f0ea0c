import aloneSource from '../../shaders/sort/scan-alone.wgsl';
import togetherSource from '../../shaders/sort/scan-together.wgsl';
import type { Workshop } from './pass.js';
import type { Commands } from './recorder.js';

export const SCAN_TILE = 1024;
export const SCAN_DISPATCHES = 3;

/**
 * Exclusive prefix sums of up to `capacity` words, in place, in a buffer that has `firstSum` words of
 * something else before them. Kernels read the result through `prefix.wgsl`, given `args`.
 */
export function createScan(shop: Workshop, name: string, capacity: number, setting: string, firstSum = 0) {
  const { cooperative, workgroup, busyWorkgroup } = shop.shape;
  const kernel = cooperative
    ? shop.kernel('scan', togetherSource, { SCAN_TILE })
    : shop.kernel('scan', aloneSource, { SCAN_TILE }, busyWorkgroup);
  const tileSums = firstSum + capacity;
  const topSums = tileSums + Math.ceil(capacity / SCAN_TILE);
  const sums = shop.memory.storage(name, 4 * (topSums + Math.ceil(capacity / SCAN_TILE ** 2)), setting);
  const levels = [firstSum, tileSums, topSums, 0];

  return {
    args: { sums, firstSum, tileSums, topSums },
    // A level that is skipped still reads as 0: its first sum is 0 after any scan, and before all.
    encode(commands: Commands, count: number): void {
      for (let level = 0, length = count; length > (level === 0 ? 0 : 1); level++) {
        const tiles = Math.ceil(length / SCAN_TILE);
        commands.run(kernel, cooperative ? tiles * workgroup : tiles, {
          sums,
          first: levels[level],
          above: levels[level + 1],
          length,
        });
        length = tiles;
      }
    },
  };
}
