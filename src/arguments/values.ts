// Checks on arguments, shared by the GPU engine and the CPU reference so that both refuse alike.
import { KINDS, type Kind, type Volumes } from '../kinds/kinds.js';

export function describe(value: unknown): string {
  if (typeof value === 'string') return `'${value}'`;
  if (typeof value !== 'object' || value === null) return String(value);
  const type = value.constructor?.name ?? 'Object';
  return `${/^[AEIO]/.test(type) ? 'an' : 'a'} ${type}`;
}

export function checkChoice<T>(name: string, value: T, choices: readonly T[]): T {
  if (choices.includes(value)) return value;
  throw new TypeError(`${name} is ${describe(value)}; use one of ${choices.map(describe).join(', ')}.`);
}

export function checkKind(name: string, kind: Kind): Kind {
  return checkChoice(name, kind, Object.keys(KINDS) as Kind[]);
}

export function checkInteger(name: string, value: unknown, min = 0, max = 0xffffffff): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max) return value;
  throw new RangeError(`${name} is ${describe(value)}; it must be a whole number from ${min} to ${max}.`);
}

export function checkWithin(name: string, value: number, setting: string, capacity: number): number {
  if (checkInteger(name, value) <= capacity) return value;
  throw new RangeError(`${name} is ${value}, but ${setting} is ${capacity}; create the pass with a larger ${setting}.`);
}

export function checkDistance(name: string, value = 0): number {
  if (typeof value === 'number' && value >= 0 && Number.isFinite(Math.fround(value))) return value;
  throw new RangeError(`${name} is ${describe(value)}; it must be a finite number, 0 or more.`);
}

export function checkList<T>(name: string, value: readonly T[], items: string): readonly T[] {
  if (Array.isArray(value)) return value;
  throw new TypeError(`${name} is ${describe(value)}; pass an array of ${items}.`);
}

/** Returns how many items of `itemLength` numbers a typed array holds. */
export function checkArray(name: string, array: unknown, type: 'Float32Array' | 'Uint32Array', itemLength: number) {
  // By tag, because an array from another realm is no instance of this realm's class.
  if ((array as Float32Array | undefined)?.[Symbol.toStringTag] !== type) {
    throw new TypeError(`${name} is ${describe(array)}; pass a ${type}.`);
  }
  const { length } = array as Float32Array;
  if (length % itemLength === 0) return length / itemLength;
  throw new RangeError(
    `${name} has ${length} numbers, which is not a multiple of ${itemLength}; pack ${itemLength} an item.`,
  );
}

/** Returns how many volumes there are. */
export function checkVolumes(name: string, volumes: Volumes): number {
  if (!volumes?.data) throw new TypeError(`${name} is ${describe(volumes)}; pass { kind, data }.`);
  const kind = checkKind(`${name}.kind`, volumes.kind);
  return checkArray(`${name}.data`, volumes.data, 'Float32Array', KINDS[kind].floats);
}

export function invalidVolume(name: string, index: number): RangeError {
  return new RangeError(
    `${name}: the volume at index ${index} is invalid. It holds a NaN or a misplaced Infinity; fix it or make it empty.`,
  );
}

/** The workgroup size of a user's kernel, for which a pass writes dispatch arguments. */
export function checkDispatchSize(value: number | undefined): number {
  return checkInteger('dispatchSize', value ?? 64, 1, 65536);
}

export function checkPerItem(name: string, array: Uint32Array | undefined, each: number, count: number, items: string) {
  if (array === undefined || checkArray(name, array, 'Uint32Array', 1) === each * count) return;
  throw new RangeError(
    `${name} has ${array.length} numbers, but ${count} ${items} need ${each * count}; pass ${each} for each.`,
  );
}

/** For the same things at a later time. */
export function checkNext(name: string, next: Float32Array, firstName: string, first: Float32Array): void {
  if (checkArray(name, next, 'Float32Array', 1) === first.length) return;
  throw new RangeError(`${name} has ${next.length} numbers, but ${firstName} has ${first.length}; pass as many.`);
}
