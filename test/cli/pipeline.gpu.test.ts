// What `npm start` does in the browser. test/tools/start.test.ts runs the command itself.
import { expect, test } from 'vitest';
import { runPipeline } from '../../cli/pipeline.js';
import { disagreements, formatReport } from '../../cli/report.js';
import { parseModel } from '../../examples/models/read.js';
import morphedInstances from '../fixtures/models/instancing-morph.gltf?raw';
import siteGltf from '../fixtures/models/site-utm.gltf?raw';
import siteObj from '../fixtures/models/site-utm.obj?raw';
import { countColors, shareThatDiffers } from '../helpers/colors.js';
import { device } from '../helpers/gpu.js';
import { FROM_SITE, joinedObj, movedObj, TWO_CUBES_AND_ONE_APART } from '../helpers/models.js';
import { captureWarnings } from '../helpers/warnings.js';

async function runOn(name, text, exact = false) {
  const model = await parseModel(name, new TextEncoder().encode(text).buffer);
  const { report, png } = await runPipeline(device, model, { exact, margin: 0 });
  const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
  const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
  context.drawImage(image, 0, 0);
  return { report, picture: context.getImageData(0, 0, image.width, image.height) };
}

const clashesIn = ({ exact }) => exact.clashes.map(({ names }) => names.join());

test('a model gives its volumes and overlapping parts by name, and a picture', async () => {
  const { report, picture } = await runOn('cubes.obj', TWO_CUBES_AND_ONE_APART);
  expect(report).toMatchObject({ objects: 3, vertices: 108 });
  expect(report.kinds.aabb.volumes[2]).toEqual({ name: 'apart', data: [3, 0, 0, 4, 1, 1] });
  expect(report.kinds.obb.totalVolume).toBeCloseTo(3, 3);
  for (const { overlapping } of Object.values(report.kinds)) expect(overlapping).toEqual([['left', 'right']]);
  const { clay, orange, green } = countColors(picture);
  expect(clay).toBeGreaterThan(50_000);
  expect(Math.min(orange, green)).toBeGreaterThan(300);

  expect(formatReport(report, 'cubes.obj', 'boxes.png')).toMatch(
    /Adapter: .*3 objects, 108 vertices.*\| dop26 .*All answers agree/s,
  );
  report.kinds.obb.disagreement = 'a pair is missing';
  expect(disagreements(report)).toEqual(['obb: a pair is missing']);
  expect(formatReport(report, 'cubes.obj', 'boxes.png')).not.toMatch(/All answers agree/);
});

test('instances of a morphed mesh are bounded and drawn', async () => {
  const { report, picture } = await runOn('morphed.gltf', morphedInstances);
  expect(disagreements(report)).toEqual([]);
  expect(report.kinds.aabb.volumes[2]).toEqual({ name: 'Part one[2]', data: [30, 0, 0, 32, 3, 4] });
  const { clay, orange, green } = countColors(picture);
  expect([clay > 3000, green > 300, orange]).toEqual([true, true, 0]);
});

test('lines and points are drawn, and a curve is said to be read roughly', async () => {
  const corners = 'v 0 0 0\nv 4 0 0\nv 4 4 4\nv 0 4 0\nv 0 0 4\n';
  const { report, picture } = await runOn('a.obj', `${corners}l 1 3 2 4 5 2\ncurv 0 1 1 2 3\n`);
  expect(countColors(picture).clay).toBeGreaterThan(500);
  expect(formatReport(report, 'a.obj', 'a.png')).toMatch(/control points, so their clashes are missed/);
});

test('a glTF under a far root has its clash, in its own coordinates', async () => {
  const { report } = await runOn('site.gltf', siteGltf, true);
  expect(disagreements(report)).toEqual([]);
  expect(clashesIn(report)).toEqual(['wall A,wall B']);
  const near = (numbers) => numbers.map((number) => expect.closeTo(number, 4));
  const { aabb, obb, sphere, dop14 } = report.kinds;
  expect(aabb.volumes[0].data).toEqual(near([412345.6, 30, 5612345.1, 412346.6, 31, 5612345.4]));
  expect(obb.volumes[0].data.slice(0, 3)).toEqual(near([412346.1, 30.5, 5612345.25]));
  expect(sphere.volumes[0].data[3]).toBeCloseTo(Math.hypot(0.5, 0.5, 0.15), 1);
  expect([dop14.volumes[0].data[3]]).toEqual(near([412345.6 + 30 + 5612345.1]));
  for (const [x] of report.exact.clashes[0].triangles[0].corners) expect(Math.abs(x - 412346.1)).toBeCloseTo(0.5, 6);
});

test('an OBJ with far vertices has the boxes, the clash and the picture that it has at the origin', async () => {
  const [far, near] = [await runOn('a.obj', siteObj, true), await runOn('a.obj', movedObj(siteObj, FROM_SITE), true)];
  for (const { report } of [far, near]) {
    expect(disagreements(report)).toEqual([]);
    expect(clashesIn(report)).toEqual(['wallA,pipe']);
    expect(report.kinds.obb.totalVolume).toBeCloseTo(3.6645, 2);
  }
  expect(countColors(far.picture).clay).toBeGreaterThan(50_000);
  // Outlines lie on the edges of these boxes, so rounding decides which of the two is in front.
  expect(shareThatDiffers(far.picture, near.picture, 8)).toBeLessThan(0.01);
});

test('an OBJ with two sites has the clash of each, and a picture of one', async () => {
  captureWarnings();
  const { report, picture } = await runOn('a.obj', joinedObj(siteObj, movedObj(siteObj, [3e6, -4e6, 0])), true);
  expect(disagreements(report)).toEqual([]);
  expect(report.exact.clashes.map(({ parts }) => parts.join())).toEqual(['0,2', '4,6']);
  expect(report.exact.confirmedApart).toBe(report.exact.candidates - 2);
  expect(countColors(picture).clay).toBeGreaterThan(50_000);
});
