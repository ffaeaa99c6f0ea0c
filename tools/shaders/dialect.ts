// Parses the few directives that our shaders add to WGSL. docs/architecture.md describes them.
import { readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { SHADER_CONSTANTS } from '../../src/constants.js';

export type OptionType = 'flag' | 'number' | 'word';

/** Text between `$NAME`s, and the JavaScript expression for each of those. */
export type Piece = string | { expression: string };

export interface Line {
  /** The file and line number. */
  origin: string;
  text: string;
  pieces: Piece[];
}

export type Block =
  Line | { condition: string; ifTrue: Block[]; ifFalse: Block[] } | { variable: string; values: string; body: Block[] };

export interface ShaderFile {
  path: string;
  includes: ShaderFile[];
  /** Its own options and those of its includes. */
  options: Map<string, OptionType>;
  exports: string[];
  blocks: Block[];
}

// A name in capitals may be followed by a literal's suffix, as in `$RUNu`.
const NAME = /\$([A-Z_]{2,}|[A-Za-z]+)/;

export function fail(origin: string, message: string): never {
  throw new Error(`${origin}: ${message}`);
}

/** A file and all that it includes, each once, and each after its own includes. */
export function closureOf(file: ShaderFile): ShaderFile[] {
  const all = [...file.includes.flatMap(closureOf), file];
  return [...new Map(all.map((each) => [each.path, each])).values()];
}

/** Every line, whatever the options. */
export function linesOf(blocks: Block[]): Line[] {
  return blocks.flatMap((block) => {
    if ('text' in block) return block;
    return linesOf('body' in block ? block.body : [...block.ifTrue, ...block.ifFalse]);
  });
}

/** `parsed` holds the files that need not be read again. */
export function parseShader(
  path: string,
  read = (file: string) => readFileSync(file, 'utf8'),
  parsed = new Map<string, ShaderFile>(),
): ShaderFile {
  const known = parsed.get(path);
  if (known) return known;
  const file: ShaderFile = { path, includes: [], options: new Map(), exports: [], blocks: [] };
  const variables = new Map<string, OptionType>();
  const open: { origin: string; block: Block; into: Block[] }[] = [];
  let origin = path;

  function lookUp(name: string): { expression: string; type: OptionType } {
    const [variable, option] = [variables.get(name), file.options.get(name)];
    if (variable) return { expression: name, type: variable };
    if (option) return { expression: `options.${name}`, type: option };
    if (name in SHADER_CONSTANTS) return { expression: `${Reflect.get(SHADER_CONSTANTS, name)}`, type: 'number' };
    return fail(origin, `$${name} is not declared; add an #option for it, or include the file that has one.`);
  }

  function operand(text: string): { expression: string; type: OptionType } {
    if (/^\$\w+$/.test(text)) return lookUp(text.slice(1));
    if (/^(true|false)$/.test(text)) return { expression: text, type: 'flag' };
    if (/^\d+$/.test(text)) return { expression: text, type: 'number' };
    if (/^\w+$/.test(text)) return { expression: `'${text}'`, type: 'word' };
    return fail(origin, `'${text}' is not a name, a number or a word.`);
  }

  function typed(text: string, type: OptionType): string {
    const found = operand(text);
    return found.type === type
      ? found.expression
      : fail(origin, `${text} is a ${found.type}, where a ${type} is needed.`);
  }

  function term(text: string): string {
    const [, left, comparison, right] = /^(\S+) (==|!=|>) (\S+)$/.exec(text) ?? [];
    if (!comparison) return text.startsWith('!') ? `!${typed(text.slice(1), 'flag')}` : typed(text, 'flag');
    const type = comparison === '>' ? 'number' : operand(left).type;
    return `${typed(left, type)} ${comparison} ${typed(right, type)}`;
  }

  function loopOver(header: string): Block {
    const [, variable, list] = /^([A-Za-z]+) in (.+)$/.exec(header) ?? fail(origin, 'write #for NAME in VALUES.');
    const [start, end] = list.split('..');
    const first = end && typed(start, 'number');
    const values = end
      ? `[...Array(${typed(end, 'number')}).keys()]${first === '0' ? '' : `.slice(${first})`}`
      : JSON.stringify(list.split(' '));
    if (variables.has(variable)) fail(origin, `$${variable} is taken by an outer #for.`);
    variables.set(variable, end ? 'number' : 'word');
    return { variable, values, body: [] };
  }

  function declare(name: string, type: OptionType): void {
    if ((file.options.get(name) ?? type) !== type) fail(origin, `the option ${name} is declared with two types.`);
    file.options.set(name, type);
  }

  function obey(directive: string, rest: string, into: Block[]): void {
    const innermost = open.at(-1);
    if (directive === 'if') {
      const condition = rest.replace(/[^&| ][^&|]*?(?= &&| \|\||$)/g, term);
      if (!/^[^&|]+((&&|\|\|)[^&|]+)*$/.test(condition)) fail(origin, 'join the terms of an #if with && or ||.');
      const block = { condition, ifTrue: [], ifFalse: [] };
      into.push(block);
      open.push({ origin, block, into: block.ifTrue });
    } else if (directive === 'for') {
      const block = loopOver(rest) as Extract<Block, { body: Block[] }>;
      into.push(block);
      open.push({ origin, block, into: block.body });
    } else if (directive === 'else' && !rest) {
      if (!innermost || !('ifTrue' in innermost.block) || into !== innermost.block.ifTrue)
        fail(origin, '#else has no #if.');
      innermost.into = innermost.block.ifFalse;
    } else if (directive === 'end' && !rest) {
      const { block } = open.pop() ?? fail(origin, '#end has nothing to end.');
      if ('variable' in block) variables.delete(block.variable);
    } else if (innermost) {
      fail(origin, `#${directive} cannot stand inside a block.`);
    } else if (directive === 'include' && /^".+"$/.test(rest)) {
      const included = parseShader(resolve(dirname(path), rest.slice(1, -1)), read, parsed);
      file.includes.push(included);
      for (const [name, type] of included.options) declare(name, type);
    } else if (directive === 'option' && /^\w+: (flag|number|word)$/.test(rest)) {
      declare(...(rest.split(': ') as [string, OptionType]));
    } else if (directive === 'export' && rest) {
      file.exports.push(...rest.split(' '));
    } else {
      fail(origin, `'#${directive} ${rest}' is not a directive.`);
    }
  }

  for (const [index, line] of read(path).split('\n').entries()) {
    origin = `${relative('.', path)}:${index + 1}`;
    const text = line.replace(/\/\/.*/, '').trimEnd();
    const into = open.at(-1)?.into ?? file.blocks;
    const [, directive, rest] = /^\s*#(\w*) ?(.*)/.exec(text) ?? [];
    if (directive !== undefined) obey(directive, rest, into);
    else if (text)
      into.push({ origin, text, pieces: text.split(NAME).map((part, k) => (k % 2 ? lookUp(part) : part)) });
  }
  if (open.length > 0) fail(open[0].origin, 'this block has no #end.');
  parsed.set(path, file);
  return file;
}
