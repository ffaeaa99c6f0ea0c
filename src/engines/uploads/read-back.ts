// Reads what was uploaded before culling began to follow it. Most engines' vertex buffers cannot be copied from. Those
// are drawn instead, as a point for every few words, whose fragment stores them.
import { BINDING_ALIGNMENT } from '../../constants.js';
import { roundUp } from '../../gpu/device.js';
import { unlessLost, watchingErrors } from '../../gpu/failures.js';
import { COPY_DST, COPY_SRC, MAP_READ, STORAGE, VERTEX } from '../../gpu/usage.js';

export type Resource = GPUBuffer | GPUTexture;

/** The formats in which engines keep matrices, weights and ids. */
export const TEXEL_WORDS: Partial<Record<GPUTextureFormat, number>> = { r32uint: 1, r32float: 1, rgba32float: 4 };

const label = 'read-back';
const TEXTURE_COPY_SRC = 1;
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

export function canReadBack(device: GPUDevice, resource: Resource): boolean {
  if (!('size' in resource)) return resource.format in TEXEL_WORDS && (resource.usage & TEXTURE_COPY_SRC) !== 0;
  const { size, usage } = resource;
  return (
    size > 0 &&
    ((usage & COPY_SRC) !== 0 || ((usage & VERTEX) !== 0 && size <= device.limits.maxStorageBufferBindingSize))
  );
}

/** A texture's rows are padded in a buffer. */
function rowsOf(resource: Resource) {
  if ('size' in resource) return { rows: 1, rowBytes: resource.size, bytesPerRow: resource.size };
  const rowBytes = 4 * resource.width * (TEXEL_WORDS[resource.format] as number);
  return { rows: resource.height, rowBytes, bytesPerRow: roundUp(rowBytes, BINDING_ALIGNMENT) };
}

/** The function gives what each resource holds when it is called, in one submit. It rejects if the device is lost. */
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
  function submitCopies(resources: Resource[]): GPUBuffer[] {
    const encoder = device.createCommandEncoder({ label });
    const temporary: { destroy(): void }[] = [];

    function copyable(buffer: GPUBuffer): GPUBuffer {
      if (buffer.usage & COPY_SRC) return buffer;
      temporary[0] ??= device.createTexture({ label, size: [1, 1], format: PIXEL_FORMAT, usage: RENDER_ATTACHMENT });
      const copy = device.createBuffer({ label, size: buffer.size, usage: STORAGE | COPY_SRC });
      const view = (temporary[0] as GPUTexture).createView();
      const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'discard' }] });
      drawInto(pass, buffer, copy);
      pass.end();
      temporary.push(copy);
      return copy;
    }

    const results = resources.map((resource) => {
      const { rows, bytesPerRow } = rowsOf(resource);
      const buffer = device.createBuffer({ label, size: rows * bytesPerRow, usage: MAP_READ | COPY_DST });
      if ('size' in resource) encoder.copyBufferToBuffer(copyable(resource), 0, buffer, 0, buffer.size);
      else encoder.copyTextureToBuffer({ texture: resource }, { buffer, bytesPerRow }, [resource.width, rows]);
      return buffer;
    });
    device.queue.submit([encoder.finish({ label })]);
    for (const resource of temporary) resource.destroy();
    return results;
  }

  function unpadded(resource: Resource, result: GPUBuffer): Uint32Array<ArrayBuffer> {
    const { rows, rowBytes, bytesPerRow } = rowsOf(resource);
    const [padded, words] = [result.getMappedRange(), new Uint32Array((rows * rowBytes) / 4)];
    for (let row = 0; row < rows; row++)
      words.set(new Uint32Array(padded, row * bytesPerRow, rowBytes / 4), (row * rowBytes) / 4);
    return words;
  }

  return async function readBack(resources: Resource[]): Promise<Uint32Array<ArrayBuffer>[]> {
    let results: GPUBuffer[] = [];
    try {
      await watchingErrors(device, 'cullScene', () => {
        results = submitCopies(resources);
      });
      await unlessLost(device, Promise.all(results.map((result) => result.mapAsync(MAP_READ))));
      return results.map((result, k) => unpadded(resources[k], result));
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
