// Trees that others search, in one world or in every world. shaders/tree/twin.wgsl says why those come in twos.
import { SKIPS_EVERY_WORLD, SKIPS_NONE, SKIPS_ONE_WORLD } from '../../shaders/tree/twin.wgsl';
import twinSlotsSource from '../../shaders/tree/twin-slots.kernel.wgsl';
import type { Commands } from '../gpu/commands.js';
import type { PassBuilder } from '../gpu/pass.js';
import type { TreeBuffer } from './buffer.js';
import type { ObjectSet } from './object-set.js';
import type { Order, Ordering } from './ordering.js';

export interface Twin {
  parts: TreeBuffer;
  /** For each slot of a shared tree, that of the same object in its twin. */
  slots: GPUBuffer | null;
}

export type BuildInto = (tree: TreeBuffer, set: ObjectSet, order: Order) => void;

/** Returns the function that builds `tree` and, for a set with worlds, its twin. `makeRoom` is called for the first of those. */
export function createTwinBuilder(pass: PassBuilder, order: Ordering, tree: TreeBuffer, makeRoom: () => Twin) {
  let room: Twin | undefined;

  return (commands: Commands, set: ObjectSet, build: BuildInto): Twin | undefined => {
    const byPlace = order.byPlace(commands, set, true);
    if (!set.hasWorlds) {
      build(tree, set, byPlace);
      return undefined;
    }
    // A dry run binds no volumes, and may be for inputs that never come. An empty tree is its own twin.
    if (set.volumes) room ??= makeRoom();
    const twin = room ?? { parts: tree, slots: null };
    build(twin.parts, { ...set, report: null }, byPlace);
    const { slots } = twin;
    const byWorld = order.byWorld(commands, set, byPlace, slots !== null);
    if (slots) {
      const args = { objectCount: set.count, twinLeaves: twin.parts.leaves, entries: byWorld.entries, slots };
      commands.run(pass.kernel(twinSlotsSource, {}), set.count.threads(), args);
    } else commands.reserve(0);
    build(tree, set, byWorld);
    return twin;
  };
}

/** The trees that a search must walk, each with the queries that it skips. */
export function treesToWalk(parts: TreeBuffer, twin: Twin | undefined, queriesHaveWorlds: boolean) {
  if (!(twin && queriesHaveWorlds)) return [{ parts: twin?.parts ?? parts, skips: SKIPS_NONE }];
  return [
    { parts, skips: SKIPS_EVERY_WORLD },
    { parts: twin.parts, skips: SKIPS_ONE_WORLD },
  ];
}
