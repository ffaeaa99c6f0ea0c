// The package beside releases of three.js other than the one that it was written for.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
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
  const mesh = new THREE.InstancedMesh(new THREE.BoxGeometry(), new THREE.MeshNormalMaterial(), 2);
  for (const [id, z] of [-5, 5].entries()) mesh.setMatrixAt(id, new THREE.Matrix4().makeTranslation(0, 0, z));
  const culling = await cullInstances(renderer, mesh);
  const atStart = culling.bypassed;
  renderer.setRenderTarget(new THREE.RenderTarget(8, 8));
  renderer.render(new THREE.Scene().add(mesh), new THREE.PerspectiveCamera());
  return { atStart, isHooked: Object.hasOwn(renderer.backend, 'draw'), visible: [...(await culling.read()).visible] };
};`;

/** Runs the program on a later release, which is this one with some edits of its source. */
async function runOnRelease(edit) {
  const app = temporaryFolder();
  for (const name of readdirSync('node_modules/three/build').filter((file) =>
    /^three\.(core|nodes|tsl|webgpu)\.js$/.test(file),
  )) {
    const source = readFileSync(`node_modules/three/build/${name}`, 'utf8');
    writeFileSync(join(app, name), edit(source.replace(/const REVISION = '\w+'/, "const REVISION = '999'")));
  }
  const alias = [...common.resolve.alias, { find: /^three\/(webgpu|tsl)$/, replacement: join(app, 'three.$1.js') }];
  const { page, printed, close } = await openApp(app, PROGRAM, { plugins: common.plugins, resolve: { alias } });
  onTestFinished(close);
  return { ...(await page.evaluate(() => window.run())), printed };
}

test('a later release that draws in the same way is culled', async () => {
  expect(await runOnRelease((source) => source)).toEqual({ atStart: null, isHooked: true, visible: [0], printed: [] });
});

test('on one whose draws go round the hook, cullInstances says so at once and leaves the renderer alone', async () => {
  const reason = expect.stringMatching(/three.js r999 does not draw in the way.*Use three.js r187 to r188/);
  const edit = (source) =>
    source.replaceAll('this.backend.draw( ', 'this.backend.constructor.prototype.draw.call( this.backend, ');
  expect(await runOnRelease(edit)).toEqual({ atStart: reason, isHooked: false, visible: [0, 1], printed: [reason] });
});
