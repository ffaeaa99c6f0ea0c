// Draws straight from the culler's output: nothing about visibility comes back to the CPU.
import { slabDirections } from 'webgpu-broadphase/cpu';
import { geometryWgsl } from 'webgpu-broadphase/wgsl';
import { mat4 } from 'wgpu-matrix';
import { upload } from './device.js';
import drawSource from './draw.wgsl?raw';
import { OUTLINES, outlineWgsl } from './outlines.js';
import type { Simulation } from './simulation.js';

export const DEPTH_FORMAT = 'depth32float';
export const SAMPLES = 4;

const POSITIONS: GPUVertexBufferLayout = {
  arrayStride: 12,
  attributes: [{ shaderLocation: 0, offset: 0, format: 'float32x3' }],
};
const IDS: GPUVertexBufferLayout = {
  arrayStride: 4,
  stepMode: 'instance',
  attributes: [{ shaderLocation: 1, offset: 0, format: 'uint32' }],
};

export type Renderer = Awaited<ReturnType<typeof createRenderer>>;

export async function createRenderer(device: GPUDevice, format: GPUTextureFormat, simulation: Simulation) {
  const { kind, culler } = simulation;
  const module = device.createShaderModule({ code: geometryWgsl + outlineWgsl(kind) + drawSource });
  const types = ['uniform', ...Array(4).fill('read-only-storage')];
  const layout = device.createBindGroupLayout({
    entries: types.map((type, binding) => ({ binding, visibility: GPUShaderStage.VERTEX, buffer: { type } })),
  });
  const pipeline = (entryPoint: string, buffers: GPUVertexBufferLayout[]) =>
    device.createRenderPipelineAsync({
      layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      vertex: { module, entryPoint, buffers },
      fragment: { module, entryPoint: entryPoint === 'solid' ? 'lit' : 'unlit', targets: [{ format }] },
      primitive: { topology: entryPoint === 'solid' ? 'triangle-list' : 'line-list' },
      depthStencil: { format: DEPTH_FORMAT, depthWriteEnabled: true, depthCompare: 'less-equal' },
      multisample: { count: SAMPLES },
    });
  const [solids, outlines, frustum] = await Promise.all([
    pipeline('solid', [IDS, POSITIONS]),
    pipeline('outline', [IDS]),
    pipeline('frustum', []),
  ]);

  const outlineArgs = upload(device, Uint32Array.of(OUTLINES[kind].vertices, 0, 0, 0), GPUBufferUsage.INDIRECT);
  const inward = [1, -1].flatMap((side) =>
    slabDirections(kind).flatMap((direction) => [...direction.map((part) => side * part), -side]),
  );
  const normals = upload(device, Float32Array.from(inward));
  const panes = [0, 1].map(() => {
    const view = upload(device, new Float32Array(32), GPUBufferUsage.UNIFORM);
    const spans = [view, simulation.matrices, simulation.overlapping, simulation.volumes, normals];
    return {
      view,
      bindGroup: device.createBindGroup({ layout, entries: spans.map((resource, binding) => ({ binding, resource })) }),
    };
  });

  /** `cameras` are the projection × view matrices of the camera that culled, and of the one that looks on. */
  function encode(
    encoder: GPUCommandEncoder,
    target: GPURenderPassDescriptor,
    size: number[],
    cameras: Float32Array[],
    wireframes: boolean,
  ): void {
    encoder.copyBufferToBuffer(
      culler.visibleCounts[0].buffer,
      culler.visibleCounts[0].offset,
      outlineArgs.buffer,
      4,
      4,
    );
    const pass = encoder.beginRenderPass(target);
    for (const [index, { view, bindGroup }] of panes.entries()) {
      device.queue.writeBuffer(view.buffer, 0, Float32Array.of(...cameras[index], ...mat4.inverse(cameras[0])));
      pass.setViewport((index * size[0]) / 2, 0, size[0] / 2, size[1], 0, 1);
      pass.setBindGroup(0, bindGroup);
      pass.setPipeline(solids);
      pass.setVertexBuffer(1, simulation.triangles.buffer);
      for (const draw of simulation.content.meshes.keys()) {
        const [ids, args] = [culler.drawIds(0, draw), culler.drawArgs(0, draw)];
        pass.setVertexBuffer(0, ids.buffer, ids.offset);
        pass.drawIndirect(args.buffer, args.offset);
      }
      if (index === 1) {
        pass.setPipeline(frustum);
        pass.draw(24);
      } else if (wireframes) {
        pass.setPipeline(outlines);
        pass.setVertexBuffer(0, culler.visible[0].buffer, culler.visible[0].offset);
        pass.drawIndirect(outlineArgs.buffer, 0);
      }
    }
    pass.end();
  }

  function destroy(): void {
    for (const { buffer } of [outlineArgs, normals, ...panes.map((pane) => pane.view)]) buffer.destroy();
  }

  return { encode, destroy };
}
