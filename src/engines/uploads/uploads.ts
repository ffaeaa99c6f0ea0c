// Follows what is uploaded through a device's queue. The arrays that an engine keeps will not do: an app may change one
// without an upload, upload only a part, or refill it for another buffer.
import { COPY_SRC, STORAGE, VERTEX } from '../../gpu/usage.js';
import { wrap } from '../wrap.js';
import { Contents } from './contents.js';
import { canReadBack, createReadBack, type Resource, TEXEL_WORDS } from './read-back.js';

interface Followed {
  contents: Contents;
  /** While it is being read back: the uploads that have overtaken that. */
  overtaking: [start: number, data: Uint32Array][] | null;
  /** The frame of its latest upload, and how many of the latest have rewritten most of it, each soon after the last. */
  frame: number;
  rewrites: number;
  /** In how many frames it has had an upload. */
  uploadFrames: number;
}

/** A new buffer may get its instances some frames later, so this many words of the latest are kept on the chance. */
const SPARE_WORDS = 1 << 22;
/** One that has uploads in more frames than this, and still no instances, is not worth the copying. */
const SPARE_UPLOADS = 3;
/** A copy that is merely useful is dropped if it is large and rewritten this often, each time within this many frames. */
const [FEW_WORDS, BUSY_REWRITES, BUSY_FRAMES] = [1 << 14, 4, 8];
/** Where each command that writes on the GPU has its destination. */
const DESTINATIONS = { copyBufferToBuffer: 2, clearBuffer: 0, copyTextureToBuffer: 1, resolveQuerySet: 3 };

export type Uploads = ReturnType<typeof followUploads>;

/** `mayGpuWrite` is asked once for each buffer that could be bound as storage. */
export function followUploads(device: GPUDevice, mayGpuWrite: (buffer: GPUBuffer) => boolean) {
  const { queue } = device;
  const readBack = createReadBack(device);
  /** Null for one that has been seen, and is of no interest so far. */
  const followed = new WeakMap<Resource, Followed | null>();
  const resources = new WeakMap<Contents, Resource>();
  const spare = new Set<Followed>();
  let spareWords = 0;
  const wanted = new Set<Resource>();
  let frame = 0;

  function follow(resource: Resource): Followed {
    let contents: Contents;
    if ('size' in resource) {
      const { size, usage } = resource;
      contents = new Contents(size >> 2, usage & COPY_SRC ? resource : null);
    } else contents = new Contents(resource.width * resource.height * (TEXEL_WORDS[resource.format] ?? 0));
    const entry = { contents, overtaking: null, frame: Number.NEGATIVE_INFINITY, rewrites: 0, uploadFrames: 0 };
    followed.set(resource, entry);
    return entry;
  }

  function dropSpare(entry: Followed): void {
    if (!spare.delete(entry)) return;
    spareWords -= entry.contents.length;
    if (!entry.contents.isClaimed) entry.contents.keep(null);
  }

  function noteUpload(entry: Followed, start: number, data: Uint32Array, isFirst: boolean): void {
    const { contents } = entry;
    // WebGPU ignores an upload that does not fit.
    if (start + data.length > contents.length) return;
    if (entry.frame !== frame && ++entry.uploadFrames > SPARE_UPLOADS) dropSpare(entry);
    const isRewrite = contents.length > FEW_WORDS && data.length > contents.length / 8;
    if (isRewrite) entry.rewrites = frame - entry.frame <= BUSY_FRAMES ? entry.rewrites + 1 : 1;
    entry.frame = frame;
    if (isRewrite && entry.rewrites >= BUSY_REWRITES && !contents.isNeeded && !entry.overtaking) {
      contents.isClaimed = false;
      contents.keep(null);
    }
    contents.write(start, data);
    if (contents.words || contents.isVolatile) return;
    if (data.length < contents.length) entry.overtaking?.push([start, data.slice()]);
    else if (contents.isClaimed || isFirst) {
      contents.keep(data.slice());
      if (contents.isClaimed) return;
      spare.add(entry);
      spareWords += contents.length;
    }
  }

  const unwrapBuffers = wrap(queue, 'writeBuffer', (inner) => (buffer, offset, data, start, size) => {
    inner.call(queue, buffer, offset, data, start, size);
    let entry = followed.get(buffer);
    if (entry === null) return;
    const isFirst = entry === undefined;
    if (isFirst && !uploads.expectsData && !(buffer.usage & VERTEX)) return void followed.set(buffer, null);
    entry ??= follow(buffer);
    const unit = (data as Uint8Array).BYTES_PER_ELEMENT ?? 1;
    const skipped = unit * (start ?? 0);
    noteUpload(
      entry,
      offset / 4,
      wordsOf(data, skipped, size === undefined ? data.byteLength - skipped : unit * size),
      isFirst,
    );
  });

  /** A buffer that is filled while it is mapped counts as uploaded once it is unmapped. */
  function followMapping(buffer: GPUBuffer): void {
    const ranges: [number, ArrayBuffer][] = [];
    const unwraps = [
      wrap(buffer, 'getMappedRange', (inner) => (offset, size) => {
        const range = inner.call(buffer, offset, size);
        ranges.push([offset ?? 0, range]);
        return range;
      }),
      wrap(buffer, 'unmap', (inner) => () => {
        for (const unwrap of unwraps) unwrap();
        const entry = follow(buffer);
        for (const [offset, range] of ranges) noteUpload(entry, offset / 4, new Uint32Array(range), true);
        inner.call(buffer);
      }),
    ];
  }

  const unwrapDevice = wrap(device, 'createBuffer', (inner) => (descriptor) => {
    const buffer = inner.call(device, descriptor);
    if (descriptor.mappedAtCreation && (uploads.expectsData || buffer.usage & VERTEX)) followMapping(buffer);
    return buffer;
  });

  const unwrapTextures = wrap(queue, 'writeTexture', (inner) => (destination, data, layout, size) => {
    inner.call(queue, destination, data, layout, size as Iterable<number>);
    const { texture, mipLevel, origin } = destination;
    const isFirst = !followed.has(texture);
    if (isFirst && !uploads.expectsData) return;
    const texelWords = TEXEL_WORDS[texture.format];
    if (!texelWords || mipLevel || texture.depthOrArrayLayers > 1) return;
    const entry = followed.get(texture) ?? follow(texture);
    const [x = 0, y = 0] = Array.isArray(origin) ? origin : [Object(origin).x, Object(origin).y];
    const [width, height = 1] = Array.isArray(size) ? size : [Object(size).width, Object(size).height];
    const { offset = 0, bytesPerRow = 0 } = layout;
    const rowBytes = 4 * texelWords * width;
    const rowsAtOnce = width === texture.width && bytesPerRow === rowBytes ? height : 1;
    for (let row = 0; row < height; row += rowsAtOnce) {
      const words = wordsOf(data, offset + row * bytesPerRow, rowsAtOnce * rowBytes);
      noteUpload(entry, ((y + row) * texture.width + x) * texelWords, words, isFirst);
    }
  });

  function noteGpuWrite(buffer: GPUBuffer): void {
    const { contents } = followed.get(buffer) ?? follow(buffer);
    if (!contents.isVolatile) contents.noteChange();
    contents.isVolatile = true;
    contents.keep(null);
  }

  const copyWatchers = Object.fromEntries(
    Object.entries(DESTINATIONS).map(([name, place]) => [
      name,
      function (this: GPUCommandEncoder, ...args: (GPUBuffer | { buffer: GPUBuffer })[]) {
        Reflect.apply(Object.getPrototypeOf(this)[name], this, args);
        // `copyBufferToBuffer` also has a form without offsets.
        const destination = typeof args[place] === 'object' ? args[place] : args[1];
        noteGpuWrite('buffer' in destination ? destination.buffer : destination);
      },
    ]),
  );

  async function readWanted(): Promise<void> {
    const list = [...wanted];
    const entries = list.map((resource) => followed.get(resource) as Followed);
    wanted.clear();
    for (const entry of entries) entry.overtaking = [];
    // A lost device is the engine's to report. Without copies, its meshes are drawn whole.
    const copies = await readBack(list).catch(() => []);
    for (const [k, entry] of entries.entries()) {
      const { contents, overtaking } = entry;
      entry.overtaking = null;
      if (!copies[k] || contents.words || contents.isVolatile || !contents.isClaimed) continue;
      for (const [start, data] of overtaking ?? []) copies[k].set(data, start);
      contents.keep(copies[k]);
    }
  }

  const uploads = {
    /** While this is set, uniform buffers and textures get copies too. */
    expectsData: false,

    /** Its changes are noted from now on. */
    contentsOf(resource: Resource): Contents {
      const { contents } = followed.get(resource) ?? follow(resource);
      if (!resources.has(contents) && 'size' in resource && resource.usage & STORAGE && mayGpuWrite(resource))
        noteGpuWrite(resource);
      resources.set(contents, resource);
      return contents;
    },

    /** Keeps a copy from now on. If there is none yet, it is read back. Returns whether there is one, or will be. */
    claim(contents: Contents): boolean {
      contents.isNeeded = true;
      return uploads.claimIfStill(contents);
    },

    /** The same, but it does without while the contents are rewritten in every frame. */
    claimIfStill(contents: Contents): boolean {
      if (contents.words && contents.isClaimed) return true;
      const resource = resources.get(contents) as Resource;
      const entry = followed.get(resource) as Followed;
      if (!contents.isNeeded && entry.rewrites >= BUSY_REWRITES && frame - entry.frame <= BUSY_FRAMES) return false;
      contents.isClaimed = true;
      dropSpare(entry);
      if (contents.words || entry.overtaking) return true;
      if (contents.isVolatile || !canReadBack(device, resource)) return false;
      wanted.add(resource);
      return true;
    },

    /** Call it only when no command that writes a claimed resource awaits its submit. */
    readClaimed: (): Promise<void> | undefined => (wanted.size > 0 ? readWanted() : undefined),

    isTooLarge: ({ length }: Contents) => 4 * length > device.limits.maxStorageBufferBindingSize,
    noteGpuWrite,
    watchCopies: (encoder: GPUCommandEncoder) => void Object.assign(encoder, copyWatchers),

    endFrame(): void {
      frame++;
      for (const entry of spare) {
        if (spareWords <= SPARE_WORDS) break;
        dropSpare(entry);
      }
    },

    stop(): void {
      unwrapDevice();
      unwrapBuffers();
      unwrapTextures();
    },
  };
  return uploads;
}

function wordsOf(data: AllowSharedBufferSource, skipped: number, bytes: number): Uint32Array {
  const [buffer, start] = ArrayBuffer.isView(data) ? [data.buffer, data.byteOffset + skipped] : [data, skipped];
  if (start % 4 === 0) return new Uint32Array(buffer, start, bytes >> 2);
  return new Uint32Array(buffer.slice(start, start + bytes), 0, bytes >> 2);
}
