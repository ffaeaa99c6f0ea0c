// npm start
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { callInPage, userPath, withPage } from '../tools/page.js';
import { serveBeside } from '../tools/serve-folder.js';
import { type Arguments, parseArguments, USAGE } from './arguments.js';
import type { run } from './page.js';
import { createProgress } from './progress.js';
import { disagreements, formatReport, printable } from './report.js';

async function runInBrowser({ file, scene, exact, margin, tolerance }: Arguments) {
  const served = file ? serveBeside(userPath(file)) : undefined;
  const model = served ? { address: served.address, name: scene } : null;
  const progress = createProgress(process.stderr);
  try {
    return await withPage(
      async (page) => {
        await page.exposeFunction('showProgress', progress.show);
        return callInPage<ReturnType<typeof run>>(page, '/cli/page.ts', 'run', model, { exact, margin, tolerance });
      },
      { plugin: served?.plugin },
    );
  } catch (error) {
    // The reader's messages read on from the file's name.
    throw file ? new Error(`${file}: ${(error as Error).message}`) : error;
  } finally {
    progress.clear();
  }
}

/** Returns the exit code. */
async function main(): Promise<number> {
  const given = parseArguments(process.argv.slice(2));
  if (given === 'help') {
    console.log(USAGE);
    return 0;
  }
  const { scene, picture, json, touches } = given;
  const { report, png } = await runInBrowser(given);
  mkdirSync(dirname(picture), { recursive: true });
  writeFileSync(picture, png, 'base64');
  const agrees = disagreements(report).length === 0;
  console.log(
    json ? JSON.stringify({ scene, agrees, picture, ...report }) : formatReport(report, scene, picture, touches),
  );
  return agrees ? 0 : 1;
}

process.exitCode = await main().catch((error: Error) => {
  console.error(printable(error.message.split('\n')[0]));
  return 1;
});
