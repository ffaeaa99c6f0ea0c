/** An object that is drawn whole. The reason names the cause, and then the remedy. */
export interface Bypass<T> {
  object: T;
  reason: string;
}

/** Returns a function that says on the console why an object is drawn whole, once for each reason. */
export function createWarner<T>(caller: string, nameOf: (object: T) => string) {
  const warned = new Set<string>();
  return (object: T, reason: string): void => {
    if (warned.has(reason)) return;
    warned.add(reason);
    console.warn(`${caller} does not cull ${JSON.stringify(nameOf(object))}, because ${reason}`);
  };
}

/** Keeps track of the objects that an adapter draws whole, without keeping them alive. Each reason gets one warning. */
export function createBypasses<T extends object>(caller: string, nameOf: (object: T) => string) {
  const latest = new WeakMap<T, { reason: string; frame: number; reference: WeakRef<T> }>();
  const references = new Set<WeakRef<T>>();
  const warnOnce = createWarner(caller, nameOf);

  return {
    /** Takes each draw's outcome; null if it was culled. A reason holds until a later frame culls the object. */
    note(object: T, frame: number, reason: string | null): void {
      const known = latest.get(object);
      if (reason === null) {
        if (!known || known.frame === frame) return;
        latest.delete(object);
        references.delete(known.reference);
        return;
      }
      warnOnce(object, reason);
      if (known?.frame === frame) return;
      const reference = known?.reference ?? new WeakRef(object);
      latest.set(object, { reason, frame, reference });
      references.add(reference);
    },

    list(isInScene: (object: T) => boolean): Bypass<T>[] {
      const bypasses: Bypass<T>[] = [];
      for (const reference of references) {
        const object = reference.deref();
        if (!object) references.delete(reference);
        else if (isInScene(object)) bypasses.push({ object, reason: latest.get(object)?.reason as string });
      }
      return bypasses;
    },
  };
}
