import { DrawIndexedArgs } from '../../shaders/lib/outputs.wgsl';
import { countUpTo, createCounter } from '../gpu/count.js';
import { INDIRECT } from '../gpu/device.js';
import { buildPass } from '../gpu/pass.js';
import { ANY_SPAN, bindSpan, type Span } from '../gpu/span.js';
import { type Packing, packItems } from '../pack/pack-items.js';

/** The most per-instance buffers, and draw calls, that one render pass may have for one mesh. */
export const MAX_SOURCES = 16;
export const MAX_DRAW_CALLS = 256;
export const ARGS_BYTES: number = DrawIndexedArgs.bytes;

const FORGET_AFTER_PASSES = 600;

/** One draw call's vertices or indices, and its instances before culling. */
export interface DrawRange {
  vertexCount: number;
  firstVertex: number;
  instanceCount: number;
}

interface Gathering {
  count: number;
  ids: Span;
  idCount: Span;
  packs: Pick<Packing, 'items' | 'itemBytes' | 'output'>[];
}

/** One of an engine's per-instance buffers. */
export interface Source {
  buffer: GPUBuffer;
  stride: number;
  /** Changes when the contents do; NaN if they may change at any time. */
  version(): number;
}

/** Packs the visible instances of an engine's buffers together, and writes the arguments that draw them. */
export function createInstancePacker(device: GPUDevice) {
  return buildPass(device, 'instance packer', { maxEncodes: 1 }, (pass) => {
    const bindCounted = createCounter(pass, 'instances', 2 ** 31);
    const anyPack = { items: ANY_SPAN, output: ANY_SPAN, itemBytes: 4 };
    const record = pass.recorder(
      (commands, { count, ids, idCount, packs }: Gathering) => {
        const bound = bindCounted(commands, 'count', idCount, []).count;
        const listed = { ids: bindSpan(device, 'ids', ids, 4, count), idCount: countUpTo(count, bound.onGpu) };
        for (const pack of packs) packItems(pass, commands, { ...listed, ...pack });
      },
      [{ count: 1, ids: ANY_SPAN, idCount: ANY_SPAN, packs: Array(MAX_SOURCES).fill(anyPack) }],
    );
    const args = pass.memory.storage('draw arguments', ARGS_BYTES * MAX_DRAW_CALLS, 'draw calls', INDIRECT);
    // Vertex buffers cannot be bound as storage, so each is read through a copy.
    const copies = new Map<GPUBuffer, { copy: GPUBuffer; packed: GPUBuffer; version: number; lastUsed: number }>();
    let passes = 0;

    function copyOf({ buffer }: Source) {
      const setting = 'an instanced attribute';
      const entry = copies.get(buffer) ?? {
        copy: pass.memory.storage('instance copy', buffer.size, setting),
        packed: pass.memory.output('visible instances', buffer.size, setting),
        version: Number.NaN,
        lastUsed: passes,
      };
      entry.lastUsed = passes;
      copies.set(buffer, entry);
      return entry;
    }

    /** Brings a source's copy up to date, and says whether it had to. */
    function refresh(encoder: GPUCommandEncoder, source: Source): { copy: GPUBuffer; changed: boolean } {
      const entry = copyOf(source);
      const changed = entry.version !== source.version();
      if (changed) encoder.copyBufferToBuffer(source.buffer, 0, entry.copy, 0, source.buffer.size);
      entry.version = source.version();
      return { copy: entry.copy, changed };
    }

    /** The sources must have been refreshed. */
    function encode(
      encoder: GPUCommandEncoder,
      sources: Source[],
      calls: DrawRange[],
      ids: Span,
      idCount: Required<Span>,
    ): void {
      const count = calls[0].instanceCount;
      device.queue.writeBuffer(
        args,
        0,
        Uint32Array.from(calls.flatMap((call) => [call.vertexCount, 0, call.firstVertex, 0, 0])),
      );
      for (const call of calls.keys())
        encoder.copyBufferToBuffer(idCount.buffer, idCount.offset, args, call * ARGS_BYTES + 4, 4);
      record(encoder, {
        count,
        ids,
        idCount,
        packs: sources.map((source) => ({
          items: { buffer: copyOf(source).copy },
          output: { buffer: copyOf(source).packed },
          itemBytes: source.stride,
        })),
      });
      passes++;
      for (const [buffer, { copy, packed, lastUsed }] of copies) {
        if (passes - lastUsed < FORGET_AFTER_PASSES) continue;
        [copy, packed].forEach(pass.memory.free);
        copies.delete(buffer);
      }
    }

    return { args, refresh, encode, packedBufferOf: (source: Source) => copyOf(source).packed };
  });
}
