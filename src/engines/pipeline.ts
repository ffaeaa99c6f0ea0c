// An engine's render pipeline: what it was made from, and the variants of it that culling draws with.
import { type RowLayout, withRow } from './batches/row-shader.js';
import { rowGroupLayoutOn } from './batches/row-storage.js';
import { snapshot } from './recording/snapshot.js';
import { withoutComments } from './shader/parse.js';
import { wrap } from './wrap.js';

/** A pipeline does not tell how it was made. So an adapter has its engine make it again, and that is intercepted. */
export interface PipelineSource {
  makeAgain(): void;
  /** Needed unless `makeAgain` makes the shader modules too. */
  vertexCode?: string;
  fragmentCode?: string;
}

export interface AttributeLayout {
  slot: number;
  /** In bytes. */
  offset: number;
  stride: number;
  format: GPUVertexFormat;
  isPerInstance: boolean;
}

/** How a variant differs. Its place in a list is the sum of these. */
export const Variant = {
  /** The instance index comes from the packed data. */
  WITH_IDS: 1,
  /** Only then do two pipelines give the very same depth. */
  INVARIANT: 2,
  DEPTH_ONLY: 4,
} as const;

type GroupLayouts = (GPUBindGroupLayout | null)[];

const INSTANCE_INDEX = /@builtin\(\s*instance_index\s*\)(?=\s*(\w+))/;
const POSITION = /(?:@invariant\s*)?@builtin\(\s*position\s*\)(?:\s*@invariant)?/g;

export class Pipeline {
  readonly buffers: (GPUVertexBufferLayout | null)[];
  /** How often the vertex shader names the instance index. The fragment shader can get that only from there. */
  readonly instanceIndexReads: number;
  /** The slots whose data culling packs. */
  readonly instanceSlots: number[] = [];
  /** Which of those ends each item with its id: a new one if there is room. -1 if none is needed, and null if none can. */
  readonly idSlot: number | null = -1;
  private readonly variants: GPURenderPipeline[] = [];
  private readonly modules: GPUShaderModule[] = [];
  private readonly withRows = new WeakMap<RowLayout, Pipeline>();

  /** Null if the engine made no pipeline. */
  static from(device: GPUDevice, source: PipelineSource): Pipeline | null {
    let descriptor: GPURenderPipelineDescriptor | undefined;
    let groupLayouts: GroupLayouts = [];
    const codes = new Map<unknown, string>();
    const unwraps = [
      wrap(device, 'createRenderPipeline', () => (given) => {
        descriptor = snapshot(given);
        return {} as GPURenderPipeline;
      }),
      wrap(device, 'createPipelineLayout', (inner) => (given) => {
        groupLayouts = [...given.bindGroupLayouts];
        return inner.call(device, given);
      }),
      wrap(device, 'createShaderModule', (inner) => (given) => {
        const module = inner.call(device, given);
        codes.set(module, given.code);
        return module;
      }),
    ];
    try {
      source.makeAgain();
    } finally {
      for (const unwrap of unwraps) unwrap();
    }
    const vertexCode = codes.get(descriptor?.vertex.module) ?? source.vertexCode;
    const fragmentCode = codes.get(descriptor?.fragment?.module) ?? source.fragmentCode ?? '';
    // The bind groups of an automatic layout fit no variant.
    if (!descriptor || descriptor.layout === 'auto' || !vertexCode) return null;
    return new Pipeline(device, descriptor, withoutComments(vertexCode), withoutComments(fragmentCode), groupLayouts);
  }

  private constructor(
    private readonly device: GPUDevice,
    readonly descriptor: GPURenderPipelineDescriptor,
    readonly vertexCode: string,
    readonly fragmentCode: string,
    /** The engine's own, if `makeAgain` made the pipeline's layout too. */
    readonly groupLayouts: GroupLayouts,
  ) {
    this.buffers = [...(descriptor.vertex.buffers ?? [])];
    for (const [slot, layout] of this.buffers.entries())
      if (layout?.stepMode === 'instance' && layout.arrayStride > 0) this.instanceSlots.push(slot);
    const name = INSTANCE_INDEX.exec(vertexCode)?.[1];
    this.instanceIndexReads = name
      ? (vertexCode.match(new RegExp(String.raw`\b${name}\b(?!\s*:)`, 'g'))?.length ?? 0)
      : 0;
    if (this.instanceIndexReads === 0) return;

    const { maxVertexAttributes, maxVertexBuffers } = device.limits;
    // On compatibility-level devices the vertex index takes a place too.
    const inputs = this.locations().length + 1 + Number(vertexCode.includes('vertex_index'));
    if (this.buffers.length < maxVertexBuffers) this.instanceSlots.push(this.buffers.length);
    this.idSlot = inputs > maxVertexAttributes ? null : (this.instanceSlots.at(-1) ?? null);
  }

  attributeAt(location: number | undefined): AttributeLayout | undefined {
    for (const [slot, layout] of this.buffers.entries()) {
      const attribute = [...(layout?.attributes ?? [])].find(({ shaderLocation }) => shaderLocation === location);
      if (!layout || !attribute) continue;
      const { offset, format } = attribute;
      return { slot, offset, format, stride: layout.arrayStride, isPerInstance: layout.stepMode === 'instance' };
    }
    return undefined;
  }

  /** Without stencil. */
  depthFormat(): GPUTextureFormat {
    return this.descriptor.depthStencil?.format.replace('-stencil8', '') as GPUTextureFormat;
  }

  /** The one that draws a batch. Its last vertex buffer has the rows. */
  withRow(layout: RowLayout): Pipeline {
    let derived = this.withRows.get(layout);
    if (derived) return derived;
    const { device, groupLayouts } = this;
    const descriptor = { ...this.descriptor };
    if (layout.isInStorage)
      descriptor.layout = device.createPipelineLayout({
        bindGroupLayouts: [...groupLayouts, rowGroupLayoutOn(device)],
      });
    const { vertexCode, fragmentCode, buffer } = withRow(this, layout, groupLayouts.length);
    const vertex = { ...descriptor.vertex, buffers: [...this.buffers, buffer] };
    const module = device.createShaderModule({ label: descriptor.label, code: fragmentCode });
    const fragment = { ...(descriptor.fragment as GPUFragmentState), module };
    derived = new Pipeline(device, { ...descriptor, vertex, fragment }, vertexCode, fragmentCode, groupLayouts);
    this.withRows.set(layout, derived);
    return derived;
  }

  /** `variant` is a sum of `Variant`s. Only a batch needs 0, which is otherwise the engine's own. */
  variant(variant: number): GPURenderPipeline {
    this.variants[variant] ??= this.device.createRenderPipeline(this.describe(variant));
    return this.variants[variant];
  }

  async compile(variant: number): Promise<void> {
    if (this.variants[variant]) return;
    const made = await this.device.createRenderPipelineAsync(this.describe(variant));
    this.variants[variant] ??= made;
  }

  private locations(): number[] {
    return this.buffers.flatMap((layout) =>
      [...(layout?.attributes ?? [])].map(({ shaderLocation }) => shaderLocation),
    );
  }

  private describe(variant: number): GPURenderPipelineDescriptor {
    const { fragment, depthStencil, ...rest } = this.descriptor;
    const buffers = [...this.buffers];
    let code = this.vertexCode;
    if (variant & Variant.WITH_IDS) {
      const slot = this.idSlot as number;
      const taken = this.locations();
      let shaderLocation = 0;
      while (taken.includes(shaderLocation)) shaderLocation++;
      const { arrayStride = 0, attributes = [] } = buffers[slot] ?? {};
      const id = { shaderLocation, offset: arrayStride, format: 'uint32' } as const;
      buffers[slot] = { arrayStride: arrayStride + 4, stepMode: 'instance', attributes: [...attributes, id] };
      code = code.replace(INSTANCE_INDEX, `@location(${shaderLocation})`);
    }
    if (variant & Variant.INVARIANT) code = code.replace(POSITION, '@invariant @builtin(position)');
    const shared = variant & ~Variant.DEPTH_ONLY;
    this.modules[shared] ??= this.device.createShaderModule({ label: rest.label, code });
    const vertex = { ...rest.vertex, module: this.modules[shared], buffers };
    if (!(variant & Variant.DEPTH_ONLY)) return { ...this.descriptor, vertex };
    const depth = { format: this.depthFormat(), depthCompare: depthStencil?.depthCompare, depthWriteEnabled: true };
    return { ...rest, vertex, depthStencil: depth };
  }
}
