import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { callInPage, ROOT, userPath, withPage } from '../tools/page.js';
import { serveBeside } from '../tools/serve-folder.js';
import type { run } from './pipeline.js';
import { disagreements, formatReport, printable } from './report.js';

const USAGE = `Usage: npm start -- [FILE] [--exact] [--margin M] [--json] [--picture PNG]

Fits, transforms, pairs and culls a .glb, .gltf, .obj or .stl file, or a generated scene, in headless Chrome,
and checks the answers against the CPU reference.

  --exact        go down to triangles, and list the parts that really meet
  --margin M     also pair parts that come within M, in the file's units
  --json         print the volumes and the overlapping parts by name (add --silent before -- for JSON alone)
  --picture PNG  where to save the picture; by default in out/`;

let subject = '';

function parseMargin(text: string): number {
  const margin = Math.fround(Number(text));
  if (text.trim() !== '' && margin >= 0 && Number.isFinite(margin)) return Number(text);
  throw new Error(`--margin is '${text}'; it must be a finite number, 0 or more, such as 0.5`);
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
  if (values.help || positionals.length > 1) {
    console.log(USAGE);
    return values.help ? 0 : 1;
  }
  const options = { exact: values.exact ?? false, margin: parseMargin(values.margin ?? '0') };
  const [given] = positionals;
  const file = given === undefined ? undefined : userPath(given);
  if (file) {
    subject = `${given}: `;
    const found = statSync(file, { throwIfNoEntry: false });
    if (!found?.isFile()) throw new Error(found ? 'it is not a file' : 'there is no such file');
  }
  const name = file ? basename(file) : 'generated';
  const served = file ? serveBeside(file) : undefined;
  const { report, png } = await withPage(
    (page) =>
      callInPage<ReturnType<typeof run>>(
        page,
        '/cli/pipeline.ts',
        'run',
        served ? { address: served.address, name } : null,
        options,
      ),
    { plugin: served?.plugin },
  );

  const picture = values.picture ? userPath(values.picture) : join(ROOT, 'out', `${name}.png`);
  mkdirSync(dirname(picture), { recursive: true });
  writeFileSync(picture, png, 'base64');
  const agrees = disagreements(report).length === 0;
  console.log(
    values.json ? JSON.stringify({ scene: name, agrees, picture, ...report }) : formatReport(report, name, picture),
  );
  return agrees ? 0 : 1;
}

process.exitCode = await main().catch((error: Error) => {
  console.error(printable(`${subject}${error.message.split('\n')[0]}`));
  return 1;
});
