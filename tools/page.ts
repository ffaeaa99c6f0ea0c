import { fileURLToPath } from 'node:url';
import type { Browser, Page } from 'puppeteer';
import { createServer } from 'vite';
import { common } from '../vite.config.js';
import { launchChrome } from './browser.js';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** Serves the project on the loopback address, opens `path` in a browser, and closes both after `use`. */
export async function withPage<T>(
  path: string,
  use: (page: Page) => Promise<T>,
  launch: () => Promise<Browser> = launchChrome,
): Promise<T> {
  const server = await createServer({
    ...common,
    root: ROOT,
    configFile: false,
    logLevel: 'error',
    server: { host: '127.0.0.1', port: 0, hmr: false, watch: null },
  });
  try {
    await server.listen();
    const browser = await launch();
    try {
      const page = await browser.newPage();
      await page.goto(new URL(path, server.resolvedUrls?.local[0]).href);
      return await use(page);
    } finally {
      await browser.close();
    }
  } finally {
    await server.close();
  }
}

/** Calls an export of one of the project's modules in the page. Arguments and the result travel as JSON. */
export function callInPage<T>(page: Page, module: string, name: string, ...args: unknown[]): Promise<Awaited<T>> {
  // Made from text so that no bundler rewrites the import.
  const call = new Function(
    'module',
    'name',
    'args',
    'return import(module).then((exports) => exports[name](...args))',
  );
  return page.evaluate(call as (...parts: unknown[]) => T, module, name, args) as Promise<Awaited<T>>;
}
