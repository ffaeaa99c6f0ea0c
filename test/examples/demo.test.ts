// Builds the demo as a static site, and uses it in headless Chrome. Screenshots go to out/screenshots.
import { mkdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { build, preview } from 'vite';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { launchChrome } from '../../tools/browser.js';
import { dataFolder, needsData } from '../helpers/data.js';
import { TWO_CUBES_AND_ONE_APART } from '../helpers/models.js';

let browser;
let server;
let page;
const PATIENCE = { timeout: 60_000, interval: 200 };

beforeAll(async () => {
  mkdirSync('out/screenshots', { recursive: true });
  await build({ logLevel: 'error' });
  server = await preview({ logLevel: 'error', preview: { host: '127.0.0.1', port: 0 } });
  browser = await launchChrome();
  page = await browser.newPage();
  await page.setViewport({ width: 1200, height: 640 });
});

afterAll(async () => {
  await browser?.close();
  await server?.close();
});

const message = () => page.$eval('#message', (element) => element.textContent);
const figures = () =>
  page.$eval('dl', (list) =>
    Object.fromEntries(
      [...list.querySelectorAll('dt')].map((term) => [term.textContent, term.nextSibling.textContent]),
    ),
  );
const figure = async (name) => Number((await figures())[name]?.replaceAll(',', ''));
const control = async (name) => (await page.$(`::-p-xpath(//*[text()="${name}"]/..)`)).$('select, input');

async function drop(name, bytes) {
  await page.evaluate(
    (name, base64) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))], name));
      dispatchEvent(new DragEvent('drop', { dataTransfer }));
    },
    name,
    Buffer.from(bytes).toString('base64'),
  );
}

/** Saves a screenshot, and counts its pixels that are clearly orange, blue or green, in each half. */
async function screenshot(name) {
  const png = await page.screenshot({ path: `out/screenshots/${name}.png` });
  return page.evaluate(async (base64) => {
    const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${base64}`)).blob());
    const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
    context.drawImage(image, 0, 0);
    return [0, 600].map((left) => {
      const { data } = context.getImageData(left, 240, 600, 360);
      const leading = (channel) =>
        data.filter(
          (_, at) => at % 4 === 0 && [0, 1, 2].every((k) => k === channel || data[at + channel] > data[at + k] + 15),
        ).length;
      return { orange: leading(0), green: leading(1), blue: leading(2) };
    });
  }, Buffer.from(png).toString('base64'));
}

test('says plainly when WebGPU is missing', async () => {
  const { identifier } = await page.evaluateOnNewDocument(() => delete Navigator.prototype.gpu);
  await page.goto(server.resolvedUrls.local[0]);
  await page.removeScriptToEvaluateOnNewDocument(identifier);
  await expect.poll(message, PATIENCE).toMatch(/no WebGPU/);
});

test('shows progress, then both views with their figures', async () => {
  await page.goto(server.resolvedUrls.local[0]);
  expect(await message()).toMatch(/…$/);
  await expect.poll(() => figure('pairs'), PATIENCE).toBeGreaterThan(0);
  await (await control('paused')).click();
  expect(await message()).toBe('');
  expect(await figure('visible')).toBeLessThan(await figure('objects'));
  expect((await figures())['transform time']).toMatch(/\d ms|no timestamps/);
  const [camera, outside] = await screenshot('demo');
  expect(Math.min(camera.orange, camera.blue, camera.green, outside.orange, outside.blue)).toBeGreaterThan(200);
  await (await control('wireframes')).click();
  await expect.poll(async () => (await screenshot('no-wireframes'))[0].green, PATIENCE).toBeLessThan(camera.green / 10);
  await (await control('wireframes')).click();
});

test('its controls choose the fit, the kind and the count', async () => {
  for (const [name, choice] of [
    ['OBB fit', 'covariance'],
    ['kind', 'sphere'],
    ['kind', 'aabb'],
    ['kind', 'dop18'],
    ['count', '3,000'],
  ]) {
    const before = await figure('pairs');
    await (await control(name)).select(choice);
    await expect.poll(message, PATIENCE).toBe('');
    await expect.poll(() => figure('pairs'), PATIENCE).not.toBe(before);
    expect((await screenshot(choice))[0].green).toBeGreaterThan(200);
  }
  expect(await figure('objects')).toBe(3000);
});

test('a bad file gets a message, with its name as text, and a good one its boxes', async () => {
  await drop('<img src=x>.glb', 'glTF');
  await expect.poll(message, PATIENCE).toMatch(/^<img src=x>.glb: the file is cut off/);
  await drop('cubes.OBJ', TWO_CUBES_AND_ONE_APART);
  await expect.poll(figures, PATIENCE).toMatchObject({ objects: '3', pairs: '1' });
  expect(await message()).toBe('');
});

test('picks the object under the pointer', async () => {
  const picked = async () => (await figures())['under the pointer'];
  await drop(
    'wall.obj',
    'v 9 9 9\nv 9 9 9.1\nv 9.1 9 9\no speck\nf 1 2 3\nv 0 0 0\nv 8 8 0\nv 8 0 8\nv 0 8 8\no block\nf 4 5 6\nf 5 6 7\n',
  );
  await expect.poll(figures, PATIENCE).toMatchObject({ objects: '2', 'under the pointer': 'nothing' });
  await page.mouse.move(300, 320);
  await expect.poll(picked, PATIENCE).toBe('1');
  await screenshot('picked');
  await page.mouse.move(900, 320);
  await expect.poll(picked, PATIENCE).toBe('nothing');
});

test('a model of lines alone shows its boxes', async () => {
  await drop('lines.obj', 'v 0 0 0\nv 2 3 4\nv 2 0 0\nv 0 3 4\no a\nl 1 2 3\no b\nl 3 4 1\n');
  await expect.poll(figures, PATIENCE).toMatchObject({ objects: '2', pairs: '1', visible: '2' });
  expect(await message()).toBe('');
  expect((await screenshot('lines'))[0].orange).toBeGreaterThan(200);
});

test('a dropped Draco model shows its boxes', async (context) => {
  needsData(context);
  await (await control('kind')).select('obb');
  await (await control('OBB fit')).select('tight');
  await drop('engine.glb', await readFile(`${dataFolder}/gltf/RadialEngine-draco.glb`));
  await expect.poll(() => figure('objects'), PATIENCE).toBe(60);
  expect((await screenshot('model'))[0].orange).toBeGreaterThan(2000);
});
