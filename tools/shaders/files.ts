import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const SHADERS = fileURLToPath(new URL('../../shaders', import.meta.url));

/** The path of each shader within that folder. */
export function shaderNames(): string[] {
  return readdirSync(SHADERS, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.wgsl'))
    .sort();
}
