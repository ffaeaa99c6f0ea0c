import { compose, type Defines, filesOf, type ShaderSource } from '../core/compose.js';
import { SHARED_DEFINES } from '../core/constants.js';

/** The bytes set aside for one dispatch's parameters. */
export const PARAMS_BYTES = 256;

const COMPUTE_STAGE = 4;

export interface Kernel {
  label: string;
  workgroup: number;
  params: { name: string; float: boolean }[];
  bindings: { name: string; type: GPUBufferBindingType; span: boolean }[];
  layout: GPUBindGroupLayout;
  compiled: Promise<void>;
  /** Set once `compiled` resolves. */
  pipeline?: GPUComputePipeline;
}

const caches = /* @__PURE__ */ new WeakMap<GPUDevice, Map<ShaderSource, Map<string, Kernel>>>();

/** Starts compiling a kernel, unless this device already has it. */
export function kernelFor(device: GPUDevice, label: string, source: ShaderSource, defines: Defines): Kernel {
  const bySource = caches.get(device) ?? new Map<ShaderSource, Map<string, Kernel>>();
  caches.set(device, bySource);
  const variants = bySource.get(source) ?? new Map<string, Kernel>();
  bySource.set(source, variants);
  // Only the defines that the source mentions make a variant.
  const text = filesOf(source).join('');
  const key = JSON.stringify(Object.entries(defines).filter(([name]) => text.includes(`$${name}`)));
  const kernel = variants.get(key) ?? createKernel(device, `${label} (${defines.WORKGROUP} wide)`, source, defines);
  variants.set(key, kernel);
  return kernel;
}

/**
 * Kernels declare what they take and the host passes it by name, so no offset or binding number is typed:
 * `@param name: type` joins the uniform `params`, `@bind` numbers a binding, and `@span` binds a caller's
 * words with a function `nameAt(index)` that applies their offset and stride.
 */
function createKernel(device: GPUDevice, label: string, source: ShaderSource, defines: Defines): Kernel {
  const params: Kernel['params'] = [];
  const bindings: Kernel['bindings'] = [];
  const body = compose(source, { ...SHARED_DEFINES, ...defines })
    .replace(
      /@span (.*) (\w+);/g,
      '@spanned $1 $2: array<u32>;\n@param $2Skip: u32;\n@param $2Stride: u32;\n' +
        'fn $2At(index: u32) -> u32 { return params.$2Skip + index * params.$2Stride; }',
    )
    .replace(/@param (\w+): (\w+);/g, (_, name: string, type: string) => {
      params.push({ name, float: type === 'f32' });
      return '';
    })
    .replace(
      /@(bind|spanned) (var<(.*?)> (\w+))/g,
      (_, keyword: string, declaration: string, space: string, name: string) => {
        const type = space === 'uniform' ? space : space === 'storage' ? 'read-only-storage' : 'storage';
        return `@group(0) @binding(${bindings.push({ name, type, span: keyword === 'spanned' })}) ${declaration}`;
      },
    );
  const fields = params.map(({ name, float }) => `${name}: ${float ? 'f32' : 'u32'}`);
  const code = `struct Params { ${fields} }\n@group(0) @binding(0) var<uniform> params: Params;\n${body}`;

  const buffers = [{ type: 'uniform' as const, hasDynamicOffset: true }, ...bindings.map(({ type }) => ({ type }))];
  const entries = buffers.map((buffer, binding) => ({ binding, visibility: COMPUTE_STAGE, buffer }));
  const layout = device.createBindGroupLayout({ label, entries });
  const compiled = device
    .createComputePipelineAsync({
      label,
      layout: device.createPipelineLayout({ label, bindGroupLayouts: [layout] }),
      compute: { module: device.createShaderModule({ label, code }), entryPoint: 'entry' },
    })
    .then((pipeline) => {
      kernel.pipeline = pipeline;
    });
  // Whoever needs the kernel awaits this and sees the failure.
  compiled.catch(() => {});
  const kernel: Kernel = { label, workgroup: Number(defines.WORKGROUP), params, bindings, layout, compiled };
  return kernel;
}
