import { readFileSync } from 'node:fs';
import type { Plugin } from 'vite';

const INCLUDE = /^#include "(.+)"$/gm;

/**
 * Turns a `.wgsl` file into a module that exports its source after that of its includes. Includes become
 * imports, so a bundle holds each file once, and none that the app does not reach.
 */
export function wgsl(): Plugin {
  return {
    name: 'wgsl',
    load(id) {
      if (!id.endsWith('.wgsl')) return null;
      const text = readFileSync(id, 'utf8');
      const includes = [...text.matchAll(INCLUDE)].map((match) => `./${match[1]}`);
      const imports = includes.map((path, k) => `import part${k} from ${JSON.stringify(path)};\n`);
      const parts = [...includes.map((_, k) => `part${k}`), JSON.stringify(compact(text.replace(INCLUDE, '')))];
      return { code: `${imports.join('')}export default [${parts.join(', ')}];`, moduleType: 'js' };
    },
  };
}

// Spaces stay around < and >, where they tell a comparison from a template.
const SPARE_SPACE = / ?([{}(),;:*/+?^[\]]|->|&&?|\|\|?|[-+*/&|^!=]?=(?!=)|(?<!- )-(?! ?-)) ?/g;

/** Drops comments and spare white space. Directives and the engine's declarations keep a line each. */
function compact(source: string): string {
  const lines = source
    .replace(/\/\/.*/g, '')
    .split('\n')
    .map((line) => line.trim());
  const squeezed = lines.map((line) =>
    /^(#|@(param|bind|span))/.test(line) ? `\n${line}\n` : line.replace(SPARE_SPACE, squeeze),
  );
  return `${squeezed.map((line) => (/\w$/.test(line) ? `${line} ` : line)).join('')}\n`
    .replace(/,(?=[)}])/g, '')
    .replace(/\n+/g, '\n')
    .replace(/^\n/, '');
}

// A type's closing > must not run into an =.
function squeeze(spaced: string, operator: string, at: number, line: string): string {
  return operator === '=' && line[at - 1] === '>' ? spaced : operator;
}
