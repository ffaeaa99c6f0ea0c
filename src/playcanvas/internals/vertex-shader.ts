// Reads a vertex shader, to see whether it places vertices by the instance, model and camera matrices.
import { REASONS } from '../reasons.js';
import { createFormulas, isOperand } from '../wgsl-formulas.js';
import type { Shader } from './engine.js';

/** How a vertex shader that can be culled places its vertices. */
interface VertexShader {
  /** The semantics of the instance matrix's columns. */
  columns: string[];
  /** Whether it does more to a vertex than to multiply it by the matrices. */
  movesVertices: boolean;
}

const shaders = /* @__PURE__ */ new WeakMap<Shader, VertexShader | string>();

/** A string says why its draws cannot be culled. */
export function vertexShaderOf(shader: Shader): VertexShader | string {
  const known = shaders.get(shader) ?? readShader(shader.definition);
  shaders.set(shader, known);
  return known;
}

/** Reads the finished text, since chunks and defines can come from the material, the device or a callback. */
function readShader({ shaderLanguage, vshader, attributes = {} }: Shader['definition']): VertexShader | string {
  if (shaderLanguage !== 'wgsl') return REASONS.glsl;
  if (/\b(pcInstanceIndex|instanceIndex|instance_index)\b/.test(vshader)) return REASONS.instanceId;
  const formulas = createFormulas(vshader);
  const matrix = formulas.resultOf('getModelMatrix');
  const names = /^uniform\.matrix_model\*mat4x4(?:f|<f32>)\((\w+),(\w+),(\w+),(\w+)\)$/.exec(matrix)?.slice(1);
  if (!names) return REASONS.noMatrix;

  const projection = 'uniform.matrix_viewProjection*';
  const position = formulas.memberOf('vertexMain', 'position');
  const inWorld = position.slice(projection.length);
  const isProjected = position.startsWith(projection) && isOperand(inWorld);
  if (!isProjected || !['uniform.matrix_model', ...names].every((name) => inWorld.includes(name)))
    return REASONS.ownProjection;
  const isPlain =
    inWorld === `((${matrix})*vec4f(vertex_position.xyz,1.0))` && attributes.vertex_position === 'POSITION';
  return { columns: names.map((name) => attributes[name]), movesVertices: !isPlain };
}
