// Writes a declaration for each shader, so that `tsc` checks every dispatch against its kernel.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { checkKinds } from './check-kinds.js';
import { parseShader, type ShaderFile } from './dialect.js';
import { SHADERS, shaderNames } from './files.js';
import { checkNoHiddenBindings, exportsOf, interfaceOf, isKernel } from './reflect.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
// tsconfig.json lays this folder over the project's root.
const GENERATED = join(ROOT, '.generated/shaders');

const OPTION_TYPES = { flag: 'boolean', number: 'number', word: 'string' };
const PARAM_TYPES: Record<string, string> = { Flag: 'boolean', vec4f: 'Gpu.FourNumbers', vec4u: 'Gpu.FourNumbers' };
const ROLE_TYPES = {
  bind: 'Gpu.BufferArgument',
  span: 'Gpu.SpanArgument',
  byteSpan: 'Gpu.SpanArgument',
  count: 'Gpu.ItemCount',
};

const objectType = (fields: string[]) => (fields.length > 0 ? `{ ${fields.join('; ')} }` : 'Record<string, never>');

function defaultTypeOf(file: ShaderFile): string {
  const options = [...file.options].filter(([name]) => name !== 'WORKGROUP');
  const optionsType = objectType(options.map(([name, type]) => `${name}: ${OPTION_TYPES[type]}`));
  if (!isKernel(file)) return `Gpu.ShaderSource<${optionsType}>`;
  const { params, bindings } = interfaceOf(file);
  const argumentsType = objectType([
    ...params.map(({ name, type }) => `${name}: ${PARAM_TYPES[type] ?? 'number'}`),
    ...bindings.map(
      ({ name, role, layout }) =>
        `${name}: ${layout.buffer ? ROLE_TYPES[role] : `${layout.sampler ? 'GPUSampler' : 'GPUTextureView'} | null`}`,
    ),
  ]);
  return `Gpu.KernelSource<${optionsType}, ${argumentsType}>`;
}

function declarationOf(file: ShaderFile): string {
  checkNoHiddenBindings(file);
  const exported = exportsOf(file).map(([name, value]) => {
    const type = typeof value === 'number' ? 'number' : `Gpu.StructLayout<'${Object.keys(value.at).join("' | '")}'>`;
    return `export declare const ${name}: ${type};`;
  });
  return [
    `import type * as Gpu from '${relative(dirname(file.path), join(ROOT, 'src/gpu/kernel-types.js')).replaceAll('\\', '/')}';`,
    `declare const source: ${defaultTypeOf(file)};`,
    'export default source;',
    ...exported,
  ].join('\n');
}

checkKinds(parseShader(join(SHADERS, 'query/shapes.wgsl')));
rmSync(GENERATED, { recursive: true, force: true });
for (const name of shaderNames()) {
  const path = join(GENERATED, name.replace(/\.wgsl$/, '.d.wgsl.ts'));
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, declarationOf(parseShader(join(SHADERS, name))));
}
