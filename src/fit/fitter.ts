import finishFitSource from '../../shaders/fit/finish-fit.wgsl';
import finishSlabsSource from '../../shaders/fit/finish-slabs.wgsl';
import { checkFitOptions, type FitOptions } from '../core/arguments.js';
import { checkInteger } from '../core/check.js';
import { isDop, KINDS, kindDefines } from '../core/kinds.js';
import { checkDevice } from '../gpu/device.js';
import { buildPass, type Pass, type PassOptions } from '../gpu/pass.js';
import type { EncodeOptions } from '../gpu/recorder.js';
import type { Span, VolumeSpan } from '../gpu/span.js';
import { createVolumeOutput, type VolumeResults } from '../gpu/volume-output.js';
import { createRounds, MAX_POINTS } from './rounds.js';
import { createSweep } from './sweep.js';
import type { MeshCapacity, VertexInputs } from './vertex-source.js';

export interface FitterOptions extends PassOptions, FitOptions, MeshCapacity {
  /** Where to write, in place of a buffer of the pass's own. */
  output?: Span;
}

export interface FitterInputs extends EncodeOptions, VertexInputs {
  /** Where this encode writes, in place of `fitter.volumes`. */
  output?: Span;
}

export interface Fitter extends Pass {
  /** One volume for each mesh. A mesh without a valid vertex gets an empty one. */
  readonly volumes: VolumeSpan;
  encode(encoder: GPUCommandEncoder, inputs: FitterInputs): void;
  read(): Promise<VolumeResults>;
}

/** A pass that fits a volume to each of many meshes, in a fixed number of dispatches. Each holds all its vertices. */
export async function createFitter(device: GPUDevice, options: FitterOptions): Promise<Fitter> {
  checkDevice(device);
  const { kind, method } = checkFitOptions(options);
  const capacity = {
    maxMeshes: checkInteger('maxMeshes', options.maxMeshes),
    maxVertices: checkInteger('maxVertices', options.maxVertices),
  };
  const sphere = kind === 'sphere';

  return buildPass(device, 'fitter', options, (shop) => {
    const output = createVolumeOutput(
      shop,
      kind,
      capacity.maxMeshes,
      `maxMeshes ${capacity.maxMeshes}`,
      options.output,
    );
    const dop = isDop(kind) ? KINDS[kind].floats : 0;
    const sweep = createSweep(shop, { ...capacity, dop, moments: kind === 'obb', maxPoints: MAX_POINTS });
    const rounds =
      sphere || kind === 'obb' ? createRounds(shop, sweep, capacity, sphere, sphere || method === 'tight') : null;
    const defines = { ...sweep.defines, ...kindDefines(kind), SPHERE: sphere };
    const finish = shop.kernel('fit finish', rounds ? finishFitSource : finishSlabsSource, defines);
    const record = shop.recorder({
      dispatches: sweep.dispatches + (rounds?.dispatches ?? 0) + 1,
      uploads: sweep.uploads,
    });

    function encode(encoder: GPUCommandEncoder, inputs: FitterInputs): void {
      record(encoder, inputs, (commands) => {
        const swept = sweep.encode(commands, inputs);
        const fitted = rounds?.encode(commands, swept);
        commands.run(finish, swept.meshCount, {
          ...swept,
          ...fitted,
          output: output.bind(swept.meshCount, inputs.output),
        });
      });
      output.remember(inputs.meshes.length, inputs.output);
    }

    const read = () => output.read('each of indices, plus baseVertex, must be below vertexCount');
    return { volumes: output.span, encode, read };
  });
}
