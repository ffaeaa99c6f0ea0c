// The long differential run: npm run fuzz -- [--seed N] [--trials N] [--size N]

import { parseArgs } from 'node:util';
import type { Page } from 'puppeteer';
import { checkInteger } from '../src/arguments/values.js';
import type { runSeeds } from '../verify/trials/fuzz-page.js';
import { launchChromeForTests } from './browser.js';
import { callInPage, withPage } from './page.js';

const BATCH = 25;
const text = (value: string) => ({ type: 'string', default: value }) as const;
const { values } = parseArgs({ options: { seed: text('1000'), trials: text('1000'), size: text('5000') } });
const first = checkInteger('--seed', Number(values.seed));
const trials = checkInteger('--trials', Number(values.trials), 1);
const size = checkInteger('--size', Number(values.size), 1);

async function fuzz(page: Page): Promise<void> {
  let [decisions, failures] = [0, 0];
  for (let done = 0; done < trials; ) {
    const count = Math.min(BATCH, trials - done);
    const batch = await callInPage<ReturnType<typeof runSeeds>>(
      page,
      '/verify/trials/fuzz-page.ts',
      'runSeeds',
      first + done,
      count,
      size,
    );
    done += count;
    decisions += batch.decisions;
    failures += batch.failures.length;
    for (const failure of batch.failures) console.error(failure);
    console.log(`${done} trials, ${decisions.toLocaleString('en')} pair decisions, ${failures} failures`);
  }
  process.exitCode = failures > 0 ? 1 : 0;
}

await withPage(fuzz, { launch: launchChromeForTests });
