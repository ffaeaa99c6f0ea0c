import type { ItemCount } from './kernel-types.js';
import type { PassBuilder } from './pass.js';
import { bindSpan, checkSpan, type Span } from './span.js';
import { checkFlags, writtenIn } from './status.js';
import { COPY_SRC } from './usage.js';

/** Where a pass writes an item for each input: its own buffer, or one of the caller's. */
export function createItemOutput(
  pass: PassBuilder,
  name: string,
  bytes: number,
  capacity: number,
  setting: string,
  given?: Span,
) {
  const itemWords = bytes / 4;
  const span = checkSpan('output', given ?? { buffer: pass.memory.output(name, capacity * bytes, setting) }, bytes);
  let last = { ...span, count: 0, exact: true };

  return {
    span,
    bind: (count: number, output: Span = span) => bindSpan(pass.device, 'output', output, bytes, count),
    /** Notes where an encode that succeeded will write. */
    remember({ most, onGpu }: ItemCount, output: Span = span): void {
      last = { ...checkSpan('output', output, bytes), count: most, exact: !onGpu };
    },
    async read(indexAdvice: string) {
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
            words.copyWithin(k * itemWords, (k * stride) / 4, (k * stride) / 4 + itemWords);
          words = words.slice(0, status.written * itemWords);
        }
        return { words, invalid: status.invalid };
      });
    },
  };
}
