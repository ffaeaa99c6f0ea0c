// Says what a long run is doing, apart from the report.
import type { WriteStream } from 'node:tty';

/** Where a line cannot be rewritten, this long passes before each new one. */
const QUIET_MS = 2000;

export function createProgress(stream: Pick<WriteStream, 'isTTY' | 'write'>, now = () => performance.now()) {
  let last = { text: '', at: now() };
  const rewrite = (text: string) => stream.isTTY && stream.write(`\r${text}\u001b[K`);
  return {
    show(text: string): void {
      rewrite(text);
      if (stream.isTTY || text === last.text || now() - last.at < QUIET_MS) return;
      stream.write(`${text}\n`);
      last = { text, at: now() };
    },
    clear: () => void rewrite(''),
  };
}
