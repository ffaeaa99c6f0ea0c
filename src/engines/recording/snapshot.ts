/** Deeper than any of WebGPU's descriptors. */
const DEEPEST = 6;

/** A copy of an argument of a WebGPU call, since engines reuse their descriptors. WebGPU's own objects stay themselves. */
export function snapshot<T>(value: T, depth = 0): T {
  if (typeof value !== 'object' || value === null || depth === DEEPEST) return value;
  if (Array.isArray(value)) return value.map((item) => snapshot(item, depth + 1)) as T;
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return structuredClone(value);
  if (Reflect.get(value, Symbol.toStringTag)?.toString().startsWith('GPU')) return value;
  if (Symbol.iterator in value && !('width' in value || 'r' in value || 'x' in value))
    return snapshot([...(value as Iterable<unknown>)], depth) as T;
  const copy = {} as T;
  for (const key in value) copy[key] = snapshot(value[key], depth + 1);
  return copy;
}

/** A call of a WebGPU method, to be made later. */
export interface Command {
  name: string;
  args: unknown[];
}

export function runCommand(target: object, { name, args }: Command): unknown {
  return Reflect.apply(Reflect.get(target, name), target, args);
}

/**
 * Makes a class pass for one of WebGPU's. Each method that it lacks hands its call to `note`, so those that WebGPU
 * gains later work too.
 */
export function standIn(own: { prototype: { note(command: Command): void } }, real: { prototype: object }): void {
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(real.prototype))) {
    if (typeof value !== 'function' || Object.hasOwn(own.prototype, name)) continue;
    Reflect.set(own.prototype, name, function (this: typeof own.prototype, ...args: unknown[]) {
      this.note({ name, args: snapshot(args) });
    });
  }
  Object.setPrototypeOf(own.prototype, real.prototype);
}
