// What the host must know of a shader: a kernel's parameters and bindings, and exported sizes.
import {
  type Const,
  type LiteralExpr,
  type TemplateType,
  type Var,
  WgslParser,
  WgslReflect,
} from 'wgsl_reflect/wgsl_reflect.module.js';
import type { BindingInfo, StructLayout } from '../../src/gpu/kernel-types.js';
import { declarationsIn, reachedFrom } from '../../src/gpu/shader-text.js';
import { closureOf, fail, type Line, linesOf, type ShaderFile } from './dialect.js';

const PARAM_TYPES = ['u32', 'i32', 'f32', 'Flag', 'vec4f', 'vec4u'];
const ROLES = ['bind', 'span', 'byteSpan', 'count'];
const BINDING = /^@(?!compute\b)/;

export interface KernelInterface {
  /** The fields of the kernel's own `struct Params`. */
  params: { name: string; type: string }[];
  bindings: BindingInfo[];
  /** Plain WGSL for each line of the interface. */
  replacements: Map<Line, string>;
}

export function isKernel({ path }: ShaderFile): boolean {
  return path.endsWith('.kernel.wgsl');
}

function topLevelLines({ blocks }: ShaderFile): Line[] {
  return blocks.filter((block) => 'text' in block);
}

function parsed<T>(origin: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    return fail(origin, (error as Error).message);
  }
}

/** A binding anywhere but in a kernel's own file would be hidden from its reader. */
export function checkNoHiddenBindings(file: ShaderFile): void {
  for (const line of isKernel(file) ? [] : linesOf(file.blocks)) {
    if (!(BINDING.test(line.text) || line.text.startsWith('struct Params'))) continue;
    fail(line.origin, 'parameters and bindings belong in a .kernel.wgsl file.');
  }
}

export function interfaceOf(file: ShaderFile): KernelInterface {
  const lines = linesOf(file.blocks);
  const replacements = new Map<Line, string>();
  const start = lines.findIndex(({ text }) => text.startsWith('struct Params'));
  if (start < 0) fail(file.path, 'a kernel needs a struct Params, even if it is empty.');
  const paramLines = lines.slice(start, lines.findIndex(({ text }, at) => at >= start && text.endsWith('}')) + 1);
  const { origin } = paramLines[0];
  const [struct] = parsed(origin, () => new WgslReflect(paramLines.map(({ text }) => text).join('\n')).structs);
  const params = struct.members.map(({ name, type }) => ({ name, type: type.name }));
  for (const { name, type } of params) {
    if (!PARAM_TYPES.includes(type)) fail(origin, `the parameter ${name} must be one of ${PARAM_TYPES.join(', ')}.`);
  }

  // `lap` comes first in every kernel, so that any kernel can tell that its block was overwritten.
  const fields = [{ name: 'lap', type: 'u32' }, { name: 'threads', type: 'u32' }, ...params];
  const allLines = closureOf(file).flatMap(({ blocks }) => linesOf(blocks));
  const allText = allLines.map(({ text }) => text).join('\n');
  const bindings: BindingInfo[] = [];
  for (const line of lines.filter(({ text }) => BINDING.test(text))) {
    const binding = bindingOf(line);
    const { wgsl, addedParams } = plainWgslOf(binding, line.text, 2 + bindings.length, allText);
    bindings.push(binding);
    fields.push(...addedParams.map((name) => ({ name, type: 'u32' })));
    replacements.set(line, wgsl);
  }

  const declaration = `struct Params { ${fields.map(({ name, type }) => `${name}: ${type.replace('Flag', 'u32')}`).join(', ')} }`;
  for (const line of paramLines) replacements.set(line, '');
  replacements.set(
    paramLines[0],
    `${declaration}\n@group(0) @binding(0) var<uniform> params: Params;\n@group(0) @binding(1) var<uniform> recordedLap: u32;`,
  );
  checkParamUses(file.path, allLines, fields);
  return { params, bindings, replacements };
}

function checkParamUses(path: string, lines: Line[], fields: { name: string }[]): void {
  for (const { text, origin } of lines) {
    for (const [, used] of text.matchAll(/\bparams\.(\w+)/g)) {
      if (!fields.some(({ name }) => name === used)) fail(origin, `${path} has no parameter ${used}.`);
    }
  }
}

function bindingOf({ text, origin }: Line): BindingInfo {
  const [{ name, attributes, storage, access, type }] = parsed(origin, () => new WgslParser().parse(text)) as Var[];
  const role = attributes?.[0].name as BindingInfo['role'];
  if (!ROLES.includes(role)) fail(origin, `a binding starts with one of @${ROLES.join(', @')}.`);
  if (storage === 'uniform') return { name, role, layout: { buffer: { type: 'uniform' } } };
  if (storage === 'storage') {
    return { name, role, layout: { buffer: { type: access === 'read_write' ? 'storage' : 'read-only-storage' } } };
  }
  if (type?.name === 'sampler') return { name, role, layout: { sampler: { type: 'non-filtering' } } };
  return { name, role, layout: textureLayoutOf(type as TemplateType, origin) };
}

function textureLayoutOf({ name, format, access }: TemplateType, origin: string): BindingInfo['layout'] {
  const [, sort, multisampled, dimension] =
    /^texture_(storage_|depth_)?(multisampled_)?(2d|2d_array|cube)$/.exec(name) ??
    fail(origin, `${name} cannot be bound.`);
  if (sort === 'storage_') {
    const accesses: Record<string, GPUStorageTextureAccess> = {
      write: 'write-only',
      read: 'read-only',
      read_write: 'read-write',
    };
    return { storageTexture: { format: `${format}` as GPUTextureFormat, access: accesses[`${access}`] } };
  }
  // Kernels filter nothing, and an unfilterable binding takes depth textures too.
  const sampleTypes: Record<string, GPUTextureSampleType> = { f32: 'unfilterable-float', u32: 'uint', i32: 'sint' };
  return {
    texture: {
      sampleType: sort ? 'depth' : sampleTypes[`${format?.name}`],
      multisampled: Boolean(multisampled),
      viewDimension: dimension.replace('_', '-') as GPUTextureViewDimension,
    },
  };
}

function plainWgslOf({ name, role }: BindingInfo, text: string, number: number, allText: string) {
  const declaration = text.replace(`@${role}`, `@group(0) @binding(${number})`);
  if (role === 'bind') return { wgsl: declaration, addedParams: [] };
  if (role === 'count') {
    const accessor = `fn ${name}() -> u32 { return min(params.${name}Most, ${name}OnGpu); }`;
    return { wgsl: `${declaration.replace(`${name}:`, `${name}OnGpu:`)}\n${accessor}`, addedParams: [`${name}Most`] };
  }
  const accessors = [`fn ${name}At(i: u32) -> u32 { return params.${name}Skip + i * params.${name}Stride; }`];
  if (allText.includes(`${name}Given`))
    accessors.push(`fn ${name}Given() -> bool { return params.${name}Stride != 0u; }`);
  return { wgsl: [declaration, ...accessors].join('\n'), addedParams: [`${name}Skip`, `${name}Stride`] };
}

/** The value of each exported integer constant, and the layout of each exported struct. */
export function exportsOf(file: ShaderFile): [name: string, value: number | StructLayout][] {
  if (file.exports.length === 0) return [];
  const lines = closureOf(file).flatMap(topLevelLines);
  const text = lines.map(({ pieces }) =>
    pieces.map((piece) => (typeof piece === 'string' ? piece : piece.expression)).join(''),
  );
  const needed = reachedFrom(declarationsIn(text.join('\n')), file.exports)
    .map((each) => each.text)
    .join('\n');
  if (needed.includes('options.')) fail(file.path, 'what is exported cannot depend on an option.');
  const nodes = parsed(file.path, () => new WgslParser().parse(needed));
  const { structs } = new WgslReflect(needed);
  return file.exports.map((name) => {
    const struct = structs.find((each) => each.name === name);
    if (struct) {
      const at = Object.fromEntries(struct.members.map((member) => [member.name, member.offset / 4]));
      return [name, { bytes: struct.size, words: struct.size / 4, at }];
    }
    const constant = nodes.find((node) => (node as Const).name === name) as Const | undefined;
    const value = (constant?.value as LiteralExpr | undefined)?.scalarValue;
    return Number.isInteger(value)
      ? [name, value as number]
      : fail(file.path, `${name} is not a struct or an integer constant.`);
  });
}
