import { MAX_VIEWS } from '../../shaders/cull/counts.wgsl';
import { Viewer } from '../../shaders/cull/draw-table.wgsl';
import { checkDistance, checkList } from '../arguments/values.js';
import { checkFrustum, type Frustum } from '../frustum/frustum.js';

/** The words of a WGSL `array<Viewer, MAX_VIEWS>`: who judges sizes in each view. */
export function packViewers(
  views: number,
  judges: readonly Frustum[],
  minSize: number | readonly number[],
): Uint32Array {
  const minSizes = typeof minSize === 'number' ? Array<number>(views).fill(minSize) : minSize;
  for (const [name, list] of Object.entries({ lodViews: judges, minSize: minSizes })) {
    if (checkList<unknown>(name, list, 'one for each view').length === views) continue;
    throw new RangeError(`${name} has ${list.length} entries, but views has ${views}; pass one for each view.`);
  }
  const floats = new Float32Array(MAX_VIEWS * Viewer.words);
  for (const [view, judge] of judges.entries()) {
    const { eye, sizeScale } = checkFrustum(`lodViews[${view}]`, judge);
    const place = eye ? [eye[0], eye[1], eye[2], 1] : [0, 0, 0, 0];
    floats.set([...place, sizeScale, checkDistance('minSize', minSizes[view])], view * Viewer.words);
  }
  return new Uint32Array(floats.buffer);
}
