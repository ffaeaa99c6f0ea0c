import { readFileSync } from 'node:fs';
import type { Plugin } from 'vite';
import { minify } from './minify-wgsl.js';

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
      const parts = [...includes.map((_, k) => `part${k}`), JSON.stringify(minify(text.replace(INCLUDE, '')))];
      return { code: `${imports.join('')}export default [${parts.join(', ')}];`, moduleType: 'js' };
    },
  };
}
