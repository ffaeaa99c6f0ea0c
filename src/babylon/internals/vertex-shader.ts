// Reads a vertex shader, to see whether it places vertices with the statements of the stock materials.
import { REASONS } from '../reasons.js';
import { compact, type Write, writesIn } from '../wgsl-writes.js';
import type { Effect } from './engine.js';

/** Code that has a more helpful reason than `foreign`. */
const REFUSED_PATTERNS: [RegExp, string][] = [
  [/\binstanceIndex\b(?!:)/, REASONS.instanceId],
  [/\bVATInfluence\b/, REASONS.baked],
  [/\bfinalWorld=finalWorld\*influence\b/, REASONS.skinning],
  [/\bpositionUpdated=[^;]*\bmorphTargetInfluences\b/, REASONS.morphs],
  [/\boffsetPosition:vec3f=positionUpdated\+/, REASONS.outline],
];

/** The copying of inputs at the top of `main`, where integer attributes also become floats. */
const COPIED_INPUT =
  /(?<=[;{])(?:vertexInputs_?=input|vertexInputs\.(\w+)=(?:vertexInputs_\.\1|[\w<>]+\(vertexInputs_\._int_\1_\)));/g;
/** Glow layers set the position by way of a varying. */
const BY_VARYING = /vertexOutputs\.vPosition=([^;]*);vertexOutputs\.position=vertexOutputs\.vPosition;/;

const VERTEX = 'finalWorld*vec4f(positionUpdated,1.0)';
const RAW_VERTEX = 'finalWorld*vec4f(vertexInputs.position,1.0)';
const BLOCKS = ['scene', 'uniforms'] as const;

/** The statements by which stock shaders place a vertex, in their order. Each step has its spellings. */
const STEPS = {
  position: ['var positionUpdated:vec3f=vertexInputs.position'],
  instance: [
    'var finalWorld=mat4x4<f32>(vertexInputs.world0,vertexInputs.world1,vertexInputs.world2,vertexInputs.world3)',
  ],
  world: ['finalWorld=mesh.world*finalWorld', 'finalWorld=uniforms.world*finalWorld'],
  worldPosition: [VERTEX, `vec4f(${VERTEX})`, RAW_VERTEX].map((value) => `var worldPos:vec4f=${value}`),
  normalBias: ['worldPos=vec4f(worldPos.xyz-vNormalW*normalBiasSM,worldPos.w)'],
  projection: BLOCKS.flatMap((block) =>
    ['worldPos', VERTEX, RAW_VERTEX].map((value) => `vertexOutputs.position=${block}.viewProjection*${value}`),
  ),
  jitter: ['vertexOutputs.position+=vec4f(scene.taaJitter*vertexOutputs.position.w,0.0,0.0)'],
  flip: ['vertexOutputs.position.y=vertexOutputs.position.y*internals.yFactor_'],
  end: ['return vertexOutputs'],
};
type Step = keyof typeof STEPS;
const STEP_ORDER = Object.keys(STEPS) as Step[];

// The variables that decide where a vertex goes.
const WATCHED_EVERYWHERE = /^(?:vertexInputs_?(?:$|\.position|\.world\d)|vertexOutputs(?:$|\.position\b))/;
const WATCHED_IN_MAIN = /^(?:return|scene|mesh|uniforms|internals)$/;
const WATCHED_UNTIL_PROJECTION = /^(?:positionUpdated|finalWorld|worldPos)\b/;

/** How a vertex shader that can be culled places its vertices. */
export interface VertexShader {
  /** Whether these matrices are loose uniforms, and not in the blocks of the mesh and the scene. */
  hasLooseWorld: boolean;
  hasLooseViewProjection: boolean;
  hasNormalBias: boolean;
  hasJitter: boolean;
  /** Whether it sets the depth itself, as for cascades, shadow bias and logarithmic depth. */
  changesDepth: boolean;
  /** Whether a plugin moves the vertex before the instance's matrix, and after the mesh's. */
  movesLocally: boolean;
  movesInWorld: boolean;
}

/** The engine's `ShaderLanguage.WGSL`. */
const WGSL = 1;

const shaders = /* @__PURE__ */ new WeakMap<object, VertexShader | string>();

/** A string says why its draws cannot be culled. */
export function vertexShaderOf({
  _pipelineContext: { sources, shaderProcessingContext },
}: Effect): VertexShader | string {
  let shader = shaders.get(sources);
  if (!shader) {
    shader = shaderProcessingContext.shaderLanguage === WGSL ? readShader(sources.vertex) : REASONS.glsl;
    shaders.set(sources, shader);
  }
  return shader;
}

/** Accepts a shader only if each statement that can affect a vertex's place is one that is understood. */
function readShader(source: string): VertexShader | string {
  const code = compact(source).replace(COPIED_INPUT, '').replace(BY_VARYING, 'vertexOutputs.position=$1;');
  for (const [pattern, reason] of REFUSED_PATTERNS) if (pattern.test(code)) return reason;

  const found: Partial<Record<Step, string>> = {};
  const changes = { changesDepth: false, movesLocally: false, movesInWorld: false };
  const matters = ({ target, isInMain }: Write) =>
    WATCHED_EVERYWHERE.test(target) ||
    (isInMain && (WATCHED_IN_MAIN.test(target) || (!found.projection && WATCHED_UNTIL_PROJECTION.test(target))));
  let stepsTaken = 0;
  for (const write of writesIn(code)) {
    if (!matters(write)) continue;
    const { text, target, isCertain } = write;
    const index = STEP_ORDER.findIndex((step) => STEPS[step].includes(text));
    if (index >= stepsTaken && isCertain) {
      found[STEP_ORDER[index]] = text;
      stepsTaken = index + 1;
    } else if (target === 'vertexOutputs.position.z') changes.changesDepth = true;
    else if (found.position && /^positionUpdated\b/.test(target)) changes.movesLocally = true;
    else if (found.worldPosition && /^worldPos\b/.test(target)) changes.movesInWorld = true;
    else return REASONS.foreign;
  }
  if (!found.instance || !found.world || !found.projection) return REASONS.foreign;
  // A name that no step declared could be anything.
  const placing = `${found.worldPosition};${found.projection}`;
  if (placing.includes('positionUpdated') && !found.position) return REASONS.foreign;
  if (placing.includes('worldPos') && !found.worldPosition) return REASONS.foreign;
  return {
    ...changes,
    hasLooseWorld: found.world.includes('uniforms.'),
    hasLooseViewProjection: found.projection.includes('uniforms.'),
    hasNormalBias: code.includes('normalBiasSM'),
    hasJitter: found.jitter !== undefined,
  };
}
