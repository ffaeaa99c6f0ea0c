// All that an engine's folder gives the core: how that engine draws.
import type { Keys } from '../arguments/keys.js';
import type { Culler, Host } from './culler.js';
import type { Recorder } from './recording/recorder.js';
import type { ObjectOptions, Settings } from './settings.js';
import type { DrawNote } from './types.js';
import type { Resource } from './uploads/read-back.js';

/** What the engine's events call. */
export interface Controls {
  onLost(): void;
  onRestored(): void;
  onDestroyed(): void;
}

/** A tiny scene off screen, most of whose instances are out of view. */
export interface Probe {
  /** The object with the instances. */
  root: object;
  /** Draws it at once, and reads the pixels. */
  draw(): Promise<ArrayBufferView>;
  dispose(): void;
}

/** For an engine whose ordinary meshes can be drawn in batches. */
export interface Batching<T extends object> {
  /** The same as the adapter's, for what batches use. */
  hasMembers(): boolean;
  /** It has ordinary meshes where the other has instances. */
  createProbe(): Promise<Probe>;
  /** Readies the meshes that are under a root now. */
  prepare(culler: Culler<T>, root: object): Promise<void>;
}

/** `T` is what the engine draws, and `Options` what `configure` takes. A root is a scene, an app or an object. */
export interface Adapter<T extends object, Options extends ObjectOptions<unknown>>
  extends Omit<Host<T>, 'ownerOf' | 'presence'> {
  /** The engine and its release, as a warning names them. */
  release: string;
  /** Whether the tests run on this very release. Any other must pass the probe. */
  isTested: boolean;
  /** What the remedy for a release that does not fit names. */
  testedReleases: string;
  /** Whether the engine has all the members that the hooks use. */
  hasMembers(): boolean;
  createProbe(): Promise<Probe>;
  batching?: Batching<T>;

  /** The engine replaces it after a loss. */
  device(): GPUDevice;
  /** Steps into the engine's draws, until the result is called. */
  hook(culler: Culler<T>, recorder: Recorder<DrawNote>, roots: ReadonlyMap<object, unknown>): () => void;
  /** Gives the function that stops listening. */
  listen?(root: object, controls: Controls): () => void;

  nameOf(object: T): string;
  /** The next root to try for an object, or for a root that no call has; null at the end. */
  parentOf(objectOrRoot: object): object | null;
  /** Whether `parentOf` still gives the root of an object that has been removed. */
  keepsParent: boolean;
  /** The objects with instances under a root. */
  instancedIn(root: object): T[];
  /** Whether one of those has anything to draw. */
  isShown(object: T): boolean;
  /** What culling will need of an object and its levels, as far as that is on the GPU already. */
  resourcesOf(object: T, settings: Settings): (Resource | null | undefined)[];
  /** Why an object is drawn whole, if no draw of it would tell. */
  obstacleOf?(object: T): string | null;
  /** Whether a reason is normal, and so gets no warning. */
  isQuiet?(reason: string): boolean;

  objectKeys: Keys<Options>;
  /** Throws unless `configure` can take these. */
  checkObject(object: T, options: Options): Pick<Settings, 'levels' | 'own'>;
}
