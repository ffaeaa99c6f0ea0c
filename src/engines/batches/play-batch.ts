import { CALL_WORDS } from '../../../shaders/engines/batches.wgsl';
import type { DrawState } from '../recording/pass.js';
import type { Player } from '../recording/player.js';
import type { Batch, Run } from './batch.js';
import { strideOf } from './row-shader.js';

/** `groups` are those of the draw that it replaces, and any for its rows. */
export function playBatch(
  player: Player,
  groups: DrawState['groups'],
  batch: Batch,
  pipeline: GPURenderPipeline,
): void {
  const { output, hasFirstInstance } = batch.list;
  const { columns } = batch;
  const rowBytes = 4 * strideOf(batch.layout);
  const rowsFrom = (row: number) => ({ buffer: output, offset: 4 * batch.output + row * rowBytes, size: undefined });
  const state: Omit<DrawState, 'pipeline'> = { groups, vertices: [], index: null };
  let bound: Run['vertices'] | undefined;
  let call = 4 * CALL_WORDS * batch.firstRun;
  let firstRow = 0;
  for (const { vertices, index, entryCount } of batch.runs) {
    const isBound = vertices === bound && index === state.index && hasFirstInstance;
    if (!isBound) {
      for (let slot = 0; slot < columns.length; slot++) state.vertices[slot] = vertices[columns[slot]];
      if (!bound || !hasFirstInstance) state.vertices[columns.length] = rowsFrom(firstRow);
      state.index = index;
      bound = vertices;
      player.set(state, pipeline);
    }
    player.drawIndirect(index !== null, output, call);
    call += 4 * CALL_WORDS;
    firstRow += entryCount;
  }
}
