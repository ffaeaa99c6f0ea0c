// What `npm start` does in the browser. test/tools/start.test.ts runs the command itself.
import { expect, test } from 'vitest';
import { runPipeline } from '../../cli/pipeline.js';
import { disagreements, formatReport } from '../../cli/report.js';
import { parseModel } from '../../examples/models/read.js';
import morphedInstances from '../fixtures/models/instancing-morph.gltf?raw';
import { device } from '../helpers/gpu.js';
import { TWO_CUBES_AND_ONE_APART } from '../helpers/models.js';

async function runOn(name, text) {
  const model = await parseModel(name, new TextEncoder().encode(text).buffer);
  return runPipeline(device, model, { exact: false, margin: 0 });
}

test('a model gives its volumes and overlapping parts by name, and a picture', async () => {
  const { report, png } = await runOn('cubes.obj', TWO_CUBES_AND_ONE_APART);
  expect(report).toMatchObject({ objects: 3, vertices: 108 });
  expect(report.kinds.aabb.volumes[2]).toEqual({ name: 'apart', data: [3, 0, 0, 4, 1, 1] });
  expect(report.kinds.obb.totalVolume).toBeCloseTo(3, 3);
  for (const { overlapping } of Object.values(report.kinds)) expect(overlapping).toEqual([['left', 'right']]);
  expect(atob(png).length).toBeGreaterThan(15_000);

  expect(formatReport(report, 'cubes.obj', 'boxes.png')).toMatch(
    /Adapter: .*3 objects, 108 vertices.*\| dop26 .*All answers agree/s,
  );
  report.kinds.obb.disagreement = 'a pair is missing';
  expect(disagreements(report)).toEqual(['obb: a pair is missing']);
  expect(formatReport(report, 'cubes.obj', 'boxes.png')).not.toMatch(/All answers agree/);
});

test('instances of a morphed mesh are bounded and drawn', async () => {
  const { report, png } = await runOn('morphed.gltf', morphedInstances);
  expect(disagreements(report)).toEqual([]);
  expect(report.kinds.aabb.volumes[2]).toEqual({ name: 'Part one[2]', data: [30, 0, 0, 32, 3, 4] });
  expect(atob(png).length).toBeGreaterThan(15_000);
});
