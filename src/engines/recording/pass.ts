// A render pass that only takes notes: each draw, with all the state that it would use.
import type { Command } from './snapshot.js';

export interface GroupBinding {
  group: GPUBindGroup | null;
  offsets: number[] | undefined;
}

export interface BufferBinding {
  buffer: GPUBuffer | null;
  offset: number;
  size: number | undefined;
}

export interface IndexBinding extends BufferBinding {
  format: GPUIndexFormat;
}

export interface DrawState {
  pipeline: GPURenderPipeline;
  groups: (GroupBinding | undefined)[];
  vertices: (BufferBinding | undefined)[];
  /** Null if the draw takes no index. */
  index: IndexBinding | null;
}

/** With an index, these count indices. */
export interface VertexRange {
  first: number;
  count: number;
  baseVertex: number;
}

export interface RecordedDraw extends DrawState, VertexRange {
  instances: number;
  firstInstance: number;
  /** The call, if its numbers are on the GPU. */
  indirect: Command | null;
}

/** `Extra` is what the culling notes on each draw. */
export type PassStep<Extra> = (RecordedDraw & { extra: Extra | null }) | Command;

function binds(binding: BufferBinding | null | undefined, buffer: GPUBuffer | null, offset: number, size?: number) {
  return binding?.buffer === buffer && binding.offset === offset && binding.size === size;
}

/** A binding stays the same object for as long as it is unchanged. */
export class RecordedPass<Extra> {
  label = '';
  readonly steps: PassStep<Extra>[] = [];
  private pipeline: GPURenderPipeline | null = null;
  private groups: DrawState['groups'] = [];
  private vertices: DrawState['vertices'] = [];
  private index: IndexBinding | null = null;
  /** Draws share the lists until one of their entries changes. */
  private isGroupsShared = false;
  private isVerticesShared = false;

  constructor(
    readonly descriptor: GPURenderPassDescriptor,
    private readonly onDraw: (draw: RecordedDraw & { extra: Extra | null }) => void,
  ) {}

  setPipeline(pipeline: GPURenderPipeline): void {
    this.pipeline = pipeline;
  }

  setBindGroup(slot: number, group: GPUBindGroup | null, given?: ArrayLike<number>, start = 0, length?: number): void {
    const count = length ?? given?.length ?? 0;
    const known = this.groups[slot];
    let isSame = known?.group === group && (known.offsets?.length ?? 0) === count;
    for (let k = 0; k < count && isSame; k++) isSame = known?.offsets?.[k] === given?.[start + k];
    if (isSame) return;
    // An array that is pushed to starts with room for many more.
    const offsets = count > 0 ? new Array<number>(count) : undefined;
    for (let k = 0; offsets && given && k < count; k++) offsets[k] = given[start + k];
    if (this.isGroupsShared) this.groups = this.groups.slice();
    this.isGroupsShared = false;
    this.groups[slot] = { group, offsets };
  }

  setVertexBuffer(slot: number, buffer: GPUBuffer | null, offset = 0, size?: number): void {
    if (binds(this.vertices[slot], buffer, offset, size)) return;
    if (this.isVerticesShared) this.vertices = this.vertices.slice();
    this.isVerticesShared = false;
    this.vertices[slot] = { buffer, offset, size };
  }

  setIndexBuffer(buffer: GPUBuffer, format: GPUIndexFormat, offset = 0, size?: number): void {
    if (binds(this.index, buffer, offset, size) && this.index?.format === format) return;
    this.index = { buffer, offset, size, format };
  }

  draw(count: number, instances = 1, first = 0, firstInstance = 0): void {
    this.add(null, count, instances, first, 0, firstInstance, null);
  }

  drawIndexed(count: number, instances = 1, first = 0, baseVertex = 0, firstInstance = 0): void {
    this.add(this.index, count, instances, first, baseVertex, firstInstance, null);
  }

  note(command: Command): void {
    if (/draw/i.test(command.name)) {
      this.add(/Indexed/.test(command.name) ? this.index : null, 0, 0, 0, 0, 0, command);
      return;
    }
    this.steps.push(command);
    if (command.name !== 'executeBundles') return;
    this.pipeline = this.index = null;
    this.groups = [];
    this.vertices = [];
  }

  private add(
    index: IndexBinding | null,
    count: number,
    instances: number,
    first: number,
    baseVertex: number,
    firstInstance: number,
    indirect: Command | null,
  ): void {
    const { groups, vertices } = this;
    const pipeline = this.pipeline as GPURenderPipeline;
    // biome-ignore format: one line reads better
    const draw = { pipeline, groups, vertices, index, count, instances, first, baseVertex, firstInstance, indirect, extra: null };
    this.isGroupsShared = this.isVerticesShared = true;
    this.steps.push(draw);
    this.onDraw(draw);
  }
}
