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
        supportsParallelism: false,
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
