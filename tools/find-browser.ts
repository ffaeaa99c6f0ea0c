// Finds a browser on this machine, or installs one.

import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import puppeteer from 'puppeteer';

const CHROME_NAMES = ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser', 'chrome'];

export const isRoot = process.getuid?.() === 0;

export function findOnPath(names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** Runs a set-up command with its output on stderr, and says whether it worked. */
function attempt(command: string, args: string[]): boolean {
  try {
    execFileSync(command, args, {
      stdio: ['ignore', 2, 2],
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
      timeout: 600_000,
    });
    return true;
  } catch {
    return false;
  }
}

/** Installs a Debian package if this is Debian and we are root. */
export function installDebianPackage(name: string): boolean {
  if (!isRoot || !existsSync('/etc/debian_version')) return false;
  console.error(`Installing Debian's ${name} package…`);
  return attempt('apt-get', ['update', '-qq']) && attempt('apt-get', ['install', '-y', '-qq', name]);
}

/** A Chrome named by the environment, on the PATH, downloaded by puppeteer, or installed from Debian. */
export function findChrome(): string {
  const named = process.env.CHROME_PATH || process.env.PUPPETEER_EXECUTABLE_PATH;
  if (named && !existsSync(named)) throw new Error(`The browser named by the environment, ${named}, does not exist.`);
  const downloaded = () => [puppeteer.executablePath()].find(existsSync);
  const download = () =>
    attempt(process.execPath, [
      'node_modules/puppeteer/lib/cjs/puppeteer/node/cli.js',
      'browsers',
      'install',
      'chrome',
    ]);
  // Chrome has no build for Linux on ARM, and puppeteer would fetch one that cannot run.
  const downloadable = process.platform !== 'linux' || process.arch === 'x64';
  const found =
    named ||
    findOnPath(CHROME_NAMES) ||
    (downloadable && (downloaded() || (download() && downloaded()))) ||
    (installDebianPackage('chromium') && findOnPath(CHROME_NAMES));
  if (found) return found;
  throw new Error(
    'No Chrome was found. Install Google Chrome or Chromium (on Debian: apt-get install chromium), or set CHROME_PATH.',
  );
}
