import { existsSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { DATA_FOLDER } from './tools/data-folder.js';
import { puppeteerProvider } from './tools/vitest-puppeteer.js';
import { common } from './vite.config.js';

const shared = {
  testTimeout: 240_000,
  hookTimeout: 240_000,
  provide: { dataFolder: existsSync(DATA_FOLDER) ? DATA_FOLDER : '' },
};

export default defineConfig({
  test: {
    projects: [
      {
        ...common,
        test: {
          ...shared,
          name: 'node',
          include: ['test/**/*.test.ts'],
          exclude: ['**/*.gpu.test.ts', '**/node_modules/**'],
        },
      },
      {
        ...common,
        server: { fs: { allow: ['.', DATA_FOLDER] } },
        test: {
          ...shared,
          name: 'gpu',
          include: ['test/**/*.gpu.test.ts'],
          setupFiles: ['test/helpers/setup.ts'],
          // One page and one device for all files, so that each kernel compiles once.
          isolate: false,
          browser: {
            enabled: true,
            headless: true,
            screenshotFailures: false,
            api: { host: '127.0.0.1' },
            provider: puppeteerProvider(),
            instances: [{ browser: 'chrome' as never }],
          },
        },
      },
    ],
  },
});
