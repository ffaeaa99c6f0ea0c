/** Times some compute passes on the GPU. Without the timestamp feature it gives no times. */
export function createTimer(device: GPUDevice, passes: number) {
  const count = 2 * passes;
  const size = count * BigInt64Array.BYTES_PER_ELEMENT;
  const querySet = device.features.has('timestamp-query')
    ? device.createQuerySet({ type: 'timestamp', count })
    : undefined;
  const resolved = device.createBuffer({ size, usage: GPUBufferUsage.QUERY_RESOLVE | GPUBufferUsage.COPY_SRC });

  function writes(pass: number): GPUComputePassTimestampWrites | undefined {
    return querySet && { querySet, beginningOfPassWriteIndex: 2 * pass, endOfPassWriteIndex: 2 * pass + 1 };
  }

  /** The milliseconds of each pass, as last submitted. */
  async function read(): Promise<number[]> {
    if (!querySet) return [];
    // Reads can overlap, so each has a buffer of its own.
    const staging = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    const encoder = device.createCommandEncoder();
    encoder.resolveQuerySet(querySet, 0, count, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, staging, 0, size);
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(GPUMapMode.READ);
    const stamps = new BigInt64Array(staging.getMappedRange().slice(0));
    staging.destroy();
    return Array.from({ length: passes }, (_, pass) => Number(stamps[2 * pass + 1] - stamps[2 * pass]) / 1e6);
  }

  function destroy(): void {
    querySet?.destroy();
    resolved.destroy();
  }

  return { writes, read, destroy };
}
