// npm run bench:tightness -- [FOLDER], where the folder holds meshes and their reference.json.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DATA_FOLDER } from '../tools/data-folder.js';
import { callInPage, userPath, withPage } from '../tools/page.js';
import { serveBeside } from '../tools/serve-folder.js';
import { formatTable } from '../tools/table.js';
import type { measureTightness } from './tightness-page.js';

const reference = join(process.argv[2] ? userPath(process.argv[2]) : join(DATA_FOLDER, 'meshes'), 'reference.json');
if (!existsSync(reference)) throw new Error(`${reference}: there is no such file. Pass a folder of reference meshes.`);
const { address, plugin } = serveBeside(reference);
const rows = await withPage(
  (page) =>
    callInPage<ReturnType<typeof measureTightness>>(page, '/bench/tightness-page.ts', 'measureTightness', address),
  { plugin },
);

const columns = rows[0].ratios.map((_, column) => rows.flatMap(({ ratios }) => ratios[column]));
const mean = (values: number[]) => (values.reduce((a, b) => a + b) / values.length).toFixed(3);
const worst = (values: number[]) => Math.max(...values).toFixed(3);
console.log(
  formatTable(
    ['mesh', 'our box', 'covariance', 'trimesh', 'CGAL', 'our sphere'],
    [
      ['mean', ...columns.map(mean)],
      ['worst', ...columns.map(worst)],
      ...rows.map(({ file, ratios }) => [file, ...ratios.map(mean)]),
    ],
  ),
);
