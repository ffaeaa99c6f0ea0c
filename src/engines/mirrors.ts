// Exact copies of an engine's vertex buffers on the CPU. The arrays that an engine keeps will not do: an app may change one
// without an upload, or refill it for another buffer. So a copy starts from a buffer's first upload, or else from the GPU,
// and follows each later upload.

export interface Mirror {
  floats: Float32Array;
  /** Counts the uploads. */
  version: number;
}

interface Upload {
  offset: number;
  bytes: Uint8Array;
}

export interface MirrorSource<Buffer> {
  isReadable(buffer: Buffer): boolean;
  readBack(buffers: Buffer[]): Promise<ArrayBuffer[]>;
}

export function createMirrorStore<Buffer extends object>({ isReadable, readBack }: MirrorSource<Buffer>) {
  const mirrors = new WeakMap<Buffer, Mirror>();
  /** New buffers, whose use is not known yet. */
  const unclaimed = new Set<Buffer>();
  const wanted = new Set<Buffer>();
  /** The uploads that have overtaken each read. */
  const reading = new Map<Buffer, Upload[]>();

  /** For a buffer that has had no upload yet. Its copy lasts only if it is claimed before `dropUnclaimed`. */
  function noteNew(buffer: Buffer, bytes: number): void {
    if (mirrors.has(buffer)) return;
    mirrors.set(buffer, { floats: new Float32Array(Math.ceil(bytes / 4)), version: 0 });
    unclaimed.add(buffer);
  }

  function noteUpload(buffer: Buffer, { offset, bytes }: Upload): void {
    const mirror = mirrors.get(buffer);
    if (mirror) write(mirror, { offset, bytes });
    else reading.get(buffer)?.push({ offset, bytes: bytes.slice() });
  }

  /** If there is no copy yet, the next `readWanted` gets one. */
  function claim(buffer: Buffer): Mirror | undefined {
    const mirror = mirrors.get(buffer);
    if (mirror) unclaimed.delete(buffer);
    else if (!reading.has(buffer)) wanted.add(buffer);
    return mirror;
  }

  /** Drops the copies of new buffers, but for those in use. */
  function dropUnclaimed(inUse: () => Iterable<Buffer>): void {
    if (unclaimed.size === 0) return;
    for (const buffer of inUse()) claim(buffer);
    for (const buffer of unclaimed) mirrors.delete(buffer);
    unclaimed.clear();
  }

  async function readWanted(): Promise<void> {
    const buffers = [...wanted].filter(isReadable);
    wanted.clear();
    if (buffers.length === 0) return;
    for (const buffer of buffers) reading.set(buffer, []);
    try {
      const contents = await readBack(buffers);
      for (const [k, buffer] of buffers.entries()) {
        // A buffer that was destroyed and filled again meanwhile has a newer copy.
        if (mirrors.has(buffer)) continue;
        const mirror = { floats: new Float32Array(contents[k]), version: 0 };
        for (const upload of reading.get(buffer) ?? []) write(mirror, upload);
        mirrors.set(buffer, mirror);
      }
    } finally {
      for (const buffer of buffers) reading.delete(buffer);
    }
  }

  const follows = (buffer: Buffer) => mirrors.has(buffer) || reading.has(buffer);
  return { follows, noteNew, noteUpload, claim, dropUnclaimed, readWanted };
}

function write(mirror: Mirror, { offset, bytes }: Upload): void {
  new Uint8Array(mirror.floats.buffer).set(bytes, offset);
  mirror.version++;
}
