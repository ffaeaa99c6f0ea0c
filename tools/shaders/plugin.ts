import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'vite';
import { closureOf, parseShader } from './dialect.js';
import { SHADERS, shaderNames } from './files.js';
import { functionNameShortener } from './minify.js';
import { moduleOf } from './module.js';

/** Loads `.wgsl` files as modules. */
export function wgsl({ minified = false } = {}): Plugin {
  const everyShader = () =>
    shaderNames()
      .map((name) => readFileSync(join(SHADERS, name), 'utf8'))
      .join('\n');
  const shortenFunctions = minified ? functionNameShortener(everyShader()) : undefined;
  return {
    name: 'wgsl',
    load(id) {
      if (!id.endsWith('.wgsl')) return null;
      const file = parseShader(id);
      for (const { path } of closureOf(file)) this.addWatchFile(path);
      return { code: moduleOf(file, shortenFunctions), moduleType: 'js' };
    },
  };
}
