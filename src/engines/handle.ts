// The life of a `cullScene` on an engine that carries on with a new device after a loss.

import type { Bypass } from './bypasses.js';
import { type CountsDrawn, countNone } from './drawn-count.js';

/** The culling on one device. */
export interface Attachment extends CountsDrawn {
  end(): void;
}

export interface Handle<T> extends CountsDrawn {
  readonly bypassed: Bypass<T>[];
  dispose(): void;
}

/** What the engine's events call. */
interface Controls {
  onLost(): void;
  onRestored(): void;
  dispose(): void;
}

export interface Adapter<T> {
  /** Starts culling on the engine's present device. */
  attach(): Promise<Attachment>;
  /** Gives the function that stops listening. */
  listen(controls: Controls): () => void;
  bypassed(): Bypass<T>[];
}

const culled = /* @__PURE__ */ new WeakSet<object>();

/** `root` is the scene or the app, and `name` what to call it. */
export async function startHandle<T>(root: object, name: string, adapter: Adapter<T>): Promise<Handle<T>> {
  if (culled.has(root)) throw new Error(`This ${name} is culled already; dispose() of the earlier cullScene() first.`);
  let isDisposed = false;
  let attached: Attachment | undefined;
  /** Counts the stops, so that a start can tell whether one came while it waited. */
  let stops = 0;

  async function start(): Promise<void> {
    const stopsBefore = stops;
    const attachment = await adapter.attach();
    if (stops === stopsBefore) attached = attachment;
    else attachment.end();
  }

  function stop(): void {
    stops++;
    attached?.end();
    attached = undefined;
  }

  function dispose(): void {
    if (isDisposed) return;
    isDisposed = true;
    stop();
    stopListening();
    culled.delete(root);
  }

  // Until our kernels are ready on the new device, everything is drawn whole.
  const onRestored = () =>
    void start().catch((error) => console.warn(`cullScene has stopped culling: ${error.message}`));
  const stopListening = adapter.listen({ onLost: stop, onRestored, dispose });
  culled.add(root);
  try {
    await start();
  } catch (error) {
    dispose();
    throw error;
  }
  return {
    get bypassed() {
      return isDisposed ? [] : adapter.bypassed();
    },
    countDrawn: (renderFrame) => (attached?.countDrawn ?? countNone)(renderFrame),
    dispose,
  };
}

/** For a release of the engine whose insides do not fit. */
export function cullNothing<T>(reason: string, instanced: () => Iterable<T>): Adapter<T> {
  console.warn(`cullScene culls nothing, because ${reason}`);
  return {
    attach: async () => ({ end() {}, countDrawn: countNone }),
    listen: () => () => {},
    bypassed: () => Array.from(instanced(), (object) => ({ object, reason })),
  };
}
