import { download } from './device.js';
import type { Resources } from './resources.js';

const MAX_STAMPS = 16;

/** Times passes on the GPU, by name. Without the timestamp feature it gives no times. */
export function createTimer({ device, own, allocate }: Resources) {
  const querySet = device.features.has('timestamp-query')
    ? own(device.createQuerySet({ type: 'timestamp', count: MAX_STAMPS }))
    : undefined;
  const resolved = allocate(MAX_STAMPS * BigInt64Array.BYTES_PER_ELEMENT, GPUBufferUsage.QUERY_RESOLVE).buffer;
  const names: string[] = [];

  /** The `timestampWrites` of a pass. */
  function time(name: string): GPUComputePassTimestampWrites | undefined {
    if (!names.includes(name)) names.push(name);
    const first = 2 * names.indexOf(name);
    return querySet && { querySet, beginningOfPassWriteIndex: first, endOfPassWriteIndex: first + 1 };
  }

  /** The milliseconds of each pass, as last submitted. */
  async function read(): Promise<Record<string, number>> {
    if (!querySet) return {};
    const encoder = device.createCommandEncoder();
    encoder.resolveQuerySet(querySet, 0, 2 * names.length, resolved, 0);
    device.queue.submit([encoder.finish()]);
    const stamps = new BigInt64Array(await download(device, resolved));
    return Object.fromEntries(names.map((name, k) => [name, Number(stamps[2 * k + 1] - stamps[2 * k]) / 1e6]));
  }

  return { time, read };
}
