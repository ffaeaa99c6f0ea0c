import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'vite';
import { closureOf, parseShader } from './dialect.js';
import { SHADERS, shaderNames } from './files.js';
import { inlineMembers } from './inline.js';
import { globalNameShortener } from './minify.js';
import { moduleOf } from './module.js';
import { type Grouping, groupingFor } from './parts.js';
import { isKernel } from './reflect.js';

/** Loads `.wgsl` files as modules. */
export function wgsl({ minified = false } = {}): Plugin {
  const paths = minified ? shaderNames().map((name) => join(SHADERS, name)) : [];
  const everyShader = paths.map((path) => readFileSync(path, 'utf8')).join('\n');
  const shortenGlobals = minified ? globalNameShortener(everyShader) : undefined;
  let grouping: Grouping | undefined;
  return {
    name: 'wgsl',
    load(id) {
      if (!id.endsWith('.wgsl')) return null;
      const file = parseShader(id);
      for (const { path } of closureOf(file)) this.addWatchFile(path);
      if (minified) grouping ??= groupingFor(paths.map((path) => parseShader(path)).filter(isKernel), shortenGlobals);
      return { code: moduleOf(file, shortenGlobals, grouping), moduleType: 'js' };
    },
    transform: (code, id) => (minified && id.endsWith('.ts') ? inlineMembers(code, id) : null),
  };
}
