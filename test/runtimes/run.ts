// Runs the self-check of every pass and both tunings in each WebGPU implementation: npm run test:runtimes -- [NAME ...]
import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import puppeteer from 'puppeteer';
import { build } from 'vite';
import { launchChromeForTests } from '../../tools/browser.js';
import { findChrome, findOnPath, installDebianPackage } from '../../tools/find-browser.js';
import { callInPage, ROOT, withPage } from '../../tools/page.js';

const FOLDER = join(ROOT, 'test/runtimes');
// The bundle goes beside these node_modules, where Node finds the `webgpu` package.
const BUNDLE = join(FOLDER, 'out/bench.mjs');

function findFirefox() {
  const onPath = () => findOnPath(['firefox', 'firefox-esr']);
  const found = process.env.FIREFOX_PATH || onPath() || (installDebianPackage('firefox-esr') && onPath());
  if (!found)
    throw new Error('No Firefox was found. Install it (on Debian: apt-get install firefox-esr), or set FIREFOX_PATH.');
  return found;
}

const launchFirefox = () =>
  puppeteer.launch({
    browser: 'firefox',
    executablePath: findFirefox(),
    protocolTimeout: 0,
    extraPrefsFirefox: { 'dom.webgpu.enabled': true, 'gfx.webgpu.ignore-blocklist': true },
  });

const inPage = (launch, name, ...args) =>
  withPage((page) => callInPage(page, '/test/runtimes/page.ts', name, ...args), { launch });

/** Dawn refuses Mesa's software driver, so it is offered the one that comes with Chrome as well. */
function withChromesDriver() {
  const folders = [dirname(realpathSync(findChrome())), '/usr/lib/chromium'];
  return { VK_ADD_DRIVER_FILES: folders.map((folder) => join(folder, 'vk_swiftshader_icd.json')).find(existsSync) };
}

function inNode(args, env = {}) {
  const options = { cwd: FOLDER, timeout: 1_800_000, env: { ...process.env, ...env } };
  return new Promise((resolve) => {
    execFile(process.execPath, [...args, BUNDLE, 'check'], options, (error, stdout, stderr) =>
      resolve(error ? stdout + stderr.slice(-2000) : stdout),
    );
  });
}

const RUNTIMES = {
  deno: () => inNode(['node_modules/deno/bin.cjs', 'run', '--allow-all', '--no-lock']),
  node: () => inNode([], withChromesDriver()),
  firefox: () => inPage(launchFirefox, 'check'),
  'chrome-compatibility': () => inPage(launchChromeForTests, 'check', 'compatibility'),
  'chrome-worker': () => inPage(launchChromeForTests, 'checkInWorker'),
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(RUNTIMES);
if (names.some((name) => !(name in RUNTIMES))) throw new Error(`The runtimes are ${Object.keys(RUNTIMES).join(', ')}.`);
// Without a GPU, all but Chrome need a Vulkan driver that runs on the CPU.
if (
  process.platform === 'linux' &&
  !existsSync('/usr/share/vulkan/icd.d') &&
  !installDebianPackage('mesa-vulkan-drivers')
) {
  console.error('No Vulkan driver was found. Install one (on Debian: apt-get install mesa-vulkan-drivers).');
}
await build({ root: ROOT, mode: 'benchmark', logLevel: 'error', build: { outDir: join(FOLDER, 'out') } });

let failed = 0;
async function check(name) {
  const output = await RUNTIMES[name]().catch((error) => error.message);
  const [adapter, summary] = [/^Adapter: (.*)/m, /^Self-check: ([1-9]\d* passed, 0 failed)$/m].map(
    (pattern) => pattern.exec(output)?.[1],
  );
  console.log(summary ? `ok      ${name}, on ${adapter}: ${summary}` : `FAILED  ${name}\n${output}`);
  if (!summary) failed++;
}
// Two at a time, since most of a check is compiling on one core.
const waiting = [...names];
await Promise.all(
  [0, 1].map(async () => {
    while (waiting.length > 0) await check(waiting.shift());
  }),
);
console.log(`runtimes: ${names.length - failed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
