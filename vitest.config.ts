import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { defineConfig, type Plugin, type TestProjectInlineConfiguration } from 'vitest/config';
import { DATA_FOLDER } from './tools/data-folder.js';
import { wgsl } from './tools/shaders/plugin.js';
import { puppeteerProvider } from './tools/vitest-puppeteer.js';
import { common } from './vite.config.js';

const GPU_TESTS = 'test/**/*.gpu.test.ts';
const TREE_TESTS = 'test/{pairs,query,events,clashes,tree,sort,gpu,three/queries}/**/*.gpu.test.ts';
/** These call our WGSL from shaders of their own, by names that a release might have shortened. */
const KIT_TESTS = 'test/{wgsl/*,three/tree-nodes,query/model-passes}.gpu.test.ts';

const ENGINE_TESTS = 'test/{engines,three/cull,babylon,playcanvas}/*.gpu.test.ts';

/** These compile few kernels, and still reach fitting, pairs, events, culling and each engine. */
const QUICK = {
  node: ['test/cpu/{geometry,properties}.test.ts', 'test/engines/*.test.ts', 'test/tools/shaders.test.ts'],
  gpu: ['test/{cli/pipeline,events/tracker,engines/features}.gpu.test.ts'],
};

const shared = {
  testTimeout: 240_000,
  hookTimeout: 240_000,
  provide: { dataFolder: existsSync(DATA_FOLDER) ? DATA_FOLDER : '' },
};

function inBrowser(name: string, include: string[], exclude: string[] = []): TestProjectInlineConfiguration {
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

/** Takes the engines from `test/releases`, which has the oldest that culling supports. */
const oldestEngines: Plugin = {
  name: 'oldest engines',
  enforce: 'pre',
  resolveId(id) {
    if (!/^(three|playcanvas|@babylonjs\/core)(\/|$)/.test(id)) return null;
    return this.resolve(id, resolve('test/releases/package.json'), { skipSelf: true });
  },
};

function inNode(include: string[]): TestProjectInlineConfiguration {
  return { ...common, test: { ...shared, name: 'node', include, exclude: [GPU_TESTS, '**/node_modules/**'] } };
}

const all = [
  inNode(['test/**/*.test.ts']),
  // Several browsers, because one compiles its shaders on a single core. Tests that share the tree's kernels stay together.
  inBrowser('gpu trees', [TREE_TESTS], [KIT_TESTS]),
  inBrowser('gpu others', [GPU_TESTS], [TREE_TESTS, KIT_TESTS]),
  { ...inBrowser('gpu kit, as released', [KIT_TESTS]), plugins: [wgsl({ minified: true })] },
];

const quick = [inNode(QUICK.node), inBrowser('gpu', QUICK.gpu)];

const oldest = [{ ...inBrowser('oldest engines', [ENGINE_TESTS]), plugins: [oldestEngines, common.plugins] }];

export default defineConfig(({ mode }) => ({ test: { projects: { quick, oldest }[mode] ?? all } }));
