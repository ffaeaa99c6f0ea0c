// The steps of a search in a tree of parts.
import describeFindsSource from '../../shaders/query/describe-finds.kernel.wgsl';
import searchPartsSource from '../../shaders/query/search-parts.kernel.wgsl';
import signSource from '../../shaders/query/sign.kernel.wgsl';
import { Find } from '../../shaders/query/task.wgsl';
import unpackFindsSource from '../../shaders/query/unpack-finds.kernel.wgsl';
import type { Commands } from '../gpu/commands.js';
import type { PassBuilder } from '../gpu/pass.js';
import { useMeshesOf } from '../tree/part-tree.js';
import type { RunWalks } from './budget.js';
import type { ListedQueries, OutputBuffers, Steps } from './queries.js';

export function createPartSearch(
  pass: PassBuilder,
  Way: 'Ray' | 'Nearest',
  k: number,
  capacity: number,
  { buffers, setting }: { buffers: OutputBuffers; setting: string },
) {
  const { busyWorkgroup } = pass.tuning;
  const finds = pass.memory.storage('finds', Find.bytes * k * capacity, setting);

  return (
    commands: Commands,
    listed: ListedQueries,
    { takesAny = false, maxDistance = Infinity, signed = false },
  ): Steps => {
    const args = { ...listed.args, k, finds, meshes: useMeshesOf(pass, commands, listed.tree) };
    const tree = listed.tree.parts.nodes.buffer;
    const unfiltered = { ...listed.options, FILTERED: false };
    const search = pass.kernel(searchPartsSource, { ...listed.options, Way }, busyWorkgroup);
    const walk = listed.onEachTree((commands, threads, more) =>
      commands.run(search, threads, { ...args, ...more, takesAny, maxDistance }),
    );
    const sign: RunWalks = (commands, threads, allowance) =>
      commands.run(pass.kernel(signSource, unfiltered, busyWorkgroup), threads, { ...args, ...allowance, tree });
    return {
      walks: signed ? [walk, sign] : [walk],
      describe(commands, count) {
        const threads = count.threads(1, k);
        commands.run(pass.kernel(describeFindsSource, { ...unfiltered, Way }), threads, { ...args, ...buffers, tree });
        commands.run(pass.kernel(unpackFindsSource, {}), threads, { ...args, ...buffers });
      },
    };
  };
}
