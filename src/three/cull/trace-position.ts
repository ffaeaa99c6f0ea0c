// Follows a vertex shader that three.js wrote, from its inputs to the position that it returns. Only products of
// matrices are understood. All else is "unknown", so unfamiliar code can lose culling but never a visible instance.

/** One thing that is done to a point. */
export type Step =
  /** A product with a uniform matrix, such as `render.cameraViewMatrix`. */
  | { kind: 'uniform'; name: string }
  /** A product with a matrix from four vertex inputs or four `TEXEL`s, or from one buffer at the instance index. */
  | { kind: 'instance'; inputs: string[] }
  /** A product with some other matrix. */
  | { kind: 'other' }
  /** `vec4(point.xyz, 1)`. */
  | { kind: 'resetW' };

export interface Trace {
  /** In the order of a written product: the last is applied first. */
  steps: Step[];
  /** Whether the steps start from the `position` input itself, and not from something unknown. */
  fromPosition: boolean;
  /** The vertex inputs and buffers that the result may be computed from. */
  inputs: Set<string>;
}

type Point = Pick<Trace, 'steps' | 'fromPosition'>;
type Value =
  | { kind: 'unknown' }
  | { kind: 'matrix'; steps: Step[] }
  | ({ kind: 'vec3' | 'vec4' } & Point)
  /** A `position` input that has two or four components. */
  | { kind: 'position2' | 'position4' }
  | { kind: 'input'; name: string };

const UNKNOWN: Value = { kind: 'unknown' };
const OTHER_MATRIX: Value = { kind: 'matrix', steps: [{ kind: 'other' }] };
const POSITION: Value = { kind: 'vec3', steps: [], fromPosition: true };
const POSITIONS: Record<string, Value> = { 2: { kind: 'position2' }, 3: POSITION, 4: { kind: 'position4' } };

/** Stands among the inputs for whatever is loaded from a texture. */
export const TEXEL = 'textureLoad';

const OUTPUT = 'varyings.builtinClipSpace';
const NAMES = /(?:varyings\.)?\b[A-Za-z_]\w*/g;
const WHOLE_ASSIGNMENT = /^(?:(?:var|let|const) )?((?:varyings\.)?\w+)(?: ?: [^=]+)? = (.*)$/s;
const BEFORE_ASSIGNMENT = /^.*[^=!<>]=(?!=)/s;

export function tracePosition(vertexShader: string): Trace {
  const code = vertexShader.replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, '');
  const main = /^(.*)@vertex\s+fn main\((.*?)\) -> VaryingsStruct \{(.*)return varyings;\s*\}\s*$/s.exec(code);
  const nothing = { steps: [], fromPosition: false, inputs: new Set<string>() };
  if (!main || /\breturn\b/.test(main[3])) return nothing;
  const [, header, parameters, body] = main;

  const values = declaredValues(header, parameters);
  const buffers = [...header.matchAll(/var<(?:uniform|storage[^>]*)> (\w+)/g)];
  const sources = [...buffers, ...parameters.matchAll(/(\w+) :/g)].map(([, name]) => name).concat(TEXEL);
  const inputs = new Map(sources.map((name) => [name, new Set([name])]));
  const escaped = escapedNames(header, body);
  if (escaped.has('varyings')) return nothing;

  const matrices = new Set([...code.matchAll(/\bvar(?:<private>)? (\w+) : mat4x4<f32>/g)].map(([, name]) => name));

  let depth = 0;
  for (const [, text, end] of body.matchAll(/\s*([^;{}]*)([;{}])/g)) {
    const statement = text.trim();
    // What is assigned in a branch or a loop, or only in part, is unknown from there on.
    const whole = depth === 0 && end === ';' && !statement.startsWith('for ') && WHOLE_ASSIGNMENT.exec(statement);
    const value = whole ? evaluate(whole[2], values) : UNKNOWN;
    const read = namesIn(whole ? whole[2] : statement).flatMap((name) => [...(inputs.get(name) ?? [])]);
    for (const name of whole ? [whole[1]] : assignedNames(statement)) {
      if (name === 'varyings') return nothing;
      const isUnknown = escaped.has(name) || value.kind === 'unknown';
      values.set(name, isUnknown ? (matrices.has(name) ? OTHER_MATRIX : UNKNOWN) : value);
      inputs.set(name, new Set(read));
    }
    depth += Number(end === '{') - Number(end === '}');
  }
  const result = values.get(OUTPUT);
  const { steps, fromPosition } = result?.kind === 'vec4' ? result : nothing;
  return { steps, fromPosition, inputs: inputs.get(OUTPUT) ?? nothing.inputs };
}

function namesIn(code: string): string[] {
  return code.match(NAMES) ?? [];
}

/** The variables that a statement may write to. An index is only read. */
function assignedNames(statement: string): string[] {
  return namesIn(BEFORE_ASSIGNMENT.exec(statement)?.[0].replace(/\[[^[\]]*\]/g, '') ?? '');
}

/** The variables that could change out of sight: in another function, or through a pointer. */
function escapedNames(header: string, body: string): Set<string> {
  const globals = new Set([...header.matchAll(/var<private> (\w+)/g)].map(([, name]) => name));
  const functions = /\bfn .*/s.exec(header)?.[0] ?? '';
  const written = functions.split(/[;{}]/).flatMap(assignedNames);
  const pointedAt = [...`${functions}${body}`.matchAll(/[(,=]\s*&[\s(]*([\w.]+)/g)].map(([, name]) => namesIn(name)[0]);
  return new Set([...written.filter((name) => globals.has(name.split('.')[0])), ...pointedAt]);
}

/** What the uniform matrices, the arrays of matrices and the vertex inputs stand for. */
function declaredValues(header: string, parameters: string): Map<string, Value> {
  const values = new Map<string, Value>();
  for (const [, struct, members] of header.matchAll(/struct (\w+)Struct \{([^}]*)\}/g)) {
    for (const [, member] of members.matchAll(/(\w+) : mat4x4<f32>/g)) {
      const name = `${struct}.${member}`;
      values.set(name, { kind: 'matrix', steps: [{ kind: 'uniform', name }] });
    }
    if (members.includes('value : array< mat4x4<f32>'))
      values.set(`${struct}.value[ instanceIndex ]`, {
        kind: 'matrix',
        steps: [{ kind: 'instance', inputs: [struct] }],
      });
  }
  for (const [, name, size] of parameters.matchAll(/(\w+) : vec(\d)</g))
    values.set(name, name === 'position' ? POSITIONS[size] : { kind: 'input', name });
  return values;
}

function evaluate(text: string, values: Map<string, Value>): Value {
  const expression = text.trim();
  const factors = splitOutsideBrackets(expression, '*');
  if (factors.length > 1) return factors.map((factor) => evaluate(factor, values)).reduce(multiply);
  if (expression.endsWith('.xyz')) return xyzOf(evaluate(expression.slice(0, -'.xyz'.length), values));

  const [, type, inside] = /^(\w+<f32>|textureLoad)?\((.*)\)$/s.exec(expression) ?? [];
  // In `( a ) + ( b )` the first and last brackets are not a pair, and the split gives nothing.
  const texts = inside === undefined ? [] : splitOutsideBrackets(inside, ',');
  if (texts.length === 0) return values.get(expression) ?? UNKNOWN;
  if (type === TEXEL) return { kind: 'input', name: TEXEL };
  const parts = texts.map((part) => evaluate(part, values));
  return type ? construct(type, parts, texts.at(-1)?.trim()) : parts[0];
}

function construct(type: string, parts: Value[], lastText: string | undefined): Value {
  const [first] = parts;
  const form = `${type} of ${parts.length}`;
  if (form === 'vec4<f32> of 2' && lastText === '1.0')
    return first.kind === 'vec3' ? { ...first, kind: 'vec4' } : { kind: 'vec4', steps: [], fromPosition: false };
  if (form === 'vec3<f32> of 2' && lastText === '0.0' && first.kind === 'position2') return POSITION;
  // With one argument, these only turn integers into floats.
  if (form === 'vec2<f32> of 1' && first.kind === 'position2') return first;
  if (form === 'vec3<f32> of 1' && first.kind === 'vec3') return first;
  if (form === 'vec4<f32> of 1' && first.kind === 'position4') return first;
  if (form === 'mat4x4<f32> of 4' && parts.every((part) => part.kind === 'input'))
    return { kind: 'matrix', steps: [{ kind: 'instance', inputs: parts.map(({ name }) => name) }] };
  return UNKNOWN;
}

function multiply(left: Value, right: Value): Value {
  // If the unknown is no vector, the product cannot be used as one, and is never looked at.
  if (left.kind === 'matrix' && right.kind === 'unknown')
    return { kind: 'vec4', steps: left.steps, fromPosition: false };
  if (left.kind !== 'matrix' || (right.kind !== 'matrix' && right.kind !== 'vec4')) return UNKNOWN;
  return { ...right, steps: [...left.steps, ...right.steps] };
}

function xyzOf(value: Value): Value {
  if (value.kind === 'position4') return POSITION;
  if (value.kind !== 'vec4') return value.kind === 'vec3' ? value : UNKNOWN;
  const wIsOne = value.steps.length === 0 || value.steps[0].kind === 'resetW';
  return { ...value, kind: 'vec3', steps: wIsOne ? value.steps : [{ kind: 'resetW' }, ...value.steps] };
}

/** Empty if a bracket closes that was not opened. */
function splitOutsideBrackets(text: string, separator: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const character of text) {
    depth += Number('(['.includes(character)) - Number(')]'.includes(character));
    if (depth < 0) return [];
    if (depth === 0 && character === separator) parts.push('');
    else parts[parts.length - 1] += character;
  }
  return parts;
}
