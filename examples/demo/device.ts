import { isSoftwareAdapter, type Span } from 'webgpu-broadphase';

/** A device with buffers as large as a tree of a million k-DOPs needs, and timestamps if the adapter has them. */
export async function requestDevice(): Promise<GPUDevice> {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) throw new Error('There is no WebGPU adapter.');
  const { maxStorageBufferBindingSize } = adapter.limits;
  return adapter.requestDevice({
    requiredLimits: { maxStorageBufferBindingSize },
    requiredFeatures: adapter.features.has('timestamp-query') ? ['timestamp-query'] : [],
  });
}

export function describeAdapter({ adapterInfo: info }: GPUDevice): { name: string; software: boolean } {
  const name = info.description || `${info.vendor} ${info.architecture}`.trim() || 'unnamed adapter';
  return { name, software: isSoftwareAdapter(info) };
}

/** A storage buffer that holds `data`. It is never empty, since an empty one cannot be bound. */
export function upload(device: GPUDevice, data: Float32Array | Uint32Array, moreUsage = 0): Span {
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST | moreUsage;
  const buffer = device.createBuffer({ size: Math.max(data.byteLength, 4), usage });
  device.queue.writeBuffer(buffer, 0, data.buffer, data.byteOffset, data.byteLength);
  return { buffer };
}

/** Compiles a shader, and returns the function that records a dispatch of it. */
export async function kernel(device: GPUDevice, code: string, spans: Span[]) {
  const pipeline = await device.createComputePipelineAsync({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code }) },
  });
  const bindGroup = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: spans.map((resource, binding) => ({ binding, resource })),
  });
  return (encoder: GPUCommandEncoder, dispatch: (pass: GPUComputePassEncoder) => void) => {
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindGroup);
    dispatch(pass);
    pass.end();
  };
}
