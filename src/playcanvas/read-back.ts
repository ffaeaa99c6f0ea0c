// Reads buffers that have only VERTEX usage, by drawing a point for every few words, whose fragment stores them.
import { unlessLost, watchingErrors } from '../gpu/failures.js';
import { COPY_DST, COPY_SRC, MAP_READ, STORAGE } from '../gpu/usage.js';

const label = 'vertex buffer read-back';
const RENDER_ATTACHMENT = 16;
const PIXEL_FORMAT = 'r8unorm';
const CODE = `
struct Point {
  @builtin(position) position: vec4f,
  @location(0) @interpolate(flat, either) words: vec4u,
  @location(1) @interpolate(flat, either) start: u32,
}
override POINT_WORDS: u32;
@group(0) @binding(0) var<storage, read_write> copy: array<u32>;

@vertex fn fetch(@location(0) words: vec4u, @builtin(vertex_index) index: u32, @builtin(instance_index) first: u32) -> Point {
  return Point(vec4f(0, 0, 0, 1), words, first + POINT_WORDS * index);
}

@fragment fn store(point: Point) -> @location(0) vec4f {
  for (var k = 0u; k < POINT_WORDS; k++) { copy[point.start + k] = point.words[k]; }
  return vec4f();
}`;

/** Four words to a point are quicker, but the buffer of a single vertex may hold fewer. */
type PointWords = 1 | 4;

export function canReadBack(device: GPUDevice, { size }: GPUBuffer): boolean {
  return size > 0 && size <= device.limits.maxStorageBufferBindingSize;
}

/** The function gives what each buffer holds when it is called, in one submit. It rejects if the device is lost. */
export function createReadBack(device: GPUDevice) {
  const pipelines: Partial<Record<PointWords, GPURenderPipeline>> = {};

  function drawInto(pass: GPURenderPassEncoder, source: GPUBuffer, copy: GPUBuffer): void {
    const words = source.size / 4;
    const pointWords = words < 4 ? 1 : 4;
    pipelines[pointWords] ??= createPipeline(device, pointWords);
    const pipeline = pipelines[pointWords];
    const entries = [{ binding: 0, resource: { buffer: copy } }];
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.setVertexBuffer(0, source);
    pass.draw(Math.floor(words / pointWords));
    // One more point ends where the buffer does, for the words that are left over.
    const lastStart = words - pointWords;
    pass.setVertexBuffer(0, source, 4 * lastStart);
    pass.draw(1, 1, 0, lastStart);
  }

  /** Returns the buffers to map. */
  function submitCopies(buffers: GPUBuffer[]): GPUBuffer[] {
    const pixel = device.createTexture({ label, size: [1, 1], format: PIXEL_FORMAT, usage: RENDER_ATTACHMENT });
    const copies = buffers.map(({ size }) => device.createBuffer({ label, size, usage: STORAGE | COPY_SRC }));
    const results = buffers.map(({ size }) => device.createBuffer({ label, size, usage: MAP_READ | COPY_DST }));
    const encoder = device.createCommandEncoder({ label });
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view: pixel.createView(), loadOp: 'clear', storeOp: 'discard' }],
    });
    for (const [k, buffer] of buffers.entries()) drawInto(pass, buffer, copies[k]);
    pass.end();
    for (const [k, copy] of copies.entries()) encoder.copyBufferToBuffer(copy, 0, results[k], 0, copy.size);
    device.queue.submit([encoder.finish({ label })]);
    for (const resource of [pixel, ...copies]) resource.destroy();
    return results;
  }

  return async function readBack(buffers: GPUBuffer[]): Promise<ArrayBuffer[]> {
    let results: GPUBuffer[] = [];
    try {
      await watchingErrors(device, 'cullScene', () => {
        results = submitCopies(buffers);
      });
      await unlessLost(device, Promise.all(results.map((result) => result.mapAsync(MAP_READ))));
      return results.map((result) => result.getMappedRange().slice(0));
    } finally {
      for (const result of results) result.destroy();
    }
  };
}

function createPipeline(device: GPUDevice, pointWords: PointWords): GPURenderPipeline {
  const module = device.createShaderModule({ label, code: CODE });
  const constants = { POINT_WORDS: pointWords };
  const attribute = { shaderLocation: 0, offset: 0, format: pointWords === 4 ? 'uint32x4' : 'uint32' } as const;
  return device.createRenderPipeline({
    label,
    layout: 'auto',
    vertex: { module, constants, buffers: [{ arrayStride: 4 * pointWords, attributes: [attribute] }] },
    fragment: { module, constants, targets: [{ format: PIXEL_FORMAT }] },
    primitive: { topology: 'point-list' },
  });
}
