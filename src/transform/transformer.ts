import transformSource from '../../shaders/transform/transform.wgsl';
import { checkInteger, checkKind } from '../core/check.js';
import { AFFINE_TOLERANCE, FREE_SLOT } from '../core/constants.js';
import { KINDS, type Kind, kindDefines } from '../core/kinds.js';
import { type Count, createCounter } from '../gpu/count.js';
import { checkDevice } from '../gpu/device.js';
import { buildPass, type Pass, type PassOptions } from '../gpu/pass.js';
import type { EncodeOptions } from '../gpu/recorder.js';
import { bindSpan, type Span, type VolumeSpan } from '../gpu/span.js';
import { createVolumeOutput, type VolumeResults } from '../gpu/volume-output.js';

export interface TransformerOptions extends PassOptions {
  kind: Kind;
  maxObjects: number;
  /** Where to write, in place of a buffer of the pass's own. */
  output?: Span;
}

export interface TransformerInputs extends EncodeOptions {
  /** The local volumes. */
  volumes: Span;
  /** Column-major 4×4 affine matrices, one for each object. */
  matrices: Span;
  count: Count;
  /** A `u32` for each object: its local volume, or `FREE_SLOT`. By default object i takes volume i. */
  boundsIndex?: Span;
  /** How many local volumes there are. Required with `boundsIndex`. */
  volumeCount?: number;
  /** Takes any finite last row as 0 0 0 1, for matrices that carry other data there. By default it is invalid. */
  ignoreLastRow?: boolean;
  /** Where this encode writes, in place of `transformer.volumes`. */
  output?: Span;
}

export interface Transformer extends Pass {
  /** The world volumes, one for each object. */
  readonly volumes: VolumeSpan;
  encode(encoder: GPUCommandEncoder, inputs: TransformerInputs): void;
  read(): Promise<VolumeResults>;
}

/** A pass that moves local volumes into the world. Each result holds the exact image of its volume. */
export async function createTransformer(device: GPUDevice, options: TransformerOptions): Promise<Transformer> {
  checkDevice(device);
  const kind = checkKind('kind', options?.kind);
  const maxObjects = checkInteger('maxObjects', options.maxObjects);
  const volumeBytes = 4 * KINDS[kind].floats;

  return buildPass(device, 'transformer', options, (shop) => {
    const output = createVolumeOutput(shop, kind, maxObjects, `maxObjects ${maxObjects}`, options.output);
    const transform = shop.kernel('transform', transformSource, { ...kindDefines(kind), FREE_SLOT, AFFINE_TOLERANCE });
    const takeCount = createCounter(shop, 'maxObjects', maxObjects);
    const record = shop.recorder({ dispatches: 2 });

    function encode(encoder: GPUCommandEncoder, inputs: TransformerInputs): void {
      const written = record(encoder, inputs, (commands) => {
        const indexed = Boolean(inputs.boundsIndex);
        if (indexed && inputs.volumeCount === undefined) {
          throw new TypeError('boundsIndex was given without volumeCount; pass the number of local volumes.');
        }
        const { counted, bindings } = takeCount(commands, 'count', inputs.count, [
          ['matrices', inputs.matrices, 64],
          ['boundsIndex', inputs.boundsIndex ?? null, 4],
          ['volumes', indexed ? null : inputs.volumes, volumeBytes],
          ['output', inputs.output ?? output.span, volumeBytes],
        ]);
        const { count } = counted;
        const volumeCount = checkInteger('volumeCount', inputs.volumeCount ?? count);
        if (!indexed && typeof inputs.count === 'number' && count > volumeCount) {
          throw new RangeError(
            `count is ${count}, but volumeCount is ${volumeCount}; pass a boundsIndex, or a volume for each object.`,
          );
        }
        commands.run(transform, count, {
          ...counted,
          indexed,
          ignoreLastRow: Boolean(inputs.ignoreLastRow),
          volumeCount,
          matrices: bindings[0],
          boundsIndex: bindings[1],
          volumes: bindSpan(device, 'volumes', inputs.volumes, volumeBytes, indexed ? volumeCount : count),
          output: bindings[3],
          report: shop.report,
        });
        return count;
      });
      output.remember(written, inputs.output);
    }

    const read = () => output.read('each boundsIndex must be below volumeCount, or 0xffffffff');
    return { volumes: output.span, encode, read };
  });
}
