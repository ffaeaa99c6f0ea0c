import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { disagreements, formatReport } from '../../cli/report.js';
import { TWO_CUBES_AND_ONE_APART } from '../helpers/models.js';

const folder = mkdtempSync(join(tmpdir(), 'start-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** Runs `npm start` as if from the folder. */
function start(...args) {
  return new Promise((resolve) => {
    execFile(
      'npm',
      ['start', '--silent', '--prefix', process.cwd(), '--', ...args],
      { cwd: folder },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

test('a file gives its volumes and overlapping parts by name, and a picture', async () => {
  const name = 'my #1 $(model) 100%.OBJ';
  writeFileSync(join(folder, name), TWO_CUBES_AND_ONE_APART);
  const { code, stdout, stderr } = await start(name, '--json', '--picture', 'boxes.png');
  expect([code, stderr]).toEqual([0, '']);
  const report = JSON.parse(stdout);
  expect(report).toMatchObject({ scene: name, agrees: true, objects: 3, vertices: 108 });
  expect(report.kinds.aabb.volumes[2]).toEqual({ name: 'apart', data: [3, 0, 0, 4, 1, 1] });
  expect(report.kinds.obb.totalVolume).toBeCloseTo(3, 3);
  for (const { overlapping } of Object.values(report.kinds)) expect(overlapping).toEqual([['left', 'right']]);
  expect(readFileSync(join(folder, 'boxes.png')).length).toBeGreaterThan(15_000);

  expect(formatReport(report, name, 'boxes.png')).toMatch(
    /Adapter: .*3 objects, 108 vertices.*\| dop26 .*All answers agree/s,
  );
  report.kinds.obb.disagreement = 'a pair is missing';
  expect(disagreements(report)).toEqual(['obb: a pair is missing']);
  expect(formatReport(report, name, 'boxes.png')).not.toMatch(/All answers agree/);
});

test('--exact lists the parts that meet or come within --margin, by name', async () => {
  // A triangle in the box of `apart` that misses its faces, and one that is 0.2 off a corner of `left` on each axis.
  const more = [
    'o inside',
    'v 3.4 .4 .4',
    'v 3.6 .4 .4',
    'v 3.4 .6 .6',
    'f 25 26 27',
    'o off',
    'v -.2 -.2 -.2',
    'p 28',
  ];
  writeFileSync(join(folder, 'five.obj'), [TWO_CUBES_AND_ONE_APART, ...more].join('\n'));
  const { code, stdout, stderr } = await start(
    'five.obj',
    '--exact',
    '--margin',
    '0.35',
    '--json',
    '--picture',
    'x.png',
  );
  expect([code, stderr]).toEqual([0, '']);
  const report = JSON.parse(stdout);
  expect(report).toMatchObject({ agrees: true, margin: 0.35, exact: { candidates: 3, confirmedApart: 1 } });
  expect(report.exact.clashes.map(({ names }) => names.join())).toEqual(['left,right', 'left,off']);
  expect(report.exact.clashes[1].triangles[0].corners).toContainEqual([0, 0, 0]);

  report.exact.clashes[1].names[1] = 'of\u001bf';
  expect(formatReport(report, 'five.obj', 'x.png')).toMatch(
    /3 pairs .* 2 come within 0.35 .*left \(face \d+\) and of f \(index 0\).* 1 of the 1 other pairs/s,
  );
  report.exact.disagreement = 'a clash is missing';
  expect(disagreements(report)).toEqual(['exact: a clash is missing']);
});

test('a margin that is no number gets one line', async () => {
  const stderr = "--margin is '1mm'; it must be a finite number, 0 or more, such as 0.5\n";
  expect(await start('--margin', '1mm')).toEqual({ code: 1, stdout: '', stderr });
});

test('instances of a morphed mesh are bounded and drawn', async () => {
  const file = join(process.cwd(), 'test/fixtures/models/instancing-morph.gltf');
  const { stdout, stderr } = await start(file, '--json', '--picture', 'morphed.png');
  expect(stderr).toBe('');
  const { agrees, kinds } = JSON.parse(stdout);
  expect(agrees).toBe(true);
  expect(kinds.aabb.volumes[2]).toEqual({ name: 'Part one[2]', data: [30, 0, 0, 32, 3, 4] });
});

test.each([
  ['missing.glb', null, 'there is no such file'],
  ['empty.stl', '', 'the file is empty'],
])('%s gets one line', async (name, contents, cause) => {
  if (contents !== null) writeFileSync(join(folder, name), contents);
  expect(await start(name)).toEqual({ code: 1, stdout: '', stderr: `${name}: ${cause}\n` });
});
