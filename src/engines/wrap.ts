// Puts a function round an object's method. Several can share one method, and be taken off in any order.

// biome-ignore lint/suspicious/noExplicitAny: a method of any signature
type Method = (this: any, ...args: any[]) => any;

/** What each wrapper calls; nothing if that is the method which the object inherits. */
const layers = /* @__PURE__ */ new WeakMap<Method, { inner: Method | undefined }>();

/** `around` gets the method as it was and returns its replacement. Returns the function that takes it off. */
export function wrap<T extends Record<K, Method>, K extends string>(
  object: T,
  name: K,
  around: (inner: T[K]) => T[K],
): () => void {
  const layer: { inner: Method | undefined } = { inner: Object.hasOwn(object, name) ? object[name] : undefined };
  const prototype = Object.getPrototypeOf(object);
  function inner(this: unknown, ...args: unknown[]) {
    return (layer.inner ?? prototype[name]).apply(this, args);
  }
  let current: Method = around(inner as T[K]);
  function wrapper(this: unknown, ...args: unknown[]) {
    return current.apply(this, args);
  }
  layers.set(wrapper, layer);
  Reflect.set(object, name, wrapper);

  return () => {
    // Under someone else's wrapper it has to stay, and only passes calls on.
    current = inner;
    if (object[name] === wrapper) {
      if (layer.inner) Reflect.set(object, name, layer.inner);
      else Reflect.deleteProperty(object, name);
      return;
    }
    for (let outer = layers.get(object[name]); outer?.inner; outer = layers.get(outer.inner))
      if (outer.inner === wrapper) {
        outer.inner = layer.inner;
        return;
      }
  };
}
