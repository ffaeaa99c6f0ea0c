// The package beside releases of three.js other than the one that it was written for.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { build, preview } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { launchChrome } from '../../tools/browser.js';
import { common } from '../../vite.config.js';

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'three-versions-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test.each(['0.150.1', '0.187.0', '0.189.0', '1.0.0'])("npm accepts the package's peers beside three %s", (version) => {
  const app = temporaryFolder();
  const { name, peerDependencies, peerDependenciesMeta } = JSON.parse(readFileSync('package.json', 'utf8'));
  const manifests = [
    { name: 'three', version },
    { name, version: '1.0.0', peerDependencies, peerDependenciesMeta },
  ];
  for (const manifest of manifests) {
    mkdirSync(join(app, manifest.name));
    writeFileSync(join(app, manifest.name, 'package.json'), JSON.stringify(manifest));
  }
  writeFileSync(join(app, 'package.json'), '{}');
  const npm = (...args) => spawnSync('npm', [...args, '--offline'], { cwd: app, encoding: 'utf8' });
  expect(npm('pack', './three', `./${name}`).status).toBe(0);
  // Given both at once, npm would swap in a three that fits.
  expect(npm('install', '--no-audit', `./three-${version}.tgz`).status).toBe(0);
  const { status, stderr } = npm('install', '--no-audit', `./${name}-1.0.0.tgz`);
  expect(status, stderr).toBe(0);
});

const PROGRAM = `
import * as THREE from 'three/webgpu';
import { cullInstances } from 'webgpu-broadphase/three';

window.run = async () => {
  const renderer = await new THREE.WebGPURenderer().init();
  const { draw } = renderer.backend;
  const mesh = new THREE.InstancedMesh(new THREE.BoxGeometry(), new THREE.MeshNormalMaterial(), 2);
  for (const [id, z] of [-5, 5].entries()) mesh.setMatrixAt(id, new THREE.Matrix4().makeTranslation(0, 0, z));
  const culling = await cullInstances(renderer, mesh);
  const atStart = culling.bypassed;
  renderer.setRenderTarget(new THREE.RenderTarget(8, 8));
  renderer.render(new THREE.Scene().add(mesh), new THREE.PerspectiveCamera());
  const { triangles } = renderer.info.render;
  return { atStart, triangles, isHooked: renderer.backend.draw !== draw, visible: [...(await culling.read()).visible] };
};`;

test('on another release, cullInstances says so at once and leaves the renderer alone', async () => {
  const app = temporaryFolder();
  const real = JSON.stringify(resolve('node_modules/three/build/three.webgpu.js'));
  writeFileSync(join(app, 'three.js'), `export * from ${real}; export const REVISION = '189';`);
  writeFileSync(join(app, 'index.html'), `<link rel="icon" href="data:,"><script type="module">${PROGRAM}</script>`);
  const config = {
    root: app,
    configFile: false,
    logLevel: 'error',
    plugins: common.plugins,
    resolve: { alias: [...common.resolve.alias, { find: 'three/webgpu', replacement: join(app, 'three.js') }] },
    build: { minify: false, chunkSizeWarningLimit: 5000 },
  };
  await build(config);
  const server = await preview({ ...config, preview: { host: '127.0.0.1', port: 0 } });
  const browser = await launchChrome();
  onTestFinished(() => Promise.all([browser.close(), server.close()]));
  const page = await browser.newPage();
  const printed = [];
  page.on('console', (message) => printed.push(message.text()));
  await page.goto(server.resolvedUrls.local[0]);

  const reason = expect.stringMatching(/three.js r189.*Install three@0.188/);
  expect(await page.evaluate(() => window.run())).toEqual({
    atStart: reason,
    triangles: 24,
    isHooked: false,
    visible: [0, 1],
  });
  expect(printed).toEqual([reason]);
});
