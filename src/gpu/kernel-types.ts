// What the build makes of a `.wgsl` file, and what a dispatch may be given.

/** A shader file with its includes. Each part is text, or gives its text for some values of the options. */
export interface ShaderSource<Options = never> {
  parts: readonly (string | ((options: Options) => string))[];
}

export interface KernelSource<Options = never, Arguments = never> extends ShaderSource<Options> {
  name: string;
  optionNames: string[];
  /** The fields that the kernel itself declares, in order, and whether each holds floats. */
  params: Record<string, boolean>;
  /** In the order of their numbers. */
  bindings: Record<string, BindingUse>;
  /** Never there. It carries the type of a dispatch's arguments. */
  takes?: (args: Arguments) => void;
}

export interface BindingInfo extends BindingUse {
  name: string;
}

export interface BindingUse {
  role: 'bind' | 'span' | 'byteSpan' | 'count';
  layout: Pick<GPUBindGroupLayoutEntry, 'buffer' | 'texture' | 'storageTexture' | 'sampler'>;
}

/** The size of a WGSL struct, and the word at which each member starts. */
export interface StructLayout<Member extends string = string> {
  bytes: number;
  words: number;
  at: Record<Member, number>;
}

export type FourNumbers = readonly [number, number, number, number];

/** A buffer or part of one; null if this dispatch does not touch it. */
export type BufferArgument = GPUBuffer | GPUBufferBinding | null;

/** A checked span, as a kernel binds it: from an aligned `offset`, with the first item `skip` bytes on. */
export interface BoundSpan {
  buffer: GPUBuffer;
  offset: number;
  size: number;
  skip: number;
  stride: number;
}

export type SpanArgument = BoundSpan | null;

/** How many threads to run: a number, or at most `most`, with the workgroups counted on the GPU. */
export type Threads = number | { most: number; indirect(workgroup: number): { buffer: GPUBuffer; offset: number } };

/** A number of items: `most`, unless a `u32` on the GPU says fewer. */
export interface ItemCount {
  most: number;
  onGpu: BufferArgument;
  /** For each `per` items, rounded up, `times` threads; and `extra` more. */
  threads(per?: number, times?: number, extra?: number): Threads;
}
