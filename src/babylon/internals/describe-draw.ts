// A draw is judged by what is bound for it, so no kind of pass needs code of its own.
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Placement } from '../../engines/view.js';
import { REASONS } from '../reasons.js';
import type { Engine } from './engine.js';
import type { Inputs } from './inputs.js';
import { placementOf } from './placement.js';
import { vertexShaderOf } from './vertex-shader.js';

/** One draw call of a mesh's thin instances. */
export interface Draw {
  mesh: Mesh;
  count: number;
  /** With an index, these count indices. */
  vertexCount: number;
  firstVertex: number;
  inputs: Inputs;
  /** Its arrays hold only until the draw is recorded. */
  placement: Placement;
  /** The farthest that a plugin moves a vertex in the mesh's space. */
  padding: number;
  /** Whether what is out of view now is sure to be so when the draw runs. */
  maySkip: boolean;
}

/** Describes the draw that the engine is about to record. A string says why it cannot be culled. */
export function describeDraw(
  engine: Engine,
  { mesh, count, vertexCount, firstVertex }: Pick<Draw, 'mesh' | 'count' | 'vertexCount' | 'firstVertex'>,
  maxDisplacement: number | undefined,
  inputsOf: (mesh: Mesh) => Inputs | string,
): Draw | string {
  const { _currentDrawContext: context, _currentEffect: effect } = engine;
  if (engine.snapshotRendering) return REASONS.snapshot;
  if (context._externalIndirectDrawBuffer) return REASONS.indirect;
  if (context._enableIndirectDrawInCompatMode && context.indirectDrawBuffer) return REASONS.indirect;
  const shader = vertexShaderOf(effect);
  if (typeof shader === 'string') return shader;
  if ((shader.movesLocally || shader.movesInWorld) && maxDisplacement === undefined) return REASONS.displaced;
  const inputs = inputsOf(mesh);
  if (typeof inputs === 'string') return inputs;
  const placement = placementOf(engine, mesh, shader, maxDisplacement ?? 0);
  if (!placement) return REASONS.uniforms;

  const padding = shader.movesLocally ? (maxDisplacement ?? 0) : 0;
  // An upload later in the frame lands before this draw runs. And a pipeline that is made in the background must be asked
  // for as early as ever, or the mesh would be missing when it comes into view.
  const maySkip = !inputs.areUpdatable && !engine.asynchronousPipelineCreation;
  return { mesh, count, vertexCount, firstVertex, inputs, placement, padding, maySkip };
}
