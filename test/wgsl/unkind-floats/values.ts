// WGSL values: a Scalar, an array (a vector, a matrix's columns or an array) or an object (a struct).
// None is ever changed in place, so they can be shared.

export class Scalar {
  /** `type` is 'f32', 'i32', 'u32', 'bool', or 'abstract' for an integer literal without a suffix. */
  constructor(type, value) {
    this.type = type;
    this.value = type === 'i32' ? value | 0 : type === 'u32' ? value >>> 0 : value;
  }
}

export const isMatrix = (value) => Array.isArray(value) && Array.isArray(value[0]);

/** Applies an operation component by component. A scalar stands for a vector or matrix full of it. */
export function each(operation, ...operands) {
  const shape = operands.find(Array.isArray);
  if (!shape) return operation(...operands);
  return shape.map((_, k) => each(operation, ...operands.map((part) => (Array.isArray(part) ? part[k] : part))));
}

const floats = new Float32Array(1);
const words = new Uint32Array(floats.buffer);

/** Keeps every bit, and the history of a float that is cast straight back, since a compiler sees through that. */
export function bitcast(type, scalar) {
  if (scalar.type === type) return scalar;
  if (scalar.castFrom?.type === type) return scalar.castFrom;
  if (scalar.type === 'f32') floats[0] = scalar.value;
  else words[0] = scalar.value;
  // JavaScript may lose a NaN's sign and payload.
  if (Number.isNaN(scalar.value) && scalar.castFrom) words[0] = scalar.castFrom.value;
  const result = new Scalar(type, type === 'f32' ? floats[0] : words[0]);
  result.castFrom = scalar;
  return result;
}

/** The same shape, with JavaScript numbers for scalars. */
export function plain(value) {
  if (value instanceof Scalar) return value.value;
  if (Array.isArray(value)) return value.map(plain);
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, plain(member)]));
}

/** Reads a value from a buffer's words, given its type as WgslReflect describes it. */
export function readValue(type, buffer, at = 0) {
  if (type.isStruct)
    return Object.fromEntries(type.members.map((m) => [m.name, readValue(m.type, buffer, at + m.offset / 4)]));
  if (type.isArray)
    return Array.from({ length: type.count }, (_, k) => readValue(type.format, buffer, at + (k * type.stride) / 4));
  const [, size, letter] = type.name.match(/^(?:vec(\d))?([fiu])/);
  const read = (k) => bitcast(`${letter}32`, new Scalar('u32', buffer[at + k]));
  return size ? Array.from({ length: Number(size) }, (_, k) => read(k)) : read(0);
}
