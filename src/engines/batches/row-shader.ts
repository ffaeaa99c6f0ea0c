// Rewrites an engine's shaders to take some uniforms from a row of vertex inputs, one row for each instance. All else stays
// as the engine wrote it, so each vertex and pixel comes from the same numbers by the same steps. Vertex inputs work on
// every device, so a row is read from a storage buffer only if it is too long for them.
import { roundUp } from '../../gpu/device.js';

export const FLOATS_IN = { f32: 1, vec2f: 2, vec3f: 3, vec4f: 4, mat3x3f: 9, mat4x4f: 16 };
export type RowType = keyof typeof FLOATS_IN;

export interface RowMember {
  /** As the shaders name it, such as `object.color`. */
  uniform: string;
  type: RowType;
  /** The word at which it starts. */
  at: number;
}

/** A row has the first words of the object's row in the table, then its material's numbers, and then its own. */
export interface RowLayout {
  members: RowMember[];
  objectWords: number;
  materialWords: number;
  ownWords: number;
  /** Whether the shaders read it from a storage buffer. Its last word, which says where it starts, is then their only input. */
  isInStorage: boolean;
}

export interface ShaderPair {
  vertexCode: string;
  fragmentCode: string;
}

/** These take places among the varyings too. Clip distances may take two. */
const COUNTED_BUILT_INS = /@builtin\(\s*(front_facing|sample_index|sample_mask|primitive_index|clip_distances)/g;
const ENTRY = /(@(?:vertex|fragment)\s+fn\s+\w+\s*\()([\s\S]*?)(\)\s*(?:->\s*(\w+)\s*)?\{)/;

/** In words. */
export const strideOf = ({ objectWords, materialWords, ownWords, isInStorage }: RowLayout) =>
  roundUp(objectWords + materialWords + ownWords + Number(isInStorage), 4);

const patternOf = ({ uniform }: RowMember) => new RegExp(String.raw`\b${uniform.replace('.', '\\.')}\b`, 'g');
const usedIn = (code: string, { members }: RowLayout) => members.filter((member) => patternOf(member).test(code));
const wordsOf = ({ at, type }: RowMember) => Array.from({ length: FLOATS_IN[type] }, (_, k) => at + k);

/** The words of a row that a shader needs as inputs. */
function inputWordsOf(code: string, layout: RowLayout): number[] {
  const words = [...new Set(usedIn(code, layout).flatMap(wordsOf))];
  return layout.isInStorage && words.length > 0 ? [strideOf(layout) - 1] : words;
}

const inputWord = (word: number) => `rowInput${word >> 2}[${word & 3}]`;
const structNamed = (name: string) => new RegExp(String.raw`(struct\s+${name}\s*\{)([^}]*)`);

function firstFreeLocation(declarations: string): number {
  return 1 + Math.max(-1, ...Array.from(declarations.matchAll(/@location\(\s*(\d+)/g), ([, number]) => Number(number)));
}

/** Null unless the vertex shader returns a struct, and both have entry points. */
function freeLocationsIn({ vertexCode, fragmentCode }: ShaderPair) {
  const [, , parameters, , result] = ENTRY.exec(vertexCode) ?? [];
  const varyings = result && structNamed(result).exec(vertexCode)?.[2];
  if (!varyings || !ENTRY.test(fragmentCode)) return null;
  return { result, input: firstFreeLocation(parameters), varying: firstFreeLocation(varyings) };
}

/** Whether some shaders have the inputs and the varyings for a row. It also takes one more vertex buffer. */
export function hasRoomForRow(shaders: ShaderPair, layout: RowLayout, limits: GPUSupportedLimits) {
  const free = freeLocationsIn(shaders);
  if (!free) return false;
  const builtIns = (shaders.vertexCode + shaders.fragmentCode).match(COUNTED_BUILT_INS) ?? [];
  const taken = free.varying + builtIns.length + Number(builtIns.join().includes('clip_distances'));
  return (
    free.input + (layout.isInStorage ? 1 : strideOf(layout) / 4) <= limits.maxVertexAttributes &&
    taken + inputWordsOf(shaders.fragmentCode, layout).length / 4 <= limits.maxInterStageShaderVariables
  );
}

/** Whether shaders with so many bind groups can take one more, with a storage buffer for both stages. */
export function hasRoomForStorage(
  { vertexCode, fragmentCode }: ShaderPair,
  groups: number,
  limits: GPUSupportedLimits,
) {
  const taken = (vertexCode + fragmentCode).match(/var<\s*storage/g)?.length ?? 0;
  const { maxStorageBuffersInVertexStage, maxStorageBuffersPerShaderStage, maxBindGroups } = limits;
  return groups < maxBindGroups && taken < (maxStorageBuffersInVertexStage ?? maxStorageBuffersPerShaderStage);
}

/** Gives an entry point more inputs, and sets a variable from them for each member that the code uses. */
function takingRow(code: string, layout: RowLayout, inputs: string[], wordIn: (word: number) => string): string {
  const members = usedIn(code, layout);
  const { isInStorage } = layout;
  const read = (word: number) => (isInStorage ? `rowWords[${wordIn(strideOf(layout) - 1)} + ${word}u]` : wordIn(word));
  const settings = members.map((member, k) => {
    const floats = wordsOf(member).map((word) => `bitcast<f32>(${read(word)})`);
    return `\n  rowMember${k} = ${member.type}(${floats.join(', ')});`;
  });
  const renamed = members.reduce((text, member, k) => text.replace(patternOf(member), `rowMember${k}`), code);
  const withInputs = renamed.replace(ENTRY, (_, start, parameters, end) => {
    const all = [...inputs, parameters].filter((each) => each.trim());
    return start + all.join(', ') + end + settings.join('');
  });
  return withInputs + members.map(({ type }, k) => `\nvar<private> rowMember${k}: ${type};`).join('');
}

/** The shaders must have room for the row, and no comments. `group` is their first free one. Also gives the layout of the row's vertex buffer. */
export function withRow(
  shaders: ShaderPair,
  layout: RowLayout,
  group: number,
): ShaderPair & { buffer: GPUVertexBufferLayout } {
  const { result, input, varying } = freeLocationsIn(shaders) as NonNullable<ReturnType<typeof freeLocationsIn>>;
  const passedOn = inputWordsOf(shaders.fragmentCode, layout);
  const quads = [...new Set([...inputWordsOf(shaders.vertexCode, layout), ...passedOn].map((word) => word >> 2))];
  const inputs = quads.map((quad, k) => `@location(${input + k}) rowInput${quad}: vec4u`);
  const varyings = Array.from(
    { length: Math.ceil(passedOn.length / 4) },
    (_, k) => `@location(${varying + k}) @interpolate(flat, either) rowVarying${k}: vec4u`,
  );
  const varyingWord = (word: number) => `rowVarying${passedOn.indexOf(word) >> 2}[${passedOn.indexOf(word) & 3}]`;
  const passing = passedOn.map((word) => `withRow.${varyingWord(word)} = ${inputWord(word)}; `).join('');

  const entryAt = shaders.vertexCode.search(ENTRY);
  const declarations = shaders.vertexCode
    .slice(0, entryAt)
    .replace(structNamed(result), (_, start, fields) => start + [...varyings, fields].join(',\n'));
  const entry = shaders.vertexCode
    .slice(entryAt)
    .replace(/\breturn\s+(\w+)\s*;/g, `{ var withRow = $1; ${passing}return withRow; }`);
  const attributes = quads.map((quad, k) => ({ shaderLocation: input + k, offset: 16 * quad, format: 'uint32x4' }));
  const storage = layout.isInStorage ? `\n@group(${group}) @binding(0) var<storage> rowWords: array<u32>;` : '';
  return {
    vertexCode: takingRow(declarations + entry, layout, inputs, inputWord) + storage,
    fragmentCode: takingRow(shaders.fragmentCode, layout, varyings, varyingWord) + storage,
    buffer: { arrayStride: 4 * strideOf(layout), stepMode: 'instance', attributes: attributes as GPUVertexAttribute[] },
  };
}
