// Makes recorded draws on a real render pass, and sets only the state that differs from the last draw's.
import type { BufferBinding, DrawState, GroupBinding, IndexBinding, RecordedDraw } from './pass.js';
import { type Command, runCommand } from './snapshot.js';

/** WebGPU takes dynamic offsets sooner from a typed array. No device allows as many as this holds. */
const OFFSETS = /* @__PURE__ */ new Uint32Array(256);

export class Player {
  private pipeline: GPURenderPipeline | null = null;
  private groups: (GroupBinding | undefined)[] = [];
  private vertices: (BufferBinding | undefined)[] = [];
  private index: IndexBinding | null = null;

  constructor(private readonly pass: GPURenderPassEncoder) {}

  run(command: Command): void {
    runCommand(this.pass, command);
    if (command.name !== 'executeBundles') return;
    this.pipeline = this.index = null;
    this.groups = [];
    this.vertices = [];
  }

  draw(draw: RecordedDraw, pipeline: GPURenderPipeline): void {
    const { index, count, instances, first, firstInstance } = draw;
    this.set(draw, pipeline);
    if (draw.indirect) runCommand(this.pass, draw.indirect);
    else if (index) this.pass.drawIndexed(count, instances, first, draw.baseVertex, firstInstance);
    else this.pass.draw(count, instances, first, firstInstance);
  }

  /** With the state that was last set. */
  drawIndirect(isIndexed: boolean, args: GPUBuffer, offset: number): void {
    if (isIndexed) this.pass.drawIndexedIndirect(args, offset);
    else this.pass.drawIndirect(args, offset);
  }

  set({ groups, vertices, index }: Omit<DrawState, 'pipeline'>, pipeline: GPURenderPipeline): void {
    const { pass } = this;
    if (pipeline !== this.pipeline) pass.setPipeline(pipeline);
    this.pipeline = pipeline;
    for (let slot = 0; slot < groups.length; slot++) {
      const binding = groups[slot];
      if (!binding || binding === this.groups[slot]) continue;
      const { group, offsets } = binding;
      if (offsets) {
        for (let k = 0; k < offsets.length; k++) OFFSETS[k] = offsets[k];
        pass.setBindGroup(slot, group, OFFSETS, 0, offsets.length);
      } else pass.setBindGroup(slot, group);
      this.groups[slot] = binding;
    }
    for (let slot = 0; slot < vertices.length; slot++) {
      const binding = vertices[slot];
      if (!binding || binding === this.vertices[slot]) continue;
      if (binding.size === undefined) pass.setVertexBuffer(slot, binding.buffer, binding.offset);
      else pass.setVertexBuffer(slot, binding.buffer, binding.offset, binding.size);
      this.vertices[slot] = binding;
    }
    if (!index || index === this.index) return;
    if (index.size === undefined) pass.setIndexBuffer(index.buffer as GPUBuffer, index.format, index.offset);
    else pass.setIndexBuffer(index.buffer as GPUBuffer, index.format, index.offset, index.size);
    this.index = index;
  }
}
