// The packed package, installed in an empty app, with the manual's examples as its source.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'vite';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { openApp, run } from './app.js';

const app = mkdtempSync(join(tmpdir(), 'app-'));
const tool = (name) => resolve('node_modules/.bin', name);
let tarball;

/** Each page's examples, in order, as one module. */
const EXAMPLES = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)]
  .filter((path) => path.endsWith('.md'))
  .map((path) => ({
    name: path.replace(/^docs\/|\.md$/g, ''),
    code: [...readFileSync(path, 'utf8').matchAll(/^```ts\n(.*?)^```/gms)].map((match) => match[1]).join('\n'),
  }))
  .filter(({ code }) => code !== '');

beforeAll(() => {
  run('npm', ['pack', '--pack-destination', app], '.');
  tarball = join(app, readdirSync(app)[0]);
  writeFileSync(join(app, 'package.json'), '{ "type": "module" }');
  run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', tarball], app);
  for (const scope of ['@types', '@babylonjs']) mkdirSync(join(app, 'node_modules', scope), { recursive: true });
  for (const name of ['three', '@types/three', '@babylonjs/core', 'playcanvas'])
    symlinkSync(resolve('node_modules', name), join(app, 'node_modules', name));
  writeFileSync(
    join(app, 'device.ts'),
    'export const device = await (await navigator.gpu.requestAdapter())!.requestDevice();',
  );
  for (const { name, code } of EXAMPLES) {
    const needsDevice = /\bdevice\b/.test(code) && !/const device\b/.test(code);
    writeFileSync(join(app, `${name}.ts`), `${needsDevice ? "import { device } from './device.js';\n" : ''}${code}`);
  }
});

afterAll(() => rmSync(app, { recursive: true }));

test('passes publint and are-the-types-wrong', () => {
  expect(run(tool('publint'), ['run', '--strict', tarball], '.')).toMatch(/All good/);
  expect(run(tool('attw'), [tarball], '.')).toMatch(/webgpu-broadphase\/three/);
});

test.each([
  ['this TypeScript', tool('tsc')],
  [
    'TypeScript 5, which has no WebGPU types',
    resolve('node_modules/@arethetypeswrong/core/node_modules/typescript/bin/tsc'),
  ],
])("the manual's examples compile with %s", (_, tsc) => {
  const options = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022', '--skipLibCheck'];
  // Before 5.7, a typed array does not say what kind of buffer it has.
  const files = EXAMPLES.filter(({ code }) => tsc === tool('tsc') || !code.includes('<ArrayBuffer>')).map(
    ({ name }) => `${name}.ts`,
  );
  expect(run(tsc, [...options, ...files], app)).toBe('');
});

describe('built with no plugin, the examples print what they say in', () => {
  let opened;
  beforeAll(async () => {
    const loaders = EXAMPLES.map(({ name }) => `'${name}': () => import('./${name}.ts')`);
    // Under the test runner's NODE_ENV, Vite would take PlayCanvas's debug build, which prints a banner.
    const conditions = ['module', 'browser', 'production'];
    opened = await openApp(app, `window.examples = { ${loaders} };`, { resolve: { conditions } });
  });
  afterAll(() => opened?.close());

  test.each(EXAMPLES)('$name', async ({ name, code }) => {
    const { page, printed } = opened;
    await page.evaluate((key) => window.examples[key]().then(() => {}), name);
    expect(printed.splice(0)).toEqual([...code.matchAll(/^console\.log.*; \/\/ (.*)$/gm)].map((match) => match[1]));
  });
});

test('every entry loads in Node, where there is no WebGPU', () => {
  const script = `for (const entry of ['', '/cpu', '/wgsl', '/three', '/babylon', '/playcanvas']) console.log(Object.keys(await import('webgpu-broadphase' + entry)).length > 0);`;
  expect(run(process.execPath, ['--input-type=module', '-e', script], app)).toBe('true\n'.repeat(6));
});

test('an app that only culls ships no pair, fit or occlusion shader, and at most 20 kB gzipped', async () => {
  const bundle = async (names) => {
    writeFileSync(join(app, 'entry.js'), `import { ${names} } from 'webgpu-broadphase'; console.log(${names});`);
    const { output } = await build({
      root: app,
      configFile: false,
      logLevel: 'error',
      build: { write: false, rolldownOptions: { input: join(app, 'entry.js') } },
    });
    return output.map(({ code }) => code).join('');
  };
  const otherShaders = /fn overlapObbObb\(|\b(tree keys|fit sweep|occlusion occlude)\b/g;
  const culling = await bundle('createCuller, cull, classify, frustumFromMatrix');
  expect(culling.match(otherShaders)).toBeNull();
  expect(gzipSync(culling).length).toBeLessThanOrEqual(20_000);
  expect((await bundle('findPairs, fitBounds, createDepthPyramid')).match(otherShaders)).toHaveLength(4);
});
