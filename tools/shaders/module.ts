// Turns a parsed shader into a JavaScript module. Each part is an export that kernels import, so a bundle holds it
// once, or not at all.
import { basename, dirname } from 'node:path';
import { type Block, closureOf, type Line, linesOf, type ShaderFile } from './dialect.js';
import { localNameShortener, squeeze } from './minify.js';
import { type Part, partsOf, partsReachedBy } from './parts.js';
import { checkNoHiddenBindings, exportsOf, interfaceOf, isKernel } from './reflect.js';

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

/** One file's own text. */
export function textOf(file: ShaderFile, options: object = {}): string {
  return new Function('options', `return ${templateOf(file.blocks, readableLine)}`)(options);
}

/** With `shortenFunctions`, the text is minified. */
export function moduleOf(file: ShaderFile, shortenFunctions?: (piece: string) => string): string {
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
      return shortenFunctions
        ? minifiedLine(plain, (piece) => shortenFunctions(shortenLocals(piece)))
        : readableLine(plain);
    });
  }
  const parts = kernel ? partsReachedBy(file) : closureOf(file).flatMap(partsOf);
  const nameOf = (part: Part) => (part.file === file ? `part${part.index}` : `included${parts.indexOf(part)}`);
  const description = kernel && {
    name: `${basename(dirname(file.path))} ${basename(file.path, '.kernel.wgsl').replaceAll('-', ' ')}`,
    optionNames: [...file.options.keys()],
    params: kernel.params,
    bindings: kernel.bindings,
  };
  const fields = [
    `parts: [${parts.map(nameOf)}]`,
    ...Object.entries(description ?? {}).map(([name, value]) => `${name}: ${JSON.stringify(value)}`),
  ];
  return [
    ...parts.map((part) =>
      part.file === file
        ? `export const ${nameOf(part)} = (options) => ${partTemplate(part)};`
        : `import { part${part.index} as ${nameOf(part)} } from ${JSON.stringify(part.file.path)};`,
    ),
    `export default { ${fields.join(', ')} };`,
    ...exportsOf(file).map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};`),
  ].join('\n');
}
