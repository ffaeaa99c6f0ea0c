// A camera as seen from a mesh's own space, so that moving the mesh or its parents changes nothing for each instance.
import { mat4n } from 'wgpu-matrix';
import type { Range } from './box.js';

export interface View {
  /** From the mesh's space to WebGPU's clip space. */
  toClip: number[];
  /** How far from there a vertex may lie, in x, y, z and w. */
  leeway: number[];
  /** Whether the pass draws what lies before its near plane or beyond its far one. */
  clampsDepth: boolean;
}

/** A vertex is drawn at `projection × toView × instance × position`. All are by columns. */
export interface Placement {
  /** To depths from 0 to 1, in either direction. */
  projection: ArrayLike<number>;
  toView: ArrayLike<number>;
  /** The lengths of the translations that went into `toView`, added. The engine's rounding grows with it. */
  reach: number;
  /** The farthest that a shader moves a vertex in view space. */
  viewPadding?: number;
  clampsDepth?: boolean;
}

/** What float32 may lose in a few products. */
const ROUNDING = 2 ** -20;
/** The kernel multiplies these by an instance's numbers, and larger ones could overflow there. */
const LARGEST = 2 ** 36;

/** Null if the matrices are not finite, or too large to cull by. */
export function viewOf({ projection, toView, reach, viewPadding = 0, clampsDepth = false }: Placement): View | null {
  const toClip = mat4n.multiply(projection as number[], toView as number[]);
  const distance = viewPadding + ROUNDING * reach;
  const leeway = [0, 0, 0, 0];
  for (let row = 0; row < 4; row++) {
    const gain = Math.abs(projection[row]) + Math.abs(projection[row + 4]) + Math.abs(projection[row + 8]);
    leeway[row] = distance * gain + ROUNDING * Math.abs(projection[row + 12]);
  }
  for (let k = 0; k < 16; k++) if (!(Math.abs(toClip[k]) + leeway[k % 4] < LARGEST)) return null;
  return { toClip, leeway, clampsDepth };
}

export function isSameView(a: View | null, b: View | null): boolean {
  if (!a || !b) return a === b;
  for (let k = 0; k < 16; k++) if (a.toClip[k] !== b.toClip[k] || a.leeway[k % 4] !== b.leeway[k % 4]) return false;
  return a.clampsDepth === b.clampsDepth;
}

/** Whether a range of the mesh's space, grown by `padding`, certainly lies behind one of the view's planes. */
export function isOutside({ toClip, leeway, clampsDepth }: View, range: Range, padding: number): boolean {
  for (let plane = 0; plane < (clampsDepth ? 4 : 6); plane++) {
    // The planes are w + x, w - x, w + y, w - y, z alone, and w - z.
    const row = plane >> 1;
    const sign = plane & 1 ? -1 : 1;
    const w = plane === 4 ? 0 : 1;
    let highest = sign * toClip[row + 12] + w * toClip[15] + leeway[row] + w * leeway[3];
    for (let k = 0; k < 3; k++) {
      const slope = sign * toClip[row + 4 * k] + w * toClip[3 + 4 * k];
      const farthest = slope > 0 ? range[k + 3] + padding : range[k] - padding;
      const magnitude = Math.abs(toClip[row + 4 * k]) + Math.abs(toClip[3 + 4 * k]);
      highest += slope * farthest + 2 * ROUNDING * magnitude * Math.abs(farthest);
    }
    if (highest < 0) return true;
  }
  return false;
}
