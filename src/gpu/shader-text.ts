// Joins a shader's parts, and leaves out what nothing uses. The build starts each declaration on a line of its own.
import type { ShaderSource } from './kernel-types.js';

export interface Declaration {
  /** Empty for a directive such as `enable`. */
  name: string;
  text: string;
}

export function declarationsIn(text: string): Declaration[] {
  return text
    .split(/\n(?=[\w@])/)
    .filter((part) => /^[\w@]/.test(part))
    .map((part) => ({ name: /^.*?\b(?:fn|struct|const|alias|var(?:<.*?>)?) (\w+)/.exec(part)?.[1] ?? '', text: part }));
}

export function declarationsOf<Options>(source: ShaderSource<Options>, options: Options): Declaration[] {
  return declarationsIn(source.parts.map((part) => (typeof part === 'string' ? part : part(options))).join(''));
}

/** The directives, and then the declarations that `roots` lead to. */
export function reachedFrom(declarations: Declaration[], roots: string[]): Declaration[] {
  const byName = new Map(declarations.map(({ name, text }) => [name, text]));
  const reached = new Set(roots);
  for (const name of reached) {
    // Comments and members are matched so as to be passed over.
    for (const word of byName.get(name)?.match(/\/\/.*|\.?\w+/g) ?? []) if (byName.has(word)) reached.add(word);
  }
  return [...declarations.filter(({ name }) => name === ''), ...declarations.filter(({ name }) => reached.has(name))];
}
