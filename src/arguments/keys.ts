// Refuses a key that would otherwise be ignored, and says what was probably meant.
import { describe } from './values.js';

/** What `typeof` must give for a value. With `any`, a later check judges it. */
export type ValueType = 'number' | 'boolean' | 'string' | 'function' | 'object' | 'any';

/** The type of each of an object's keys. The compiler sees to it that none is missing. */
export type Keys<T> = Record<keyof T, ValueType>;

/** What to do about each of some keys that are wrong, but no misspelling. */
export type Hints = Record<string, string>;

/** For each optional key of some data: its type, and what other libraries call it. */
export type NearMisses = Record<string, [type: ValueType, ...aliases: string[]]>;

/** Whether so many letters added, dropped, changed or swapped turn one word into the other. */
function isWithin(edits: number, a: string, b: string): boolean {
  if (a === b) return true;
  if (a[0] === b[0]) return isWithin(edits, a.slice(1), b.slice(1));
  const skipping = (ofA: number, ofB: number) => isWithin(edits - 1, a.slice(ofA), b.slice(ofB));
  return (
    edits > 0 && (skipping(1, 0) || skipping(0, 1) || skipping(1, 1) || (a[0] + a[1] === b[1] + b[0] && skipping(2, 2)))
  );
}

function nearestTo(key: string, names: string[], mostEdits: number): string | undefined {
  for (let edits = 0; edits <= mostEdits; edits++) {
    const nearest = names.find((name) => isWithin(edits, key.toLowerCase(), name.toLowerCase()));
    if (nearest) return nearest;
  }
}

/** The same hint for each of `keys`. */
export function hintFor(keys: string[], hint: string): Hints {
  return Object.fromEntries(keys.map((key) => [key, hint]));
}

function remedyFor(key: string, names: string[]): string {
  const meant = nearestTo(key, names, Math.min(1 + key.length / 4, 3));
  return meant ? `did you mean ${meant}?` : names.length > 0 ? `use one of ${names.join(', ')}.` : 'it has none.';
}

/** `caller` names the function, as in `findPairs()`. A key whose value is undefined counts as left out. */
export function checkOptions(
  caller: string,
  options: object | undefined,
  keys: Record<string, ValueType>,
  hints?: Hints,
): void {
  if (options === undefined) return;
  // Typed arrays, promises and WebGPU's objects all have a tag.
  if (typeof options !== 'object' || !options || Array.isArray(options) || Symbol.toStringTag in options)
    throw new TypeError(`options is ${describe(options)}; pass ${caller} an object with named options.`);
  for (const key in options) {
    const value = (options as Record<string, unknown>)[key];
    const type = keys[key];
    if (value === undefined || type === 'any' || (typeof value === type && value !== null)) continue;
    if (!Object.hasOwn(keys, key))
      throw new TypeError(`'${key}' is no option of ${caller}; ${hints?.[key] ?? remedyFor(key, Object.keys(keys))}`);
    const wanted = type === 'boolean' ? 'true or false' : type === 'object' ? 'an object' : `a ${type}`;
    throw new TypeError(`${key} is ${describe(value)}; pass ${wanted}.`);
  }
}

/**
 * Data may carry keys of the user's own. So a key is refused only if it all but names an optional one that is missing,
 * and holds that one's type.
 */
export function checkData(name: string, data: object, optional: NearMisses): void {
  const values = data as Record<string, unknown>;
  for (const meant in optional) {
    if (values[meant] !== undefined) continue;
    for (const key in values) {
      if (key in optional || typeof values[key] !== optional[meant][0] || values[key] === null) continue;
      if (optional[meant].indexOf(key) > 0 || nearestTo(key, [meant], 1))
        throw new TypeError(`${name}.${key} would be ignored; did you mean ${meant}?`);
    }
  }
}
