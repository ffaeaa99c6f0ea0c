import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { ROOT, userPath } from '../tools/page.js';
import type { PipelineOptions } from './pipeline.js';

export const USAGE = `Usage: npm start -- [FILE] [--exact] [--tolerance T] [--touches] [--margin M] [--json] [--picture PNG]

Fits, transforms, pairs and culls a .glb, .gltf, .obj or .stl file, or a generated scene, in headless Chrome,
and checks the answers against the CPU reference.

  --exact        go down to triangles, count the clashes of each kind, and list the faults, deepest first
  --tolerance T  with --exact, parts that go no more than T into each other only touch
  --touches      with --exact, also list the parts that only touch
  --margin M     also pair parts that come within M, in the file's units
  --json         print the volumes and the overlapping parts by name (add --silent before -- for JSON alone)
  --picture PNG  where to save the picture; by default in out/`;

export interface Arguments extends PipelineOptions {
  /** As the user typed it. Without one, the scene is generated. */
  file?: string;
  /** The name for the report. */
  scene: string;
  picture: string;
  json: boolean;
  touches: boolean;
}

/** Throws if the arguments cannot work, so that no browser starts in vain. */
export function parseArguments(args: string[]): Arguments | 'help' {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      exact: { type: 'boolean', default: false },
      tolerance: { type: 'string' },
      touches: { type: 'boolean' },
      margin: { type: 'string', default: '0' },
      json: { type: 'boolean', default: false },
      picture: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) return 'help';
  if (positionals.length > 1)
    throw new Error(`${positionals.length} files were named; name one, in quotes if it has spaces`);
  const margin = parseLength('margin', values.margin);
  const tolerance = values.tolerance === undefined ? undefined : parseLength('tolerance', values.tolerance);
  for (const name of ['tolerance', 'touches'] as const)
    if (values[name] !== undefined && !values.exact)
      throw new Error(`--${name} is only for exact clashes; add --exact`);
  const file = positionals.at(0);
  if (file !== undefined) checkIsFile(file);
  const scene = file === undefined ? 'generated' : basename(file);
  const picture = values.picture ? userPath(values.picture) : join(ROOT, 'out', `${scene}.png`);
  if (statSync(picture, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`${picture} is a folder; give --picture the name of a file, such as boxes.png`);
  return {
    file,
    scene,
    picture,
    margin,
    tolerance,
    exact: values.exact,
    json: values.json,
    touches: values.touches ?? false,
  };
}

function parseLength(name: string, text: string): number {
  const length = Math.fround(Number(text));
  if (text.trim() !== '' && length >= 0 && Number.isFinite(length)) return Number(text);
  throw new Error(`--${name} is '${text}'; it must be a finite number, 0 or more, such as 0.5`);
}

function checkIsFile(file: string): void {
  const found = statSync(userPath(file), { throwIfNoEntry: false });
  if (!found?.isFile()) throw new Error(`${file}: ${found ? 'it is not a file' : 'there is no such file'}`);
}
