// Bounds all of a mesh's instances together. If they are wholly out of a view or wholly in it, the GPU need not be asked.
import { type Box, emptyRange, growByImage, type Range } from './box.js';
import { type Contents, forChangedItems, type Items } from './uploads/contents.js';
import { type Model, ROUNDING, type View } from './view.js';

export type Whereabouts = 'outside' | 'across' | 'inside';

/** Instances to look at between two tests of the view. */
const STEP = 64;
/** Only for instances that have stood still this long is it worth looking at all, to show that they are inside. */
const STILL_FRAMES = 8;
/** Rounding that is over this share of what can be seen of a mesh leaves too little to cull. */
const MOST_ROUNDING = 0.02;

/**
 * Bounds are gathered only as far as an answer needs, and are kept until the instances change. So a mesh that moves in
 * every frame costs a look at a few instances while it is in view, and one that stands still soon costs none.
 */
export class Extent {
  /** The frame in which the bounds last had to be started anew. */
  private changedFrame = Number.NEGATIVE_INFINITY;
  isStill = true;
  /** Changes whenever it follows other instances, or they have changed. */
  serial = 0;
  private contents: Contents | null = null;
  private offset = 0;
  private stride = 0;
  private version = 0;
  private count = 0;
  private box: Box = [];
  private padding = 0;
  private range: Range = emptyRange();
  private gathered = 0;
  /** How many have been gathered again. Their old places still count, so the range only grows. */
  private moved = 0;
  /** The range in the world: its centre, its half-extents, and what rounding may add. */
  private readonly placed = [0, 0, 0, 0, 0, 0, 0];
  private placedBy: Model | null = null;

  /** The matrices must have their copy. `padding` is a displacement before or after them. */
  follow(matrices: Items, count: number, box: Box, padding: number, frame: number): void {
    const { contents, offset, stride } = matrices;
    const isSame = contents === this.contents && offset === this.offset && stride === this.stride;
    let isValid = isSame && box === this.box && padding === this.padding && count >= this.gathered;
    const hasOtherCount = count !== this.count;
    this.count = count;
    if (isValid && contents.version !== this.version) {
      const changes = contents.changesSince(this.version);
      if (changes)
        forChangedItems(matrices, changes, (first, end) => this.regather(first, Math.min(end, this.gathered)));
      isValid = changes !== null && this.moved <= count;
    }
    if (!isValid || contents.version !== this.version || hasOtherCount) this.serial++;
    this.version = contents.version;
    if (!isValid && this.contents) this.changedFrame = frame;
    this.isStill = frame - this.changedFrame > STILL_FRAMES;
    if (isValid) return;
    Object.assign(this, { contents, offset, stride, box, padding, range: emptyRange(), gathered: 0, moved: 0 });
  }

  whereIn(view: View, model: Model, worldPadding: number): Whereabouts {
    if (this.gathered === 0) this.gatherUpTo(STEP);
    while (true) {
      const whereabouts = this.test(view, model, worldPadding);
      if (whereabouts === 'across' || this.gathered >= this.count) return whereabouts;
      if (whereabouts === 'inside' && !this.isStill) return 'across';
      this.gatherUpTo(2 * this.gathered);
    }
  }

  /** Whether float32 is so coarse where the mesh stands that next to nothing could be culled. Call it after `whereIn`. */
  isTooCoarse(view: View, model: Model): boolean {
    if (!this.seemsTooCoarse(view)) return false;
    this.gatherUpTo(this.count);
    this.placeIn(model);
    return this.seemsTooCoarse(view);
  }

  private seemsTooCoarse({ toClip, gains }: View): boolean {
    const { placed } = this;
    const least = placed[6] / MOST_ROUNDING - placed[3] - placed[4] - placed[5];
    if (!(least > 0)) return false;
    // Its distance from the camera is about that from the middle of the picture.
    return [0, 1, 3].every((row) => {
      const clip =
        toClip[row] * placed[0] + toClip[row + 4] * placed[1] + toClip[row + 8] * placed[2] + toClip[row + 12];
      return (
        gains[row] === 0 ||
        Math.abs(clip) + Number(row < 2) * Math.abs(toClip[15]) * Number(gains[3] === 0) < least * gains[row]
      );
    });
  }

  private regather(first: number, end: number): void {
    this.moved += Math.max(end - first, 0);
    if (this.moved <= this.count) this.gather(first, end);
  }

  private gatherUpTo(end: number): void {
    this.gather(this.gathered, Math.min(end, this.count));
    this.gathered = Math.min(end, this.count);
  }

  private gather(first: number, end: number): void {
    const { range, box, offset, stride } = this;
    const floats = this.contents?.floats as Float32Array;
    const padding = this.padding + ROUNDING * (Math.abs(box[0]) + Math.abs(box[1]) + Math.abs(box[2]));
    for (let id = first; id < end; id++) growByImage(range, box, padding, floats, offset + stride * id);
    this.placedBy = null;
  }

  private placeIn(model: Model): void {
    const { placed, range, padding } = this;
    const { matrix } = model;
    let magnitude = 0;
    for (let row = 0; row < 3; row++) {
      let center = matrix[12 + row];
      let half = 0;
      for (let k = 0; k < 3; k++) {
        const entry = matrix[4 * k + row];
        const middle = (entry * (range[k] + range[k + 3])) / 2;
        center += middle;
        half += Math.abs(entry) * ((range[k + 3] - range[k]) / 2 + padding);
        magnitude += Math.abs(middle);
      }
      placed[row] = center;
      placed[row + 3] = half;
      magnitude += half;
    }
    placed[6] = model.rounding + ROUNDING * magnitude;
    this.placedBy = model;
  }

  private test({ planes }: View, model: Model, worldPadding: number): Whereabouts {
    if (this.placedBy !== model) this.placeIn(model);
    const { placed } = this;
    const padding = placed[6] + worldPadding;
    let whereabouts: Whereabouts = 'inside';
    for (let at = 0; at < planes.length; at += 5) {
      const x = planes[at];
      const y = planes[at + 1];
      const z = planes[at + 2];
      const height = x * placed[0] + y * placed[1] + z * placed[2] + planes[at + 3];
      const reach = Math.abs(x) * placed[3] + Math.abs(y) * placed[4] + Math.abs(z) * placed[5];
      if (height + reach + padding * planes[at + 4] < 0) return 'outside';
      if (!(height >= reach)) whereabouts = 'across';
    }
    return whereabouts;
  }
}
