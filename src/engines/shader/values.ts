// What is known of a value in a vertex shader. Only products of matrices and a position are understood. All else is
// unknown, so unfamiliar code can lose culling, but never a visible instance.
import type { Module } from './parse.js';

/** One thing that is done to a point. */
export type Step =
  /** A product with a uniform matrix, such as `render.cameraViewMatrix`. */
  | { kind: 'uniform'; name: string }
  /** A product with a matrix from four vertex inputs or four `TEXEL`s, or from one buffer at the instance index. */
  | { kind: 'instance'; inputs: string[] }
  /** A product with some other matrix. */
  | { kind: 'other' }
  /** `vec4(point.xyz, 1)`. */
  | { kind: 'resetW' }
  /** An assignment to z alone. */
  | { kind: 'depth' }
  /** A statement that the engine's adapter knows by this name. */
  | { kind: 'known'; name: string };

export interface Point {
  /** In the order of a written product: the last is applied first. */
  steps: Step[];
  /** The vertex input that the steps start from; null if they start from something unknown. */
  origin: string | null;
}

type Shape =
  | { kind: 'unknown' | 'instanceIndex' }
  | { kind: 'number'; value: number }
  | { kind: 'struct'; members: Map<string, Value> }
  /** A vertex input with `size` components, or a texel. */
  | { kind: 'input'; name: string; size: number }
  /** A bound buffer, or a part of one. */
  | { kind: 'resource'; name: string; type: string }
  | { kind: 'matrix'; steps: Step[] }
  | ({ kind: 'vec3' | 'vec4' } & Point);

/** `reads` has the names of the inputs, buffers and uniforms that went into it, and each matrix made of inputs. */
export type Value = Shape & { reads: ReadonlySet<string | Step> };

/** Stands among the inputs for whatever is loaded from a texture. */
export const TEXEL = 'textureLoad';

const isMatrixType = (type: string) => /^mat4x4(f|<f32>)?$/.test(type);
const readsOf = (values: Value[]) => new Set(values.flatMap(({ reads }) => [...reads]));

export const unknownFrom = (values: Value[]): Value => ({ kind: 'unknown', reads: readsOf(values) });

/** A matrix stays one, so that the products around it can still be followed. */
export function obscured(type: string, values: Value[]): Value {
  const reads = readsOf(values);
  const isMatrix = isMatrixType(type) || values[0]?.kind === 'matrix';
  return isMatrix ? { kind: 'matrix', steps: [{ kind: 'other' }], reads } : { kind: 'unknown', reads };
}

export function inputValue(name: string, size: number): Value {
  const reads = new Set([name]);
  return size === 3 ? { kind: 'vec3', steps: [], origin: name, reads } : { kind: 'input', name, size, reads };
}

export function resourceValue(name: string, type: string): Value {
  const reads = new Set([name.split('.')[0], name]);
  if (isMatrixType(type)) return { kind: 'matrix', steps: [{ kind: 'uniform', name }], reads };
  return { kind: 'resource', name, type, reads };
}

function instanceMatrix(inputs: string[], parts: Value[]): Value {
  const step: Step = { kind: 'instance', inputs };
  return { kind: 'matrix', steps: [step], reads: readsOf(parts).add(step) };
}

export function memberOf({ structs }: Module, value: Value, name: string): Value {
  const { reads } = value;
  if (value.kind === 'struct') return value.members.get(name) ?? unknownFrom([]);
  if (value.kind === 'resource') {
    const member = structs.get(value.type)?.find((each) => each.name === name);
    if (member) return resourceValue(`${value.name}.${name}`, member.type);
  }
  if (name !== 'xyz') return unknownFrom([value]);
  if (value.kind === 'input' && value.size === 4) return { kind: 'vec3', steps: [], origin: value.name, reads };
  if (value.kind !== 'vec4') return value.kind === 'vec3' ? value : unknownFrom([value]);
  const wIsOne = value.steps.length === 0 || value.steps[0].kind === 'resetW';
  return { ...value, kind: 'vec3', steps: wIsOne ? value.steps : [{ kind: 'resetW' }, ...value.steps] };
}

export function elementOf(value: Value, index: Value): Value {
  const elementType = (value.kind === 'resource' && /^array<([^,]*)(,.*)?>$/.exec(value.type)?.[1]) || '';
  if (value.kind === 'resource' && isMatrixType(elementType) && index.kind === 'instanceIndex')
    return instanceMatrix([value.name.split('.')[0]], [value]);
  return obscured(elementType, [unknownFrom([value, index])]);
}

export function productOf(left: Value, right: Value): Value {
  const reads = readsOf([left, right]);
  if (left.kind !== 'matrix') return { kind: 'unknown', reads };
  if (right.kind === 'matrix' || right.kind === 'vec4')
    return { ...right, steps: [...left.steps, ...right.steps], reads };
  // If the right is no vector, then neither is the product, and it cannot end up as a position.
  return { kind: 'vec4', steps: left.steps, origin: null, reads };
}

/** The result of a built-in function or a constructor. */
export function builtInResult(name: string, parts: Value[]): Value {
  const reads = readsOf(parts);
  if (name === TEXEL) return { kind: 'input', name, size: 0, reads: reads.add(TEXEL) };
  const inputs = parts.flatMap((part) => (part.kind === 'input' ? part.name : []));
  if (isMatrixType(name) && parts.length === 4 && inputs.length === 4) return instanceMatrix(inputs, parts);

  const size = Number(/^vec(\d)(f|<f32>)?$/.exec(name)?.[1]);
  const [first, second] = parts;
  const endsIn = (value: number) => parts.length === 2 && second.kind === 'number' && second.value === value;
  // With one argument, a constructor only turns integers into floats.
  if (parts.length === 1 && (first.kind === `vec${size}` || (first.kind === 'input' && first.size === size)))
    return first;
  if (size === 4 && endsIn(1))
    return first.kind === 'vec3' ? { ...first, kind: 'vec4' } : { kind: 'vec4', steps: [], origin: null, reads };
  if (size === 3 && endsIn(0) && first.kind === 'input' && first.size === 2)
    return { kind: 'vec3', steps: [], origin: first.name, reads };
  return obscured(name, [unknownFrom(parts)]);
}
