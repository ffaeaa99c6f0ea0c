// npm run bench -- [WORD ...] [--model FILE]
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { DATA_FOLDER } from '../tools/data-folder.js';
import { callInPage, ROOT, userPath, withPage } from '../tools/page.js';
import { serveBeside } from '../tools/serve-folder.js';
import { drawChart } from './chart.js';
import type { run } from './page.js';
import { formatResults } from './report.js';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { model: { type: 'string' } } });
const file = values.model ? userPath(values.model) : join(DATA_FOLDER, 'gltf/OldComputers.glb');
const served = existsSync(file) ? serveBeside(file) : undefined;
if (!served && values.model) throw new Error(`${values.model}: there is no such file.`);
if (!served) console.error('Skipping the benchmarks on a real scene; pass --model FILE to run them.');
const clothFrames = join(DATA_FOLDER, 'ccd/cloth-ball');
const cloth = existsSync(`${clothFrames}-0.ply`) ? serveBeside(clothFrames, 'cloth') : undefined;
if (!cloth) console.error(`Skipping the benchmark on cloth: ${clothFrames}-0.ply is missing.`);
const meshList = join(DATA_FOLDER, 'meshes/reference.json');
const meshes = existsSync(meshList) ? serveBeside(meshList, 'meshes') : undefined;
if (!meshes) console.error(`Skipping the benchmarks on real meshes: ${meshList} is missing.`);

const results = await withPage(
  (page) => {
    page.on('console', (message) => message.type() === 'info' && console.error(message.text()));
    const model = served ? { address: served.address, name: basename(file) } : null;
    return callInPage<ReturnType<typeof run>>(
      page,
      '/bench/page.ts',
      'run',
      positionals,
      model,
      cloth?.address ?? null,
      meshes?.address ?? null,
    );
  },
  { plugin: [served?.plugin, cloth?.plugin, meshes?.plugin] },
);

const folder = join(ROOT, 'out/bench');
const table = formatResults(results);
mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, 'results.md'), `${table}\n`);
writeFileSync(join(folder, 'results.json'), JSON.stringify(results, null, 2));
writeFileSync(join(folder, 'chart.svg'), drawChart(results));
console.log(`${table}\n\nEvery answer was verified. The table, JSON and chart are in ${folder}.`);
