// The package beside releases of three.js other than the one that it was written for.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { common } from '../../vite.config.js';
import { openApp, run } from './app.js';

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'three-versions-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

// A range that holds these two holds all between them.
test.each(['0.150.1', '1.0.0'])("npm accepts the package's peers beside three %s", (version) => {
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
  const npm = (...args) => run('npm', [...args, '--offline', '--no-audit'], app);
  npm('pack', './three', `./${name}`);
  // Given both at once, npm would swap in a three that fits.
  npm('install', `./three-${version}.tgz`);
  npm('install', `./${name}-1.0.0.tgz`);
  const versionOf = (installed) =>
    JSON.parse(readFileSync(join(app, 'node_modules', installed, 'package.json'))).version;
  expect([versionOf('three'), versionOf(name)]).toEqual([version, '1.0.0']);
});

const PROGRAM = `
import * as THREE from 'three/webgpu';
import { cullInstances } from 'webgpu-broadphase/three';

window.run = async () => {
  const renderer = await new THREE.WebGPURenderer().init();
  const { _draw } = renderer.backend;
  const mesh = new THREE.InstancedMesh(new THREE.BoxGeometry(), new THREE.MeshNormalMaterial(), 2);
  for (const [id, z] of [-5, 5].entries()) mesh.setMatrixAt(id, new THREE.Matrix4().makeTranslation(0, 0, z));
  const culling = await cullInstances(renderer, mesh);
  const atStart = culling.bypassed;
  renderer.setRenderTarget(new THREE.RenderTarget(8, 8));
  renderer.render(new THREE.Scene().add(mesh), new THREE.PerspectiveCamera());
  const { triangles } = renderer.info.render;
  return { atStart, triangles, isHooked: renderer.backend._draw !== _draw, visible: [...(await culling.read()).visible] };
};`;

test('on another release, cullInstances says so at once and leaves the renderer alone', async () => {
  const app = temporaryFolder();
  const real = JSON.stringify(resolve('node_modules/three/build/three.webgpu.js'));
  writeFileSync(join(app, 'three.js'), `export * from ${real}; export const REVISION = '189';`);
  const alias = [...common.resolve.alias, { find: 'three/webgpu', replacement: join(app, 'three.js') }];
  const { page, printed, close } = await openApp(app, PROGRAM, { plugins: common.plugins, resolve: { alias } });
  onTestFinished(close);

  const reason = expect.stringMatching(/three.js r189.*Install three@0.188/);
  expect(await page.evaluate(() => window.run())).toEqual({
    atStart: reason,
    triangles: 24,
    isHooked: false,
    visible: [0, 1],
  });
  expect(printed).toEqual([reason]);
});
