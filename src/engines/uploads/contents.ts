/** What a buffer or a texture holds, or an array of ours, and which parts of that changed when. */
export class Contents {
  /** Counts the changes. */
  version = 0;
  /** An exact copy of what the GPU holds, or null while there is none. */
  words: Uint32Array<ArrayBuffer> | null = null;
  floats: Float32Array<ArrayBuffer> | null = null;
  /** Whether someone has asked for that copy, which is then kept. */
  isClaimed = false;
  /** Whether it is needed, and not merely useful. */
  isNeeded = false;
  /** Whether the GPU may write it, so that nothing is known of it. */
  isVolatile = false;
  /** The first and the end word of each of the latest changes. */
  private changes: number[] = [];

  constructor(
    /** In words. */
    readonly length: number,
    /** The buffer itself, if WebGPU can copy from it. */
    readonly copyable: GPUBuffer | null = null,
  ) {}

  /** Takes the array itself, which must not change without `noteChange`. */
  static of(array: Float32Array | Uint32Array): Contents {
    const contents = new Contents(array.length);
    contents.isClaimed = true;
    contents.keep(new Uint32Array(array.buffer as ArrayBuffer, array.byteOffset, array.length));
    return contents;
  }

  keep(words: Uint32Array<ArrayBuffer> | null): void {
    this.words = words;
    this.floats = words && new Float32Array(words.buffer, words.byteOffset, words.length);
  }

  noteChange(start = 0, end = this.length): void {
    this.version++;
    if (end - start >= this.length) this.changes.length = 0;
    // Past this many, going through all of it costs no more than going through the changes.
    else if (this.changes.push(start, end) > 64 + this.length / 16)
      this.changes.splice(0, 2 * (this.changes.length >> 2));
  }

  /** The first and the end word of each change since a version, or null if any word may have changed. */
  changesSince(version: number): number[] | null {
    const numbers = 2 * (this.version - version);
    return numbers <= this.changes.length && !this.isVolatile
      ? this.changes.slice(this.changes.length - numbers)
      : null;
  }

  /** Takes an upload. Only what differs from the copy counts as a change. */
  write(start: number, data: Uint32Array): void {
    const { words } = this;
    let first = 0;
    let end = data.length;
    if (words) {
      while (first < end && words[start + first] === data[first]) first++;
      while (first < end && words[start + end - 1] === data[end - 1]) end--;
      if (first === end) return;
      words.set(data.subarray(first, end), start + first);
    }
    this.noteChange(start + first, start + end);
  }
}

/** One item for each instance or vertex. The numbers are words. */
export interface Items {
  contents: Contents;
  offset: number;
  stride: number;
}

export function isSameItems(a: Items | null | undefined, b: Items | null | undefined): boolean {
  return a === b || (a?.contents === b?.contents && a?.offset === b?.offset && a?.stride === b?.stride);
}

/** Calls `visit` with the first and the end item of each run of changed words. */
export function forChangedItems(
  { offset, stride }: Items,
  changes: number[],
  visit: (first: number, end: number) => void,
): void {
  for (let k = 0; k < changes.length; k += 2)
    visit(Math.max(Math.floor((changes[k] - offset) / stride), 0), Math.ceil((changes[k + 1] - offset) / stride));
}
