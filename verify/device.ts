import { isSoftwareAdapter, type Span } from 'webgpu-broadphase';
import { roundUp } from '../src/gpu/device.js';
import { COPY_DST, COPY_SRC, MAP_READ, STORAGE } from '../src/gpu/usage.js';

/** A device with default limits, and those of `features` that the adapter has. */
export async function requestDevice(
  gpu: GPU | undefined = navigator.gpu,
  options: GPURequestAdapterOptions = {},
  features: GPUFeatureName[] = ['timestamp-query', 'subgroups', 'indirect-first-instance'],
): Promise<GPUDevice> {
  const adapter = await gpu?.requestAdapter({ powerPreference: 'high-performance', ...options });
  if (!adapter) throw new Error('WebGPU is not available: there is no adapter.');
  const requiredFeatures = features.filter((feature) => adapter.features.has(feature));
  return adapter.requestDevice({ requiredFeatures });
}

export function describeAdapter({ adapterInfo: info }: GPUDevice): { name: string; software: boolean } {
  const name = info.description || [info.vendor, info.architecture].join(' ').trim() || 'unnamed adapter';
  return { name, software: isSoftwareAdapter(info) };
}

export function upload(device: GPUDevice, data: ArrayBufferView, moreUsage = 0): Span {
  const size = Math.max(roundUp(data.byteLength, 4), 4);
  const buffer = device.createBuffer({
    label: 'input',
    size,
    usage: STORAGE | COPY_SRC | COPY_DST | moreUsage,
    mappedAtCreation: true,
  });
  new Uint8Array(buffer.getMappedRange()).set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
  buffer.unmap();
  return { buffer };
}

export function submit(device: GPUDevice, record: (encoder: GPUCommandEncoder) => void): void {
  const encoder = device.createCommandEncoder({ label: 'frame' });
  record(encoder);
  device.queue.submit([encoder.finish()]);
}

export async function download(
  device: GPUDevice,
  { buffer, offset = 0 }: Span,
  bytes = buffer.size - offset,
): Promise<ArrayBuffer> {
  const staging = device.createBuffer({ label: 'download', size: bytes, usage: MAP_READ | COPY_DST });
  submit(device, (encoder) => encoder.copyBufferToBuffer(buffer, offset, staging, 0, bytes));
  await staging.mapAsync(MAP_READ);
  const data = staging.getMappedRange().slice(0);
  staging.destroy();
  return data;
}
