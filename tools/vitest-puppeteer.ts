import { defineBrowserProvider } from '@vitest/browser';
import type { Browser } from 'puppeteer';
import { launchChromeForTests } from './browser.js';

/** Lets vitest run test files inside the Chrome that puppeteer launches. */
export function puppeteerProvider() {
  return defineBrowserProvider({
    name: 'puppeteer',
    providerFactory() {
      let browser: Browser | undefined;
      return {
        name: 'puppeteer',
        supportsParallelism: true,
        // Vitest runs browser projects side by side only if their provider has a mocker.
        mocker: {
          register: () => Promise.reject(new Error('Browser tests run the real modules; none can be mocked.')),
          delete: async () => {},
          clear: async () => {},
        },
        getCommandsContext: () => ({}),
        async openPage(_session, url) {
          browser ??= await launchChromeForTests();
          await (await browser.newPage()).goto(url);
        },
        close: () => browser?.close(),
      };
    },
  });
}
