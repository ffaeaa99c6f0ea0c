// Refuses an option that would otherwise be ignored, and says what was probably meant.
import { describe } from './values.js';

/** What `typeof` must give for a value. With `any`, a later check judges it. */
export type ValueType = 'number' | 'boolean' | 'string' | 'function' | 'object' | 'any';

/** The type of each of an object's keys. The compiler sees to it that none is missing. */
export type Keys<T> = Record<keyof T, ValueType>;

const REMEDIES = {
  number: 'a number',
  boolean: 'true or false',
  string: 'a string',
  function: 'a function',
  object: 'an object',
};

/** How many letters must be added, dropped or changed to turn one word into the other. */
function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, k) => k);
  for (const letter of a) {
    const next = [row[0] + 1];
    for (let k = 0; k < b.length; k++)
      next.push(Math.min(next[k] + 1, row[k + 1] + 1, row[k] + Number(letter !== b[k])));
    row = next;
  }
  return row[b.length];
}

function likelyMeaning(key: string, known: string[]): string | undefined {
  const distanceTo = (name: string) => editDistance(key.toLowerCase(), name.toLowerCase());
  const [nearest] = [...known].sort((a, b) => distanceTo(a) - distanceTo(b));
  return nearest && distanceTo(nearest) <= 1 + key.length / 4 ? nearest : undefined;
}

/** `caller` names the function, as in `findPairs()`. A key whose value is undefined counts as left out. */
export function checkOptions(caller: string, options: object, keys: Record<string, ValueType>): void {
  if (typeof options !== 'object' || !options)
    throw new TypeError(`options is ${describe(options)}; pass ${caller} an object.`);
  for (const key in options) {
    const [value, type] = [Reflect.get(options, key), keys[key]];
    if (value === undefined || type === 'any' || (typeof value === type && value !== null)) continue;
    if (Object.hasOwn(keys, key)) throw new TypeError(`${key} is ${describe(value)}; pass ${REMEDIES[type]}.`);
    const meant = likelyMeaning(key, Object.keys(keys));
    const remedy = meant ? `did you mean ${meant}?` : `use one of ${Object.keys(keys).join(', ')}.`;
    throw new TypeError(`${describe(key)} is no option of ${caller}; ${remedy}`);
  }
}
