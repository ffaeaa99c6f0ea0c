import type { Span } from 'webgpu-broadphase';
import type { Resources } from './resources.js';

const WORKGROUP_SIZE = 64;

/** Compiles one of the demo's own compute shaders, and returns the function that runs it with `spans` bound in order. */
export async function createKernel({ device, compile, bind }: Resources, source: string) {
  const module = device.createShaderModule({ code: `const WORKGROUP_SIZE = ${WORKGROUP_SIZE}u;\n${source}` });
  const pipeline = await compile(device.createComputePipelineAsync({ layout: 'auto', compute: { module } }));

  return (encoder: GPUCommandEncoder, threads: number, spans: Span[]): void => {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bind(pipeline.getBindGroupLayout(0), spans));
    pass.dispatchWorkgroups(Math.ceil(threads / WORKGROUP_SIZE));
    pass.end();
  };
}
