// The bind group through which shaders read rows that are too long for vertex inputs.
import type { GroupBinding } from '../recording/pass.js';

const layouts = /* @__PURE__ */ new WeakMap<GPUDevice, GPUBindGroupLayout>();
const bindings = /* @__PURE__ */ new WeakMap<GPUBuffer, GroupBinding>();

export function rowGroupLayoutOn(device: GPUDevice): GPUBindGroupLayout {
  const visibility = GPUShaderStage.VERTEX | GPUShaderStage.FRAGMENT;
  const entries = [{ binding: 0, visibility, buffer: { type: 'read-only-storage' as const } }];
  if (!layouts.has(device)) layouts.set(device, device.createBindGroupLayout({ label: 'rows', entries }));
  return layouts.get(device) as GPUBindGroupLayout;
}

export function rowGroupFor(device: GPUDevice, buffer: GPUBuffer): GroupBinding {
  if (!bindings.has(buffer)) {
    const entries = [{ binding: 0, resource: { buffer } }];
    const group = device.createBindGroup({ label: 'rows', layout: rowGroupLayoutOn(device), entries });
    bindings.set(buffer, { group, offsets: undefined });
  }
  return bindings.get(buffer) as GroupBinding;
}
