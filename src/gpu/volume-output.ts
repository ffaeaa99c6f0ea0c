import { KINDS, type Kind, type Volumes } from '../kinds/kinds.js';
import { COPY_SRC } from './device.js';
import type { ItemCount } from './kernel-types.js';
import type { PassBuilder } from './pass.js';
import { bindSpan, checkSpan, type Span } from './span.js';
import { checkFlags, writtenIn } from './status.js';

export interface VolumeResults {
  volumes: Volumes;
  /** How many vertices or objects were invalid. */
  invalid: number;
}

/** Where the fitter and the transformer write: their own buffer, or one of the caller's. */
export function createVolumeOutput(pass: PassBuilder, kind: Kind, capacity: number, setting: string, given?: Span) {
  const { floats } = KINDS[kind];
  const bytes = 4 * floats;
  const span = checkSpan(
    'output',
    given ?? { buffer: pass.memory.output('volumes', capacity * bytes, setting) },
    bytes,
  );
  let last = { ...span, count: 0, exact: true };

  return {
    span: { ...span, kind },
    bind: (count: number, output: Span = span) => bindSpan(pass.device, 'output', output, bytes, count),
    /** Notes where an encode that succeeded will write. */
    remember({ most, onGpu }: ItemCount, output: Span = span): void {
      last = { ...checkSpan('output', output, bytes), count: most, exact: !onGpu };
    },
    async read(indexAdvice: string): Promise<VolumeResults> {
      const { buffer, offset, stride, count, exact } = last;
      if (!(buffer.usage & COPY_SRC)) {
        throw new TypeError(
          'read() cannot copy from output.buffer; create it with GPUBufferUsage.COPY_SRC, or call readStatus().',
        );
      }
      const sizeOf = (items: number) => (items === 0 ? 0 : (items - 1) * stride + bytes);
      const used = exact ? undefined : { count: writtenIn(pass.report), itemBytes: stride };
      const range = { buffer, offset, size: sizeOf(count), used };
      return pass.read([range], async (status, take) => {
        checkFlags(pass.label, status, indexAdvice);
        let words = await take(range, sizeOf(status.written) / 4);
        if (stride > bytes) {
          for (let k = 1; k < status.written; k++)
            words.copyWithin(k * floats, (k * stride) / 4, (k * stride) / 4 + floats);
          words = words.slice(0, status.written * floats);
        }
        return { volumes: { kind, data: new Float32Array(words.buffer) }, invalid: status.invalid };
      });
    },
  };
}
