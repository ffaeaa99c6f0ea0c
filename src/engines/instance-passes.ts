import { createCuller } from '../cull/culler.js';
import type { Frustum } from '../frustum/frustum.js';
import { createMemory } from '../gpu/memory.js';
import { createTransformer } from '../transform/transformer.js';
import { createInstancePacker, type DrawRange, type Source } from './instance-packer.js';

/** All that one render pass draws of one mesh. */
export interface Batch {
  view: Frustum;
  /** Whether `read()` should report this pass. */
  main: boolean;
  /** The geometry's bounds, as an OBB. The same array while they are unchanged. */
  bounds: Float32Array<ArrayBuffer>;
  matrices: Source;
  sources: Source[];
  calls: DrawRange[];
}

/** The GPU side of culling up to `capacity` instances: transform, cull and pack. */
export async function createInstancePasses(device: GPUDevice, capacity: number) {
  const options = { kind: 'obb', maxObjects: capacity, maxEncodes: 1, label: 'cullInstances' } as const;
  // The main camera has a culler to itself, so that its ids outlast other passes.
  const creating = [
    createTransformer(device, options),
    createCuller(device, options),
    createCuller(device, options),
    createInstancePacker(device),
  ] as const;
  const memory = createMemory(device, options.label);
  const destroy = () => {
    memory.destroy();
    for (const made of creating)
      made.then(
        (pass) => pass.destroy(),
        () => {},
      );
  };
  const [transformer, mainCuller, otherCuller, packer] = await Promise.all(creating).catch((error) => {
    destroy();
    throw error;
  });
  const local = { buffer: memory.storage('geometry bounds', 48) };
  const allZero = { buffer: memory.storage('bounds index', 4 * capacity) };
  let transformed: unknown[] = [];

  /** Submits the work for one render pass, which must be submitted next. */
  function submit({ view, main, bounds, matrices, sources, calls }: Batch): void {
    const count = calls[0].instanceCount;
    const encoder = device.createCommandEncoder({ label: options.label });
    const { copy, changed } = packer.refresh(encoder, matrices);
    for (const source of sources) if (source.buffer !== matrices.buffer) packer.refresh(encoder, source);
    const inputs = [bounds, copy, count];
    if (changed || inputs.some((input, k) => input !== transformed[k])) {
      device.queue.writeBuffer(local.buffer, 0, bounds);
      // An engine's shaders never look at an instance matrix's last row.
      transformer.encode(encoder, {
        volumes: local,
        volumeCount: 1,
        boundsIndex: allZero,
        matrices: { buffer: copy },
        count,
        ignoreLastRow: true,
      });
      transformed = inputs;
    }
    const culler = main ? mainCuller : otherCuller;
    culler.encode(encoder, { volumes: transformer.volumes, count, views: [view] });
    packer.encode(encoder, sources, calls, culler.visible[0], culler.visibleCounts[0]);
    device.queue.submit([encoder.finish({ label: options.label })]);
  }

  return { capacity, packer, submit, destroy, readVisible: async () => (await mainCuller.read()).visible[0] };
}
