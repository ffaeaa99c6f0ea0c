// What the stock materials' vertex shaders look like.
import type { Pipeline } from '../../engines/pipeline.js';
import { stockPlacementOf } from '../../engines/shader/placement.js';
import { tracePosition } from '../../engines/shader/trace.js';
import type { Placement } from '../../engines/types.js';
import { REASONS } from './reasons.js';

/** Code that moves vertices by more than `maxDisplacement` is meant for. */
const REFUSED_PATTERNS: [RegExp, string][] = [
  [/\bVATInfluence\b/, REASONS.baked],
  [/\bfinalWorld\s*=\s*finalWorld\s*\*\s*influence\b/, REASONS.skinning],
  [/\bpositionUpdated\s*=[^;]*\bmorphTargetInfluences\b/, REASONS.morphs],
  [/\boffsetPosition\s*:\s*vec3f\s*=\s*positionUpdated\s*\+/, REASONS.outline],
];

const KNOWN_STATEMENTS = {
  'worldPos=vec4f(worldPos.xyz-vNormalW*normalBiasSM,worldPos.w)': 'normalBias',
  'vertexOutputs.position+=vec4f(scene.taaJitter*vertexOutputs.position.w,0.0,0.0)': 'jitter',
  'vertexOutputs.position.y=vertexOutputs.position.y*internals.yFactor_': 'flip',
};

const NAMES = {
  viewProjection: /^(scene|uniforms)\.viewProjection$/,
  model: /^(mesh|uniforms)\.world$/,
};

/** How a vertex shader that can be culled places its vertices. */
export interface VertexShader extends Placement {
  /** Whether these matrices are loose uniforms, and not in the blocks of the mesh and the scene. */
  hasLooseWorld: boolean;
  hasLooseViewProjection: boolean;
  isShadow: boolean;
  hasNormalBias: boolean;
  hasJitter: boolean;
  hasFlip: boolean;
  /** As for cascades, shadow bias and logarithmic depth. */
  changesDepth: boolean;
}

const shaders = /* @__PURE__ */ new WeakMap<Pipeline, VertexShader | string>();

/** A string says why its draws cannot be culled. */
export function vertexShaderOf(pipeline: Pipeline): VertexShader | string {
  let shader = shaders.get(pipeline);
  if (!shader) {
    shader = readVertexShader(pipeline.vertexCode);
    shaders.set(pipeline, shader);
  }
  return shader;
}

export function readVertexShader(code: string): VertexShader | string {
  for (const [pattern, reason] of REFUSED_PATTERNS) if (pattern.test(code)) return reason;
  const trace = tracePosition(code, KNOWN_STATEMENTS);
  // The engine renames an integer attribute.
  const position = trace.inputs.has('_int_position_') ? '_int_position_' : 'position';
  const placement = stockPlacementOf(trace, { ...NAMES, position }, REASONS.foreign);
  if (typeof placement === 'string') return REASONS.foreign;
  const { moves, afterwards, model, viewProjection } = placement;
  // Only a plugin's change to `positionUpdated` or `worldPos` counts as a displacement.
  const isStock = /\bvar positionUpdated\b/.test(code) && trace.steps.every(({ kind }) => kind !== 'other');
  if ((moves !== 'never' && !isStock) || !/^(flip)?,?(jitter)?$/.test(afterwards.join())) return REASONS.foreign;
  return {
    ...placement,
    hasLooseWorld: model.startsWith('uniforms.'),
    hasLooseViewProjection: viewProjection.startsWith('uniforms.'),
    isShadow: code.includes('biasAndScaleSM'),
    hasNormalBias: code.includes('normalBiasSM'),
    hasJitter: afterwards.includes('jitter'),
    hasFlip: afterwards.includes('flip'),
  };
}
