// Outside compatibility mode the engine records a draw once, in a bundle, which must go when the draw is to read from elsewhere.
import type { CulledCall } from '../../engines/job.js';
import type { DrawContext, Engine } from './engine.js';

export function createBundleWatch(engine: Engine) {
  const recorded = new Map<DrawContext, { culled: CulledCall; frame: number }>();

  function forget(context: DrawContext): void {
    if (recorded.delete(context)) context.fastBundle = undefined;
  }

  return {
    /** Before each draw. Null if it is to read the engine's own buffers. */
    prepare(context: DrawContext, culled: CulledCall | null): void {
      if (!culled || engine.compatibilityMode) {
        forget(context);
        return;
      }
      const last = recorded.get(context)?.culled;
      const isSame =
        last?.buffer === culled.buffer &&
        last.argsOffset === culled.argsOffset &&
        culled.columnOffsets.every((offset, k) => offset === last.columnOffsets[k]);
      if (!isSame) context.fastBundle = undefined;
      recorded.set(context, { culled, frame: engine.frameId });
    },
    /** Drops the bundles that have not been drawn since before that frame. */
    forgetBefore(frame: number): void {
      for (const [context, last] of recorded) if (last.frame < frame) forget(context);
    },
  };
}
