import { defineBrowserProvider } from '@vitest/browser';
import type { Browser } from 'puppeteer';
import { launchChrome } from './browser.js';

// Left to clear workgroup memory itself, SwiftShader takes up to ten seconds to compile a kernel tuned for hardware.
const ZERO_BY_LOOP = '--disable-dawn-features=use_vulkan_zero_initialize_workgroup_memory_extension';

/** Lets vitest run test files inside the Chrome that puppeteer launches. */
export function puppeteerProvider() {
  return defineBrowserProvider({
    name: 'puppeteer',
    providerFactory() {
      let browser: Browser | undefined;
      return {
        name: 'puppeteer',
        supportsParallelism: false,
        getCommandsContext: () => ({}),
        async openPage(_session, url) {
          browser ??= await launchChrome([ZERO_BY_LOOP]);
          await (await browser.newPage()).goto(url);
        },
        close: () => browser?.close(),
      };
    },
  });
}
