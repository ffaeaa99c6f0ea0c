import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Browser, Page } from 'puppeteer';
import { createServer, type PluginOption } from 'vite';
import { common } from '../vite.config.js';
import { launchChrome } from './browser.js';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));

export interface PageOptions {
  launch?: () => Promise<Browser>;
  plugin?: PluginOption;
}

/** Serves the project on the loopback address, opens an empty page of it, and closes both after `use`. */
export async function withPage<T>(
  use: (page: Page) => Promise<T>,
  { launch = launchChrome, plugin }: PageOptions = {},
): Promise<T> {
  const server = await createServer({
    ...common,
    plugins: [common.plugins, plugin],
    // Otherwise PlayCanvas's debug build would be measured.
    resolve: { ...common.resolve, conditions: ['module', 'browser', 'production'] },
    root: ROOT,
    configFile: false,
    logLevel: 'error',
    server: { host: '127.0.0.1', port: 0, hmr: false, watch: null, forwardConsole: false },
  });
  try {
    await server.listen();
    const browser = await launch();
    try {
      const page = await browser.newPage();
      await page.goto(new URL('/tools/blank.html', server.resolvedUrls?.local[0]).href);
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

/** A path that the user typed. npm runs scripts in the project's folder, but remembers where it was started. */
export function userPath(path: string): string {
  return resolve(process.env.INIT_CWD ?? '.', path);
}
