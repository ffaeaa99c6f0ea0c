import type { Plugin } from 'vite';
import { closureOf, parseShader } from './dialect.js';
import { moduleOf } from './module.js';

/** Loads `.wgsl` files as modules. */
export function wgsl({ minified = false } = {}): Plugin {
  return {
    name: 'wgsl',
    load(id) {
      if (!id.endsWith('.wgsl')) return null;
      const file = parseShader(id);
      for (const { path } of closureOf(file)) this.addWatchFile(path);
      return { code: moduleOf(file, minified), moduleType: 'js' };
    },
  };
}
