// The shared trees that the trials search.
import type { Kind } from 'webgpu-broadphase';
import * as gpu from 'webgpu-broadphase';
import { submit } from '../device.js';
import { awkwardVolumes, randomWorld, turnAsAWhole } from '../scenes/awkward.js';
import { someWorlds, type Trial } from './trial.js';

/** A tree that is built and submitted, with a little room to spare. */
export async function treeOver(
  { device, random, tuning, keep }: Trial,
  kind: Kind,
  most: number,
  inputs: gpu.TreeInputs,
) {
  const tree = keep(await gpu.createTree(device, { kind, maxObjects: most + random.below(50), tuning }));
  submit(device, (encoder) => tree.encode(encoder, inputs));
  return tree;
}

/** A tree over an awkward set, and the filters of some queries. */
export async function queryScene(trial: Trial) {
  const { random, kind, size, scatter } = trial;
  const [objects, count] = [random.below(random.pick([10, 200, size])), random.below(size / 4)];
  const world = randomWorld(random, objects + 1);
  const volumes = awkwardVolumes(random, kind, objects, world);
  if (kind === 'obb' && random.chance(0.4)) turnAsAWhole(random, volumes, world);
  const tags = (length: number) =>
    random.chance(0.25) ? Uint32Array.from({ length }, () => random.below(6)) : undefined;
  const options = {
    filters: tags(2 * objects),
    groups: tags(objects),
    worlds: someWorlds(random, objects),
    masks: tags(count),
    ignoreGroups: tags(count),
    queryWorlds: someWorlds(random, count),
  };
  const spanOf = (words?: Uint32Array) => words && scatter(words, 1);
  const set = {
    volumes: scatter(volumes.data, gpu.floatsPerVolume(kind)),
    filters: options.filters && scatter(options.filters, 2),
    groups: spanOf(options.groups),
    worlds: spanOf(options.worlds),
  };
  const tree = await treeOver(trial, kind, objects, { ...set, count: objects });
  const inputs = {
    tree,
    masks: spanOf(options.masks),
    ignoreGroups: spanOf(options.ignoreGroups),
    queryWorlds: spanOf(options.queryWorlds),
    count: random.chance(0.3) ? scatter(Uint32Array.of(count), 1) : count,
  };
  return { world, volumes, count, options, inputs, decided: count * objects };
}
