// Turns a parsed shader into a JavaScript module. Each part is an export that kernels import, so a bundle holds it
// once, or not at all.
import { basename, dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as bufferUses from '../../src/gpu/buffer-uses.js';
import type { BindingInfo } from '../../src/gpu/kernel-types.js';
import { type Block, closureOf, type Line, linesOf, type ShaderFile } from './dialect.js';
import { SHADERS } from './files.js';
import { localNameShortener, squeeze } from './minify.js';
import { type Grouping, type Part, partsOf, partsReachedBy } from './parts.js';
import { checkNoHiddenBindings, exportsOf, interfaceOf, isKernel } from './reflect.js';

const BUFFER_USES = join(SHADERS, '../src/gpu/buffer-uses.ts');

/** A template literal that gives the text of some blocks from `options`. */
function templateOf(blocks: Block[], lineText: (line: Line) => string): string {
  const inner = (some: Block[]) => templateOf(some, lineText);
  const parts = blocks.map((block) => {
    if ('text' in block) return lineText(block);
    if ('body' in block) return `\${${block.values}.map((${block.variable}) => ${inner(block.body)}).join('')}`;
    return `\${${block.condition} ? ${inner(block.ifTrue)} : ${inner(block.ifFalse)}}`;
  });
  return `\`${parts.join('')}\``;
}

function filledIn({ pieces }: Line, edit = (text: string) => text): string {
  return pieces.map((piece) => (typeof piece === 'string' ? edit(piece) : `\${${piece.expression}}`)).join('');
}

/** Each line ends with its origin, which a compile error then shows. */
const readableLine = (line: Line) => `\n${filledIn(line)} // ${line.origin}`;

/** Only a declaration starts a line, which is how unused ones are found. */
function minifiedLine(line: Line, shorten: (piece: string) => string): string {
  const text = filledIn(line, (piece) => squeeze(shorten(piece)));
  return `${/^[\w@]/.test(line.text) ? '\n' : ''}${text.trimStart()}${/\w$/.test(line.text) ? ' ' : ''}`;
}

function bindingField({ name, ...use }: BindingInfo): string {
  const [usual] = Object.entries(bufferUses).find(([, each]) => isDeepStrictEqual(each, use)) ?? [];
  return `${name}: ${usual ? `uses.${usual}` : JSON.stringify(use)}`;
}

/** One file's own text. */
export function textOf(file: ShaderFile, options: object = {}): string {
  return new Function('options', `return ${templateOf(file.blocks, readableLine)}`)(options);
}

/** With `shortenGlobals`, the text is minified. */
export function moduleOf(
  file: ShaderFile,
  shortenGlobals?: (piece: string) => string,
  grouped: Grouping = (parts) => parts.map((part) => [part]),
): string {
  checkNoHiddenBindings(file);
  const kernel = isKernel(file) ? interfaceOf(file) : undefined;
  function partTemplate({ blocks }: Part): string {
    const shortenLocals = localNameShortener(
      linesOf(blocks)
        .map(({ text }) => text)
        .join('\n'),
    );
    return templateOf(blocks, (line) => {
      const replacement = kernel?.replacements.get(line);
      const plain = replacement === undefined ? line : { ...line, pieces: [replacement] };
      return shortenGlobals
        ? minifiedLine(plain, (piece) => shortenGlobals(shortenLocals(piece)))
        : readableLine(plain);
    });
  }
  function groupValue(group: Part[]): string {
    const template = `\`${group.map((part) => partTemplate(part).slice(1, -1)).join('')}\``;
    const trimmed = shortenGlobals ? template.replace(/,(?=[)}])/g, '') : template;
    // A bundler keeps a template that computes anything, used or not, unless it is in a function.
    return template.includes('${') ? `(options) => ${trimmed}` : trimmed;
  }
  const groups = grouped(kernel ? partsReachedBy(file, shortenGlobals) : closureOf(file).flatMap(partsOf));
  const names = groups.map(([first], k) => (first.file === file ? `part${first.index}` : `included${k}`));
  const description = kernel && {
    name: `${basename(dirname(file.path))} ${basename(file.path, '.kernel.wgsl').replaceAll('-', ' ')}`,
    optionNames: [...file.options.keys()].filter((name) => name !== 'WORKGROUP'),
    params: Object.fromEntries(kernel.params.map(({ name, type }) => [name, /f32|vec4f/.test(type)])),
  };
  const fields = [
    `parts: [${names}]`,
    ...Object.entries(description ?? {}).map(([name, value]) => `${name}: ${JSON.stringify(value)}`),
    ...(kernel ? [`bindings: { ${kernel.bindings.map(bindingField)} }`] : []),
  ];
  return [
    ...(kernel ? [`import * as uses from ${JSON.stringify(BUFFER_USES)};`] : []),
    ...groups.map((group, k) =>
      group[0].file === file
        ? `export const ${names[k]} = ${groupValue(group)};`
        : `import { part${group[0].index} as ${names[k]} } from ${JSON.stringify(group[0].file.path)};`,
    ),
    `export default { ${fields.join(', ')} };`,
    ...exportsOf(file).map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`),
  ].join('\n');
}
