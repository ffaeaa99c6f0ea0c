// A draw that is as it was in the last frame needs only a test against the view. What shows that stands together here,
// since with many small meshes the time goes into fetching scattered objects from memory.
import type { Found } from './find-work.js';
import type { JobGroup } from './jobs/group.js';
import { isSamePlaces, type Work } from './jobs/job.js';
import type { Inputs, TrackedMesh } from './mesh.js';
import type { Pipeline } from './pipeline.js';
import type { RecordedDraw } from './recording/pass.js';
import type { Settings } from './settings.js';
import type { Instancing, Placement } from './types.js';
import type { Contents } from './uploads/contents.js';
import type { Model } from './view.js';

export class StillDraw implements Found {
  readonly inputs: Inputs;
  readonly work: Work;
  private readonly placement: Placement;
  private readonly settings: Settings;
  private readonly model: Model;
  private readonly instances: number;
  private readonly firstInstance: number;
  private readonly vertexEnd: number;
  private readonly extentSerial: number;
  /** Each slot's buffer and offset, and then each source and its version. */
  private readonly known: unknown[] = [];
  private readonly slots: number;
  /** Each group and view in which it has had its jobs. */
  private readonly seats: (JobGroup | number)[] = [];

  /** Whether all that a draw depends on is among what is kept here. */
  static canKeep({ levels, pose, runOf, placement, places }: Instancing): boolean {
    return levels.length === 0 && !pose && !runOf && placement.moves !== 'anywhere' && !(places && 'order' in places);
  }

  constructor(
    readonly pipeline: Pipeline,
    draw: RecordedDraw,
    instancing: Instancing,
    { inputs, work }: Found,
  ) {
    this.inputs = inputs;
    this.work = work;
    this.placement = instancing.placement;
    this.settings = instancing.mesh.settings;
    this.model = instancing.model;
    this.instances = draw.instances;
    this.firstInstance = draw.firstInstance;
    this.vertexEnd = vertexEndOf(draw, instancing);
    this.extentSerial = instancing.mesh.extent.serial;
    this.slots = pipeline.buffers.length;
    for (let slot = 0; slot < this.slots; slot++)
      this.known.push(draw.vertices[slot]?.buffer, draw.vertices[slot]?.offset);
    const { places } = work;
    const sources = [
      'centers' in places ? places.centers : places.matrices,
      inputs.positions,
      ...inputs.columns.map(({ items }) => items),
    ];
    for (const contents of new Set(sources.map((source) => source?.contents)))
      if (contents) this.known.push(contents, contents.version);
  }

  isCurrent({ extent }: TrackedMesh): boolean {
    return this.extentSerial === extent.serial;
  }

  holdsFor(draw: RecordedDraw, instancing: Instancing): boolean {
    const { mesh, places } = instancing;
    const isSame =
      this.model === instancing.model &&
      this.placement === instancing.placement &&
      this.settings === mesh.settings &&
      this.instances === draw.instances &&
      this.firstInstance === draw.firstInstance &&
      this.vertexEnd === vertexEndOf(draw, instancing) &&
      this.isCurrent(mesh) &&
      !instancing.pose &&
      (!places || isSamePlaces(places, this.work.places));
    if (!isSame) return false;
    const { known, slots } = this;
    for (let slot = 0; slot < slots; slot++) {
      const binding = draw.vertices[slot];
      if (known[2 * slot] !== binding?.buffer || known[2 * slot + 1] !== binding?.offset) return false;
    }
    for (let at = 2 * slots; at < known.length; at += 2)
      if ((known[at] as Contents).version !== known[at + 1]) return false;
    return true;
  }

  /** Whether this is its first time in a view of a group. */
  isNewIn(group: JobGroup, view: number): boolean {
    const { seats } = this;
    for (let at = 0; at < seats.length; at += 2) if (seats[at] === group && seats[at + 1] === view) return false;
    if (seats.length > MOST_SEATS) seats.length = 0;
    seats.push(group, view);
    return true;
  }
}

/** Cameras may come and go for ever. */
const MOST_SEATS = 64;

/** No vertex from here on is drawn. */
export function vertexEndOf(draw: RecordedDraw, { vertexCount }: Instancing): number {
  return draw.index ? vertexCount : Math.max(vertexCount, draw.first + draw.count);
}
