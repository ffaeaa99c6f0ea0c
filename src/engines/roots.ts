// The calls that cull one scene or object. The latest one's options hold, and what was configured holds for all of them.
import { type BatchingOptions, needsGpu, type Owner, type Settings, type SharedOptions } from './settings.js';

export interface Call {
  /** The function's name, for warnings. */
  caller: string;
  options: BatchingOptions;
  /** Whether it takes the root alone, and nothing under it. */
  isOnlyRoot: boolean;
  /** The reasons that it has given a warning for. */
  warned: Set<string>;
}

export type Configured = SharedOptions & Pick<Settings, 'levels' | 'own'>;

interface Naming {
  nameOf(object: object): string;
  isQuiet?(reason: string): boolean;
}

export const wantsBatches = ({ options, isOnlyRoot }: Pick<Call, 'options' | 'isOnlyRoot'>) =>
  !isOnlyRoot && options.batch !== false;

export class Root {
  private readonly calls: Call[] = [];
  private readonly configured = new WeakMap<object, Configured>();
  /** For the root itself, and for what is under it. */
  private owners: (Owner | undefined)[] = [];
  /** Whether any object has ever been given sizes of its own. */
  private hasSizes = false;

  constructor(
    readonly root: object,
    private readonly naming: Naming,
  ) {}

  list(): readonly Call[] {
    return this.calls;
  }

  add(call: Call): void {
    this.calls.push(call);
    this.chooseOwners();
  }

  remove(call: Call): void {
    this.calls.splice(this.calls.indexOf(call), 1);
    this.chooseOwners();
  }

  configure(object: object, configured: Configured): void {
    this.configured.set(object, configured);
    this.hasSizes ||= Boolean(configured.minSize) || configured.levels.length > 0;
  }

  ownerOf(object: object): Owner | undefined {
    return this.owners[object === this.root ? 0 : 1];
  }

  private chooseOwners(): void {
    const latest = [this.calls.at(-1), this.calls.findLast(({ isOnlyRoot }) => !isOnlyRoot)];
    this.owners = latest.map((call) => call && this.ownerFor(call));
  }

  private ownerFor({ caller, options, isOnlyRoot, warned }: Call): Owner {
    const { maxDisplacement, minSize = 0, occlusion = false } = options;
    const common: Settings = { maxDisplacement, minSize, occlusion, levels: [] };
    const merged = new WeakMap<Configured, Settings>();
    return {
      root: this.root,
      caller,
      batches: wantsBatches({ options, isOnlyRoot }),
      needsGpu: () => this.hasSizes || needsGpu(common),
      settingsOf: (object) => {
        const own = this.configured.get(object);
        if (!own) return common;
        const settings = merged.get(own) ?? {
          ...common,
          ...own,
          maxDisplacement: own.maxDisplacement ?? maxDisplacement,
          minSize: own.minSize ?? minSize,
        };
        merged.set(own, settings);
        return settings;
      },
      warn: (object, reason) => {
        if (warned.has(reason) || this.naming.isQuiet?.(reason)) return;
        warned.add(reason);
        console.warn(`${caller} does not cull ${JSON.stringify(this.naming.nameOf(object))}, because ${reason}`);
      },
    };
  }
}
