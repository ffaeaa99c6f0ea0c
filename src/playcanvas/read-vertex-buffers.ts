// Reads back a buffer that has only VERTEX usage, by drawing a point for every 16 bytes whose fragment stores them.
import { unlessLost } from '../gpu/failures.js';
import { COPY_DST, COPY_SRC, MAP_READ, STORAGE } from '../gpu/usage.js';

const LABEL = 'instance read-back';
const RENDER_ATTACHMENT = 16;
const CODE = `
struct Point {
  @builtin(position) position: vec4f,
  @location(0) @interpolate(flat, either) words: vec4u,
  @location(1) @interpolate(flat, either) start: u32,
}
@group(0) @binding(0) var<storage, read_write> copy: array<u32>;

@vertex fn fetch(@location(0) words: vec4u, @builtin(vertex_index) index: u32, @builtin(instance_index) first: u32) -> Point {
  return Point(vec4f(0, 0, 0, 1), words, first + 4 * index);
}

@fragment fn store(point: Point) -> @location(0) vec4f {
  for (var k = 0u; k < 4; k++) { copy[point.start + k] = point.words[k]; }
  return vec4f();
}`;

/** Gives the contents at the time of the call. Each buffer has at least 16 bytes, and fits in a storage binding. */
export async function readVertexBuffers(device: GPUDevice, buffers: GPUBuffer[]): Promise<ArrayBuffer[]> {
  if (buffers.length === 0) return [];
  const pipeline = createPipeline(device);
  const pixel = device.createTexture({ label: LABEL, size: [1, 1], format: 'r8unorm', usage: RENDER_ATTACHMENT });
  const copies = buffers.map(({ size }) => device.createBuffer({ label: LABEL, size, usage: STORAGE | COPY_SRC }));
  const stagings = buffers.map(({ size }) => device.createBuffer({ label: LABEL, size, usage: MAP_READ | COPY_DST }));

  const encoder = device.createCommandEncoder({ label: LABEL });
  const pass = encoder.beginRenderPass({
    colorAttachments: [{ view: pixel.createView(), loadOp: 'clear', storeOp: 'discard' }],
  });
  pass.setPipeline(pipeline);
  for (const [k, buffer] of buffers.entries()) {
    const entries = [{ binding: 0, resource: { buffer: copies[k] } }];
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.setVertexBuffer(0, buffer);
    pass.draw(Math.floor(buffer.size / 16));
    // The size need not be a multiple of 16.
    pass.setVertexBuffer(0, buffer, buffer.size - 16);
    pass.draw(1, 1, 0, (buffer.size - 16) / 4);
  }
  pass.end();
  for (const [k, copy] of copies.entries()) encoder.copyBufferToBuffer(copy, 0, stagings[k], 0, copy.size);
  device.queue.submit([encoder.finish({ label: LABEL })]);

  try {
    await unlessLost(device, Promise.all(stagings.map((staging) => staging.mapAsync(MAP_READ))));
    return stagings.map((staging) => staging.getMappedRange().slice(0));
  } finally {
    for (const resource of [pixel, ...copies, ...stagings]) resource.destroy();
  }
}

function createPipeline(device: GPUDevice): GPURenderPipeline {
  const module = device.createShaderModule({ label: LABEL, code: CODE });
  return device.createRenderPipeline({
    label: LABEL,
    layout: 'auto',
    vertex: {
      module,
      buffers: [{ arrayStride: 16, attributes: [{ shaderLocation: 0, offset: 0, format: 'uint32x4' }] }],
    },
    fragment: { module, targets: [{ format: 'r8unorm' }] },
    primitive: { topology: 'point-list' },
  });
}
