// One call of `cullScene`, in any engine.
import { checkOptions } from '../arguments/keys.js';
import type { Adapter } from './adapter.js';
import { type Bypass, emptyReport, type Report, runFrame } from './report.js';
import { type Call, wantsBatches } from './roots.js';
import { Session } from './session.js';
import { checkSharedOptions, type ObjectOptions } from './settings.js';

export interface Culling<T, Options> {
  /** The objects with instances that were drawn whole when they were last drawn, each with the cause and the remedy. */
  readonly bypassed: Bypass<T>[];
  /** Sets one object's options, in place of those that it had. */
  configure(object: T, options: Options): void;
  /**
   * What culling gained in one frame, and what it left. By default it waits for the next animation frame. An app that does
   * not render in each passes a function that renders one.
   */
  report(renderFrame?: () => unknown): Promise<Report<T>>;
  /** How many instances the culled draws of one frame have, in all cameras and shadow maps together. It waits as `report` does. */
  countDrawn(renderFrame?: () => unknown): Promise<number>;
  /** Ends this call. The last to end frees the GPU's memory, and leaves the scene as it was. */
  dispose(): void;
}

const sessions = /* @__PURE__ */ new WeakMap<object, unknown>();

/** `engine` is the renderer, engine or app, all of whose calls share one session. The options must have been checked. */
export async function startCulling<T extends object, Options extends ObjectOptions<unknown>>(
  engine: object,
  createAdapter: () => Adapter<T, Options>,
  root: object,
  given: Pick<Call, 'caller' | 'options'> & { isOnlyRoot?: boolean },
): Promise<{ culling: Culling<T, Options>; session: Session<T, Options> }> {
  const { caller, options, isOnlyRoot = false } = given;
  const session = (sessions.get(engine) as Session<T, Options>) ?? new Session(createAdapter(), caller, options.tuning);
  const { adapter } = session;
  const call: Call = { caller, options: { ...options }, isOnlyRoot, warned: new Set() };
  let isDisposed = false;
  sessions.set(engine, session);
  session.users++;
  const stopListening = adapter.listen?.(root, {
    onLost: () => session.stop(),
    onRestored: () => session.restart(),
    onDestroyed: dispose,
  });

  function dispose(): void {
    if (isDisposed) return;
    isDisposed = true;
    stopListening?.();
    const own = session.roots.get(root);
    if (own?.list().includes(call)) session.remove(own, call);
    if (--session.users > 0) return;
    sessions.delete(engine);
    session.stop();
  }

  function isOurs(object: T): boolean {
    let above: object | null = object;
    while (above && above !== root && !isOnlyRoot) above = adapter.parentOf(above);
    return above === root;
  }

  const objects = () => (isDisposed ? [] : adapter.instancedIn(root).filter(isOurs));

  function bypassed(): Bypass<T>[] {
    return objects().flatMap((object) => {
      const reason = session.misfit ?? adapter.obstacleOf?.(object) ?? session.culler?.meshes.get(object)?.reason;
      return reason && adapter.isShown(object) ? [{ object, reason }] : [];
    });
  }

  async function count(renderFrame: (() => unknown) | undefined) {
    if (session.culler && !isDisposed) return session.culler.count(renderFrame);
    await runFrame(renderFrame);
    return { report: emptyReport([]), culledInstances: 0 };
  }

  try {
    await session.ready;
    if (!isDisposed) session.add(root, call);
    await session.prepare(objects());
    if (session.culler && wantsBatches(call)) await adapter.batching?.prepare(session.culler, root);
  } catch (error) {
    dispose();
    throw error;
  }

  const culling: Culling<T, Options> = {
    get bypassed() {
      return bypassed();
    },
    configure(object, own) {
      if (isDisposed) throw new Error('configure() was called after dispose(); call cullScene() again.');
      checkOptions('configure()', own, adapter.objectKeys);
      checkSharedOptions(own);
      const { maxDisplacement, minSize } = own;
      session.roots.get(root)?.configure(object, { ...adapter.checkObject(object, own), maxDisplacement, minSize });
      session.culler?.noteNewSettings();
      session.prepare([object]).catch(() => {});
    },
    async report(renderFrame) {
      const { report } = (await count(renderFrame)) as { report: Report<T> };
      const listed = new Set(report.left.map(({ object }) => object));
      const left = [...report.left, ...bypassed().filter(({ object }) => !listed.has(object))];
      return { ...report, left: left.filter(({ object }) => isOurs(object)) };
    },
    countDrawn: async (renderFrame) => (await count(renderFrame)).culledInstances,
    dispose,
  };
  return { culling, session };
}
