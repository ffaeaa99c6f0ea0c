// The culling of one renderer, engine or app. It starts with the first call, and stops with the last `dispose()`.
import { whenLost } from '../gpu/failures.js';
import type { Tuning } from '../gpu/tuning.js';
import type { Adapter, Probe } from './adapter.js';
import { Culler } from './culler.js';
import { PROBE_MIN_SIZE, passesProbe } from './probe.js';
import { type Call, Root, wantsBatches } from './roots.js';
import type { ObjectOptions, Owner } from './settings.js';

export class Session<T extends object, Options extends ObjectOptions<unknown>> {
  readonly roots = new Map<object, Root>();
  /** How many calls hold it, those that are still starting included. */
  users = 0;
  ready: Promise<void>;
  /** Null on a release that does not fit, and from a device's loss until culling is ready on the next. */
  culler: Culler<T> | null = null;
  /** Why nothing is culled, with the remedy. */
  misfit: string | null = null;
  private unhook: (() => void) | undefined;
  private ignoreLoss: (() => void) | undefined;
  private needsProbe: boolean;
  private canBatch: boolean;
  /** Counts the stops, so that a start can tell whether one came while it waited. */
  private stops = 0;

  constructor(
    readonly adapter: Adapter<T, Options>,
    caller: string,
    private readonly tuning: Tuning | undefined,
  ) {
    this.needsProbe = !adapter.isTested;
    this.canBatch = adapter.batching?.hasMembers() ?? false;
    this.ready = this.start().then(() => {
      if (this.misfit) console.warn(`${caller} culls nothing, because ${this.misfit}`);
    });
  }

  ownerOf(object: T): Owner | undefined {
    for (let root: object | null = object; root; root = this.adapter.parentOf(root)) {
      const owner = this.roots.get(root)?.ownerOf(object);
      if (owner) return owner;
    }
    return undefined;
  }

  add(root: object, call: Call): Root {
    const known = this.roots.get(root) ?? new Root(root, this.adapter);
    this.roots.set(root, known);
    known.add(call);
    this.culler?.noteNewSettings();
    return known;
  }

  remove(root: Root, call: Call): void {
    root.remove(call);
    if (root.list().length === 0) this.roots.delete(root.root);
    const { culler } = this;
    culler?.noteNewSettings();
    culler?.sweepSoon();
    if (!culler) return;
    if (this.wantsOcclusion()) {
      // An earlier call's options may hold again.
      this.prepare([]).catch(() => {});
      return;
    }
    culler.occlusion?.free();
    culler.occlusion = undefined;
  }

  /** Readies all that the first frame needs for some objects. */
  async prepare(objects: T[]): Promise<void> {
    const { culler } = this;
    if (!culler) return;
    for (const object of objects) {
      const mesh = culler.meshOf(object);
      if (!mesh) continue;
      for (const resource of this.adapter.resourcesOf(object, mesh.settings))
        if (resource) culler.uploads.claimIfStill(culler.uploads.contentsOf(resource));
      const obstacle = this.adapter.obstacleOf?.(object);
      if (obstacle) culler.note(mesh, obstacle);
    }
    const [occlusion] = await Promise.all([
      this.wantsOcclusion() && culler.compileOcclusion(),
      this.wantsBatches() && culler.compileBatches(this.wantsOcclusion()),
      culler.uploads.readClaimed(),
    ]);
    if (occlusion && this.wantsOcclusion()) culler.occlusion = occlusion;
  }

  /** Until our kernels are ready on the new device, everything is drawn whole. */
  restart(): void {
    if (this.culler || this.misfit) return;
    this.stop();
    this.ready = this.start()
      .then(() => this.prepare(this.instanced()))
      .catch((error) => console.warn(`cullScene has stopped culling: ${error.message}`));
  }

  stop(): void {
    // A callback may end culling in the middle of a render.
    if (this.culler?.openBatchings) {
      queueMicrotask(() => this.stop());
      return;
    }
    this.stops++;
    this.ignoreLoss?.();
    this.culler?.stop();
    this.unhook?.();
    this.culler?.free();
    this.unhook = undefined;
    this.culler = null;
  }

  private instanced(): T[] {
    return [...this.roots.keys()].flatMap((root) => this.adapter.instancedIn(root));
  }

  private wantsOcclusion(): boolean {
    return [...this.roots.values()].some(
      (root) => root.list().findLast(({ isOnlyRoot }) => !isOnlyRoot)?.options.occlusion,
    );
  }

  private wantsBatches(): boolean {
    return this.canBatch && [...this.roots.values()].some((root) => root.list().some(wantsBatches));
  }

  private refuse(): void {
    const { release, testedReleases } = this.adapter;
    this.misfit = `${release} does not draw in the way that culling relies on. Use ${testedReleases}, or a newer webgpu-broadphase.`;
  }

  private ownProbe({ root }: Probe, options: Call['options']): () => void {
    const call = { caller: 'probe', options, isOnlyRoot: false, warned: new Set<string>() };
    const known = new Root(root, { nameOf: () => '', isQuiet: () => true });
    known.add(call);
    this.roots.set(root, known);
    return () => this.roots.delete(root);
  }

  /** A release on which only batches fail still has its instances culled. */
  private async probe(culler: Culler<T>): Promise<void> {
    const { adapter } = this;
    const passes = (maker: Pick<typeof adapter, 'createProbe'>, options: Call['options']) =>
      passesProbe(adapter, culler, maker, (probe) => this.ownProbe(probe, options));
    if (!(await passes(adapter, {}))) return this.refuse();
    if (!this.canBatch || !adapter.batching) return;
    await culler.compileBatches(false);
    this.canBatch = await passes(adapter.batching, { minSize: PROBE_MIN_SIZE });
    if (this.canBatch) return;
    culler.batches?.free();
    culler.batches = undefined;
  }

  private async start(): Promise<void> {
    const { adapter, stops } = this;
    if (!adapter.hasMembers()) return this.refuse();
    const presence = () => {
      const present = adapter.keepsParent && new Set(this.instanced());
      return (object: T) => (!present || present.has(object)) && this.ownerOf(object) !== undefined;
    };
    const host = { ...adapter, ownerOf: (object: T) => this.ownerOf(object), presence };
    const culler = await Culler.create(adapter.device(), host, this.tuning);
    if (this.needsProbe) await this.probe(culler);
    this.needsProbe = false;
    culler.noteNewSettings();
    culler.sweep();
    if (this.misfit || this.stops !== stops) return culler.free();
    this.culler = culler;
    this.unhook = adapter.hook(culler, culler.start(), this.roots);
    this.ignoreLoss = whenLost(culler.device, () => this.stop());
  }
}
