// Bare kernels: what it costs just to read the data, or to run one test on each item.
import type { Span } from 'webgpu-broadphase';
import { geometryWgsl } from 'webgpu-broadphase/wgsl';
import { describeAdapter, download, submit } from '../verify/device.js';
import type { Bench } from './benchmark.js';

const WORKGROUP_SIZE = 64;

/** Returns a function that adds up a WGSL `u32` expression over a buffer's items on the GPU, and reads the sum back. */
export async function summingKernel({ device, upload }: Bench, items: Span, type: string, term: string) {
  const { software } = describeAdapter(device);
  const threads = software ? 1024 : 1 << 16;
  // A software adapter wants a run of items for each thread, and a GPU wants neighbours to read neighbours.
  const loop = software
    ? `let run = (count + ${threads - 1}) / ${threads}; for (var at = id.x * run; at < min(id.x * run + run, count); at++)`
    : `for (var at = id.x; at < count; at += ${threads})`;
  const code = `${geometryWgsl}
    @group(0) @binding(0) var<storage> items: array<${type}>;
    @group(0) @binding(1) var<storage, read_write> total: atomic<u32>;
    @compute @workgroup_size(${WORKGROUP_SIZE}) fn add(@builtin(global_invocation_id) id: vec3u) {
      let count = arrayLength(&items);
      var sum = 0u;
      ${loop} { let item = items[at]; sum += ${term}; }
      atomicAdd(&total, sum);
    }`;
  const pipeline = await device.createComputePipelineAsync({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code }), entryPoint: 'add' },
  });
  const total = upload(new Uint32Array(1));
  const entries = [items, total].map((resource, binding) => ({ binding, resource }));
  const bindGroup = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  return async () => {
    submit(device, (encoder) => {
      encoder.clearBuffer(total.buffer);
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, bindGroup);
      pass.dispatchWorkgroups(threads / WORKGROUP_SIZE);
      pass.end();
    });
    return new Uint32Array(await download(device, total))[0];
  };
}

/** A kernel that only reads every word, and the answer that it must give. */
export async function readingKernel(bench: Bench, items: Span, data: Float32Array) {
  const expected = new Uint32Array(data.buffer).reduce((sum, word) => (sum + word) >>> 0, 0);
  const run = await summingKernel(bench, items, 'vec4u', 'item.x + item.y + item.z + item.w');
  return async () => {
    if ((await run()) !== expected) throw new Error('The reading kernel gave the wrong sum.');
  };
}
