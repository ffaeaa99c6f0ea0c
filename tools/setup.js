// Installs a folder's dependencies unless they are newer than its lockfile. Plain JavaScript, because it runs
// before anything is installed.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';

const folder = process.argv[2] ?? '.';
const changed = (path) => statSync(join(folder, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changed('node_modules/.package-lock.json') < changed('package-lock.json')) {
  console.error('Installing dependencies…');
  const install = spawnSync('npm ci --include=dev --ignore-scripts', {
    cwd: folder,
    shell: true,
    stdio: ['ignore', 2, 2],
  });
  process.exitCode = install.status ?? 1;
}
