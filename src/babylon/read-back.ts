// Reads buffers that can be bound as storage but not copied, as the engine's vertex buffers are.
import { COPY_DST, COPY_SRC, MAP_READ, STORAGE } from '../gpu/usage.js';

const GROUP_SIZE = 64;
const MAX_GROUPS = 1024;
const COPY = `
@group(0) @binding(0) var<storage> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> copy: array<u32>;

@compute @workgroup_size(${GROUP_SIZE})
fn main(@builtin(global_invocation_id) thread: vec3u, @builtin(num_workgroups) groups: vec3u) {
  for (var k = thread.x; k < arrayLength(&source); k += ${GROUP_SIZE} * groups.x) { copy[k] = source[k]; }
}`;

export function canReadBack(device: GPUDevice, { size, usage }: GPUBuffer): boolean {
  return (usage & STORAGE) !== 0 && size > 0 && size <= device.limits.maxStorageBufferBindingSize;
}

/** The function gives what each buffer holds when it is called, in one submit. It rejects if the device is lost. */
export async function createReadBack(device: GPUDevice) {
  const label = 'vertex buffer read-back';
  const module = device.createShaderModule({ label, code: COPY });
  const pipeline = await device.createComputePipelineAsync({ label, layout: 'auto', compute: { module } });
  const layout = pipeline.getBindGroupLayout(0);

  return async function readBack(buffers: GPUBuffer[]): Promise<ArrayBuffer[]> {
    const largest = buffers.reduce((most, { size }) => Math.max(most, size), 0);
    const copy = device.createBuffer({ label, size: largest, usage: STORAGE | COPY_SRC });
    const encoder = device.createCommandEncoder({ label });
    const results = buffers.map((source) => {
      const entries = [source, copy].map((buffer, binding) => ({ binding, resource: { buffer } }));
      const pass = encoder.beginComputePass({ label });
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, device.createBindGroup({ layout, entries }));
      pass.dispatchWorkgroups(Math.min(Math.ceil(source.size / 4 / GROUP_SIZE), MAX_GROUPS));
      pass.end();
      const result = device.createBuffer({ label, size: source.size, usage: MAP_READ | COPY_DST });
      encoder.copyBufferToBuffer(copy, 0, result, 0, source.size);
      return result;
    });
    device.queue.submit([encoder.finish()]);
    try {
      await Promise.all(results.map((result) => result.mapAsync(GPUMapMode.READ)));
      return results.map((result) => result.getMappedRange().slice(0));
    } finally {
      for (const buffer of [copy, ...results]) buffer.destroy();
    }
  };
}
