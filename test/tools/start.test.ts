// `npm start` as a user runs it. Each run that gets to the browser compiles every kernel anew, so there is only one;
// test/cli/pipeline.gpu.test.ts has the other models.
import { execFile, execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parseArguments } from '../../cli/arguments.js';
import { createProgress } from '../../cli/progress.js';
import { disagreements, formatReport } from '../../cli/report.js';
import { countColors } from '../helpers/colors.js';
import { TWO_CUBES_AND_ONE_APART } from '../helpers/models.js';

const folder = mkdtempSync(join(tmpdir(), 'start-'));
// Otherwise runs side by side might each install the dependencies, and say so.
beforeAll(() => void execFileSync(process.execPath, ['tools/setup.js']));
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

test.concurrent('a missing file gets one line', async () => {
  expect(await start('missing.glb')).toEqual({ code: 1, stdout: '', stderr: 'missing.glb: there is no such file\n' });
});

test.concurrent('a file gives JSON and a picture, and --exact lists the parts that meet or come within --margin', async () => {
  // A triangle that is buried in `apart`, a point 0.2 off a corner of `left` on each axis, and a triangle near nothing.
  const more = [
    'o inside',
    'v 3.4 .4 .4',
    'v 3.6 .4 .4',
    'v 3.4 .6 .6',
    'f 25 26 27',
    'o off',
    'v -.2 -.2 -.2',
    'p 28',
    'o alone',
    'v 2.1 0 0',
    'v 2.5 1 0',
    'v 2.3 .5 1',
    'f 29 30 31',
  ];
  const name = 'my #1 $(model) 100%.OBJ';
  writeFileSync(join(folder, name), [TWO_CUBES_AND_ONE_APART, ...more].join('\n'));
  const { code, stdout, stderr } = await start(
    name,
    '--exact',
    '--margin',
    '0.35',
    '--tolerance',
    '0.01',
    '--json',
    '--picture',
    'boxes.png',
  );
  expect([code, stderr]).toEqual([0, '']);
  const { clay, orange, green } = countColors(PNG.sync.read(readFileSync(join(folder, 'boxes.png'))));
  expect(clay).toBeGreaterThan(50_000);
  expect(Math.min(orange, green)).toBeGreaterThan(300);
  const report = JSON.parse(stdout);
  expect(report).toMatchObject({
    scene: name,
    agrees: true,
    margin: 0.35,
    exact: { candidates: 3, tolerance: 0.01, confirmedKinds: 3 },
  });
  expect(report.kinds.aabb.volumes[2]).toEqual({ name: 'apart', data: [3, 0, 0, 4, 1, 1] });
  const { clashes } = report.exact;
  expect(clashes.map(({ names, kind }) => `${names} ${kind}`)).toEqual([
    'left,right crossing',
    'left,off near',
    'apart,inside inside',
  ]);
  expect(clashes[1]).toMatchObject({
    distance: expect.closeTo(0.2 * Math.sqrt(3), 4),
    point: Array(3).fill(expect.closeTo(-0.1, 4)),
  });
  expect(clashes[1].triangles[0].corners).toContainEqual([0, 0, 0]);

  clashes[1].names[1] = 'of\u001bf';
  expect(formatReport(report, name, 'boxes.png')).toMatch(
    /3 pairs .* 3 come within 0.35 .*0 duplicate, 1 inside, 1 crossing, 0 touching, 1 near.* deep: apart and inside, at 3.*near, 0.346 apart: left \(face \d+\) and of f \(index 0\)/s,
  );
  Object.assign(clashes[0], { kind: 'touching', distance: 0 });
  expect(formatReport(report, name, 'boxes.png')).not.toMatch(/and right/);
  expect(formatReport(report, name, 'boxes.png', true)).toMatch(/touching: left .* and right/);
  report.exact.disagreement = 'a clash is missing';
  expect(disagreements(report)).toEqual(['exact: a clash is missing']);
});

test.concurrent('a file that the reader refuses gets one line', async () => {
  writeFileSync(join(folder, 'empty.stl'), '');
  expect(await start('empty.stl')).toEqual({ code: 1, stdout: '', stderr: 'empty.stl: the file is empty\n' });
});

test('progress is one line that is rewritten on a terminal, and elsewhere a line now and then', () => {
  const written = [true, false].map((isTTY) => {
    let [text, time] = ['', 0];
    const progress = createProgress({ isTTY, write: (more) => (text += more) }, () => time);
    for (const step of ['a', 'b', 'c']) {
      time += 1500;
      progress.show(step);
    }
    progress.clear();
    return text.replaceAll('\u001b[K', '');
  });
  expect(written).toEqual(['\ra\rb\rc\r', 'b\n']);
});

test.each([
  ['a tolerance without --exact', ['--tolerance', '1'], '--tolerance is only for exact clashes; add --exact'],
  [
    'a margin with a unit',
    ['--margin', '1mm'],
    "--margin is '1mm'; it must be a finite number, 0 or more, such as 0.5",
  ],
  ['two files', ['my', 'model.obj'], '2 files were named; name one, in quotes if it has spaces'],
  ['a folder for the model', [folder], `${folder}: it is not a file`],
  ['a folder for the picture', ['--picture', folder], `${folder} is a folder; give --picture the name of a file`],
])('it refuses %s', (_, args, message) => {
  expect(() => parseArguments(args)).toThrow(message);
});
