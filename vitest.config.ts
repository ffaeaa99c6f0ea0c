import { existsSync } from 'node:fs';
import { defineConfig, type TestProjectConfiguration } from 'vitest/config';
import { DATA_FOLDER } from './tools/data-folder.js';
import { puppeteerProvider } from './tools/vitest-puppeteer.js';
import { common } from './vite.config.js';

const GPU_TESTS = 'test/**/*.gpu.test.ts';
const TREE_TESTS = 'test/{pairs,query,events,clashes,tree,sort,gpu}/**/*.gpu.test.ts';

const shared = {
  testTimeout: 240_000,
  hookTimeout: 240_000,
  provide: { dataFolder: existsSync(DATA_FOLDER) ? DATA_FOLDER : '' },
};

function inBrowser(name: string, include: string[], exclude: string[] = []): TestProjectConfiguration {
  return {
    ...common,
    server: { fs: { allow: ['.', DATA_FOLDER] } },
    test: {
      ...shared,
      name,
      include,
      exclude,
      setupFiles: ['test/helpers/setup.ts'],
      // One page and one device for all files, so that each kernel compiles once.
      isolate: false,
      browser: {
        enabled: true,
        headless: true,
        fileParallelism: false,
        screenshotFailures: false,
        api: { host: '127.0.0.1' },
        provider: puppeteerProvider(),
        instances: [{ browser: 'chrome' as never }],
      },
    },
  };
}

export default defineConfig({
  test: {
    projects: [
      {
        ...common,
        test: { ...shared, name: 'node', include: ['test/**/*.test.ts'], exclude: [GPU_TESTS, '**/node_modules/**'] },
      },
      // Two browsers, because one compiles its shaders on a single core. Tests that share the tree's kernels stay together.
      inBrowser('gpu trees', [TREE_TESTS]),
      inBrowser('gpu others', [GPU_TESTS], [TREE_TESTS]),
    ],
  },
});
