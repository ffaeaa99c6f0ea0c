import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Plugin } from 'vite';
import { callInPage, ROOT, userPath, withPage } from '../tools/page.js';
import { serveBeside } from '../tools/serve-folder.js';
import type { run, ServedFile } from './page.js';
import type { PipelineOptions } from './pipeline.js';
import { disagreements, formatReport, printable } from './report.js';

const USAGE = `Usage: npm start -- [FILE] [--exact] [--margin M] [--json] [--picture PNG]

Fits, transforms, pairs and culls a .glb, .gltf, .obj or .stl file, or a generated scene, in headless Chrome,
and checks the answers against the CPU reference.

  --exact        go down to triangles, and list the parts that really meet
  --margin M     also pair parts that come within M, in the file's units
  --json         print the volumes and the overlapping parts by name (add --silent before -- for JSON alone)
  --picture PNG  where to save the picture; by default in out/`;

function parseMargin(text: string): number {
  const margin = Math.fround(Number(text));
  if (text.trim() !== '' && margin >= 0 && Number.isFinite(margin)) return Number(text);
  throw new Error(`--margin is '${text}'; it must be a finite number, 0 or more, such as 0.5`);
}

/** An error's message starts with the file's name as the user typed it. */
async function runOnFile(given: string, options: PipelineOptions) {
  try {
    const file = userPath(given);
    const found = statSync(file, { throwIfNoEntry: false });
    if (!found?.isFile()) throw new Error(found ? 'it is not a file' : 'there is no such file');
    const { address, plugin } = serveBeside(file);
    return await runInBrowser({ address, name: basename(file) }, options, plugin);
  } catch (error) {
    throw new Error(`${given}: ${(error as Error).message}`);
  }
}

function runInBrowser(file: ServedFile | null, options: PipelineOptions, plugin?: Plugin) {
  return withPage((page) => callInPage<ReturnType<typeof run>>(page, '/cli/page.ts', 'run', file, options), { plugin });
}

async function main(): Promise<number> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      exact: { type: 'boolean' },
      margin: { type: 'string' },
      json: { type: 'boolean' },
      picture: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) {
    console.log(USAGE);
    return 0;
  }
  if (positionals.length > 1)
    throw new Error(`${positionals.length} files were named; name one, in quotes if it has spaces`);
  const options = { exact: values.exact ?? false, margin: parseMargin(values.margin ?? '0') };
  const file = positionals.at(0);
  const scene = file === undefined ? 'generated' : basename(file);
  const picture = values.picture ? userPath(values.picture) : join(ROOT, 'out', `${scene}.png`);
  if (statSync(picture, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`${picture} is a folder; give --picture the name of a file, such as boxes.png`);

  const { report, png } = await (file === undefined ? runInBrowser(null, options) : runOnFile(file, options));
  mkdirSync(dirname(picture), { recursive: true });
  writeFileSync(picture, png, 'base64');
  const agrees = disagreements(report).length === 0;
  console.log(
    values.json ? JSON.stringify({ scene, agrees, picture, ...report }) : formatReport(report, scene, picture),
  );
  return agrees ? 0 : 1;
}

process.exitCode = await main().catch((error: Error) => {
  console.error(printable(error.message.split('\n')[0]));
  return 1;
});
