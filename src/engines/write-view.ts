import { View as ViewRow } from '../../shaders/engines/view.wgsl';
import type { ShadowedBuffer } from './shadowed-buffer.js';
import { sizingOf, type View } from './view.js';

/** Writes a view as the kernels read it, from the word `base` on. */
export function writeView(view: View, base: number, rows: ShadowedBuffer, withSizes: boolean): void {
  const { at } = ViewRow;
  for (let k = 0; k < 16; k++) rows.setFloat(base + at.toClip + k, view.toClip[k]);
  for (let k = 0; k < 4; k++) {
    rows.setFloat(base + at.leeway + k, view.leeway[k]);
    rows.setFloat(base + at.gains + k, view.gains[k]);
  }
  rows.set(base + at.changesDepth, Number(view.changesDepth));
  if (!withSizes) return;
  const { eye, scale } = sizingOf(view);
  for (let k = 0; k < 3; k++) rows.setFloat(base + at.eye + k, eye?.[k] ?? 0);
  rows.setFloat(base + at.perspective, eye ? 1 : 0);
  rows.setFloat(base + at.sizeScale, scale);
}
