import puppeteer, { type Browser } from 'puppeteer';
import { isSoftwareAdapter } from '../src/gpu/tuning.js';
import { findChrome, isRoot } from './find-browser.js';

const QUIET = [
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
const HARDWARE = process.platform === 'linux' ? ['--enable-features=Vulkan', '--disable-vulkan-surface'] : [];
// Without these a software device is lost on its first frame to a canvas.
const SOFTWARE = [
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
  '--use-webgpu-adapter=swiftshader',
  '--enable-unsafe-swiftshader',
];

function launch(flags: string[]): Promise<Browser> {
  const args = [
    '--enable-unsafe-webgpu',
    '--enable-webgpu-developer-features',
    '--disable-gpu-watchdog',
    ...QUIET,
    ...flags,
  ];
  return puppeteer.launch({
    executablePath: findChrome(),
    args: [...args, ...(isRoot ? ['--no-sandbox'] : [])],
    protocolTimeout: 0,
  });
}

/** Headless Chrome on a hardware adapter if there is one, and otherwise on SwiftShader. */
export async function launchChrome(softwareFlags: string[] = []): Promise<Browser> {
  const browser = await launch(HARDWARE);
  const page = await browser.newPage();
  // WebGPU needs a secure context, which a file is.
  await page.goto(new URL('blank.html', import.meta.url).href);
  const info = await page.evaluate(async () => {
    const info = (await navigator.gpu?.requestAdapter())?.info;
    return (
      info && {
        architecture: info.architecture,
        description: info.description,
        isFallbackAdapter: info.isFallbackAdapter,
      }
    );
  });
  await page.close();
  if (info && !isSoftwareAdapter(info as GPUAdapterInfo)) return browser;
  await browser.close();
  return launch([...SOFTWARE, ...softwareFlags]);
}

/** Left to clear workgroup memory itself, SwiftShader takes up to ten seconds to compile a kernel tuned for hardware. */
export function launchChromeForTests(): Promise<Browser> {
  return launchChrome(['--disable-dawn-features=use_vulkan_zero_initialize_workgroup_memory_extension']);
}
