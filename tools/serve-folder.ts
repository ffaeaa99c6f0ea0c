import { readFile } from 'node:fs/promises';
import { basename, dirname, join, normalize } from 'node:path';
import type { Plugin } from 'vite';

/** Lets a page fetch a file, and the others in and below its folder, untouched by the bundler. */
export function serveBeside(file: string, route = 'files'): { address: string; plugin: Plugin } {
  return {
    address: `/${route}/${encodeURIComponent(basename(file))}`,
    plugin: {
      name: `serve-${route}`,
      configureServer(server) {
        server.middlewares.use(`/${route}`, async ({ url = '/' }, response) => {
          try {
            // Normalising an absolute path leaves it no way up.
            response.end(await readFile(join(dirname(file), normalize(decodeURIComponent(url)))));
          } catch {
            response.writeHead(404).end();
          }
        });
      },
    },
  };
}
