// For engines whose stock shaders return `viewProjection × model × instance × position`.
import { REASONS } from '../reasons.js';
import type { Placement } from '../types.js';
import type { Trace } from './trace.js';

/** The names that a shader may have for these. */
export interface StockNames {
  position: string;
  viewProjection: RegExp;
  model: RegExp;
}

export interface StockPlacement extends Placement {
  /** The uniforms that it uses for them. */
  viewProjection: string;
  model: string;
  changesDepth: boolean;
  /** The known statements that follow the projection, the last first. */
  afterwards: string[];
}

/** `foreign` is the reason for a shader that does not end as the stock ones do. */
export function stockPlacementOf(trace: Trace, names: StockNames, foreign: string): StockPlacement | string {
  const { origin, inputs, reads, instanceMatrices } = trace;
  const start = trace.steps.findIndex(({ kind }) => kind !== 'known' && kind !== 'depth');
  const outer = trace.steps.slice(0, start);
  const [projection, ...inner] = trace.steps.slice(start);
  if (start < 0 || projection.kind !== 'uniform' || !names.viewProjection.test(projection.name)) return foreign;
  const [model, ...otherModels] = [...reads].filter((name) => names.model.test(name));
  if (instanceMatrices.length === 0) return REASONS.matrixLayout;
  if (!model || otherModels.length > 0) return foreign;
  if (new Set(instanceMatrices.map(String)).size > 1) return foreign;

  const way = inner.flatMap((step) => (step.kind === 'known' ? [] : step.kind === 'uniform' ? step.name : step.kind));
  const isExact = origin === names.position && way.join(' ') === `${model} instance`;
  return {
    inputs,
    position: names.position,
    matrix: instanceMatrices[0],
    moves: isExact ? 'never' : way[0] === model ? 'locally' : 'anywhere',
    usesLastRow: true,
    viewProjection: projection.name,
    model,
    changesDepth: outer.some(({ kind }) => kind === 'depth'),
    afterwards: outer.flatMap((step) => (step.kind === 'known' ? step.name : [])),
  };
}
