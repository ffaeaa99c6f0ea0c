import fitNodesSource from '../../shaders/meshes/fit-nodes.kernel.wgsl';
import { checkOptions, type Keys } from '../arguments/keys.js';
import { describe } from '../arguments/values.js';
import type { Commands } from '../gpu/commands.js';
import { whenNeeded } from '../gpu/compiling.js';
import { checkDevice, roundUp } from '../gpu/device.js';
import { buildPass, type PassBuilder } from '../gpu/pass.js';
import { checkingInputs } from '../gpu/public-pass.js';
import type { Recorder } from '../gpu/recorder.js';
import { compilePlan } from '../gpu/replay.js';
import { ANY_SPAN } from '../gpu/span.js';
import { checkFlags } from '../gpu/status.js';
import type { TuningOptions } from '../gpu/tuning.js';
import { addMeshes } from './build.js';
import { gatherFaces, MAX_INDEX } from './faces.js';
import { type KeptMesh, type MeshSetLink, meshSetLinks } from './link.js';
import { createMeshStore, type MeshStore } from './store.js';
import type { MeshSet, MeshSetOptions, MeshSource, RefitInputs } from './types.js';

const OPTION_KEYS: Keys<MeshSetOptions> = { maxEncodes: 'number', label: 'string', tuning: 'string' };
const REFIT_HINTS = { indices: 'a refit keeps the triangles; to change those, remove the mesh and add it again.' };

interface SetChoices extends TuningOptions {
  refits?: boolean;
}

/** Builds a tree over each mesh's triangles, and keeps it for trees of kind `'mesh'` to place. */
export async function createMeshSet(
  device: GPUDevice,
  meshes: readonly MeshSource[],
  options: MeshSetOptions = {},
): Promise<MeshSet> {
  checkDevice(device);
  checkOptions('createMeshSet()', options, OPTION_KEYS);
  return createMeshSetFor(device, meshes, { ...options, refits: true });
}

/** Without `refits`, it does not compile their kernels beforehand. */
export async function createMeshSetFor(
  device: GPUDevice,
  meshes: readonly MeshSource[],
  options: MeshSetOptions & SetChoices,
): Promise<MeshSet> {
  let adding: Promise<number[]> | undefined;
  const creating = buildPass(device, 'mesh set', { ...options, maxEncodes: options.maxEncodes ?? 64 }, (pass) => {
    const set = assemble(pass, options);
    adding = set.add(meshes);
    return set;
  });
  try {
    // Meshes that are refused do not wait for the compiler.
    return (await Promise.all([creating, adding]))[0];
  } catch (error) {
    creating.then((set) => set.destroy()).catch(() => {});
    throw error;
  }
}

function assemble(pass: PassBuilder, { tuning, refits = false }: SetChoices) {
  const store = createMeshStore(pass);
  const link: MeshSetLink = { pass, meshes: store.meshes, changes: 0 };
  const record = createRefitter(pass, store, refits);

  function keptAt(index: number): KeptMesh {
    pass.checkAlive();
    const kept = typeof index === 'number' && store.meshes[index];
    if (kept) return kept;
    throw new RangeError(`mesh is ${describe(index)}, but ${pass.label} has none at that index; pass one that it has.`);
  }

  function refit(encoder: GPUCommandEncoder, inputs: RefitInputs): void {
    const kept = keptAt(inputs?.mesh);
    if ((kept.vertices ?? 0) > MAX_INDEX)
      throw new RangeError(`The mesh has ${kept.vertices} vertices, but a refit takes at most ${MAX_INDEX}.`);
    const serial = kept.triangles > 0 ? store.nextSerial() : kept.serial;
    record(encoder, { ...inputs, kept, serial });
    kept.serial = serial;
    link.changes++;
  }

  const set = {
    binding: store.binding,
    add: (meshes: readonly MeshSource[]) => addMeshes(pass, store, meshes, { tuning }),
    remove(mesh: number): void {
      keptAt(mesh);
      store.remove(mesh);
      link.changes++;
    },
    refit: checkingInputs('refit()', refit, { mesh: 'number', positions: 'object', format: 'string' }, REFIT_HINTS),
    read: () =>
      pass.read([], async (status) => {
        checkFlags(pass.label, status, "a refit's positions must hold every vertex that the mesh uses");
        return { invalid: status.invalid };
      }),
  };
  meshSetLinks.set(set, link);
  return set;
}

interface Refit extends RefitInputs {
  kept: Pick<KeptMesh, 'triangles' | 'levels' | 'vertices' | 'identity' | 'nodeCount'>;
  serial: number;
}

/** A set that is never refitted spends no memory on it. */
function createRefitter(pass: PassBuilder, { binding }: MeshStore, compiles: boolean): Recorder<Refit, void> {
  function plan(commands: Commands, { mesh, positions, format, kept, serial }: Refit): void {
    const { identity, triangles: count } = kept;
    const target = { meshes: binding.buffer, mesh, identity };
    gatherFaces(pass, commands, '', { positions, format, count }, kept.vertices, { ...target, firstFace: 0, serial });
    let firstNode = kept.nodeCount;
    for (const nodes of kept.levels.toReversed()) {
      firstNode -= nodes;
      const fit = pass.kernel(fitNodesSource, { KEEPS_FRAME: true }, pass.tuning.busyWorkgroup);
      commands.run(fit, nodes, { ...target, firstNode, targets: null });
    }
  }

  const dryRunOf = (depth: number): Refit => ({
    mesh: 0,
    positions: ANY_SPAN,
    kept: { triangles: 0, levels: Array(depth).fill(0), vertices: 0, identity: 0, nodeCount: 0 },
    serial: 0,
  });
  if (compiles) pass.compiling.push(compilePlan(pass, plan, dryRunOf(1)).then(() => {}));
  const byDepth = new Map<number, Recorder<Refit, void>>();

  return (encoder, inputs) => {
    const depth = roundUp(inputs.kept.levels.length, 16);
    const record = byDepth.get(depth) ?? pass.recorder(plan, [dryRunOf(depth)], whenNeeded);
    byDepth.set(depth, record);
    record(encoder, inputs);
  };
}
