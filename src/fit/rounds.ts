import beginSource from '../../shaders/fit/begin.wgsl';
import chooseBoxSource from '../../shaders/fit/choose-box.wgsl';
import collectSource from '../../shaders/fit/collect.wgsl';
import judgeSource from '../../shaders/fit/judge.wgsl';
import measureSource from '../../shaders/fit/measure.wgsl';
import pickSource from '../../shaders/fit/pick.wgsl';
import probeSource from '../../shaders/fit/probe.wgsl';
import searchBoxSource from '../../shaders/fit/search-box.wgsl';
import searchSphereSource from '../../shaders/fit/search-sphere.wgsl';
import type { Workshop } from '../gpu/pass.js';
import type { Arguments, Commands } from '../gpu/recorder.js';
import type { Sweep, SweepArguments } from './sweep.js';
import { type MeshCapacity, vertexKernel } from './vertex-source.js';

const PROBES = 96;
const SEARCHES = 8;
const FIT_BYTES = 224;

/** The most points that one mesh's search collects. */
export const MAX_POINTS = 256;

// The first round looks all around. Later ones look ever closer to where the candidate touches the mesh.
const ROUNDS = [
  { tilts: [-0.8, -0.25, 0.25, 0.8], bend: 1 },
  { tilts: [-0.3, 0, 0, 0.3], bend: 4 },
  { tilts: [-0.08, 0, 0, 0.08], bend: 16 },
  { tilts: [-0.02, 0, 0, 0.02], bend: 64 },
];

/** Fits boxes or spheres by proposing and measuring candidates; see `state.wgsl`. Without `search`, only the first. */
export function createRounds(shop: Workshop, sweep: Sweep, capacity: MeshCapacity, sphere: boolean, search: boolean) {
  const defines = { ...sweep.defines, SPHERE: sphere, PROBES, SEARCHES, PICK_RUN: Math.min(shop.shape.itemRun, 32) };
  const { busyWorkgroup } = shop.shape;
  const fits = shop.memory.storage('fits', FIT_BYTES * Math.max(capacity.maxMeshes, 1), sweep.setting);
  const begin = shop.kernel('fit begin', beginSource, defines);
  const measure = vertexKernel(shop, 'fit measure', measureSource, defines);
  const improve = search && createImprovement();

  function createImprovement() {
    const perMesh = (name: string, bytes: number) =>
      shop.memory.storage(name, bytes * capacity.maxMeshes, sweep.setting);
    const buffers = {
      probes: perMesh('probes', 4 * PROBES),
      searches: sphere ? null : perMesh('searches', 32 * SEARCHES),
      points: shop.memory.storage(
        'points',
        16 * Math.min(capacity.maxVertices, MAX_POINTS * capacity.maxMeshes),
        sweep.setting,
      ),
    };
    const judge = shop.kernel('fit judge', judgeSource, defines);
    const probe = vertexKernel(shop, 'fit probe', probeSource, defines);
    const pick = vertexKernel(shop, 'fit pick', pickSource, defines);
    const collect = shop.kernel('fit collect', collectSource, { ...defines, PLAIN: false }, busyWorkgroup);
    const seek = shop.kernel('fit search', sphere ? searchSphereSource : searchBoxSource, defines, busyWorkgroup);
    const choose = !sphere && shop.kernel('fit choose', chooseBoxSource, defines);

    return (commands: Commands, shared: SweepArguments & Arguments, round: number): void => {
      const { tilts, bend } = ROUNDS[round];
      const [tilt0, tilt1, tilt2, tilt3] = tilts;
      const { meshCount, runs } = shared;
      const args = {
        ...shared,
        ...buffers,
        tilt0,
        tilt1,
        tilt2,
        tilt3,
        round,
        bend: sphere ? bend : 0,
        unrivalled: sphere && round === 0,
      };
      commands.run(judge, meshCount, args);
      commands.run(probe(args), 3 * runs, args);
      commands.run(pick(args), (PROBES / defines.PICK_RUN) * meshCount, args);
      commands.run(collect, meshCount, args);
      commands.run(seek, sphere ? meshCount : SEARCHES * meshCount, args);
      if (choose) commands.run(choose, meshCount, args);
    };
  }

  /** Returns the arguments that the finishing kernel needs besides the sweep's. */
  function encode(commands: Commands, swept: SweepArguments): Arguments {
    const args = { ...swept, fits };
    commands.run(begin, swept.meshCount, args);
    commands.run(measure(args), swept.runs, args);
    for (let round = 0; improve && round < ROUNDS.length; round++) {
      improve(commands, args, round);
      commands.run(measure(args), swept.runs, args);
    }
    return { fits, unrivalled: !search };
  }

  return { encode, dispatches: 2 + (search ? 7 * ROUNDS.length : 0) };
}
