// Installs what is missing: the project's dependencies, and those of each folder given as an argument.
import { execSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';

const modified = (...path) => statSync(join(...path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

for (const cwd of ['.', ...process.argv.slice(2)]) {
  if (modified(cwd, 'node_modules/.package-lock.json') < modified(cwd, 'package-lock.json')) {
    console.log('Installing dependencies.');
    execSync('npm ci --include=dev --loglevel=error', { cwd, stdio: 'inherit' });
  }
}

// package.json turns this install script off, because npm would also run it for everyone who installs from a git URL.
const sqlite = 'node_modules/better-sqlite3';
if (!existsSync(join(sqlite, 'build/Release/better_sqlite3.node'))) {
  console.log('Setting up SQLite. Where it has no prebuilt binary, compiling it takes about two minutes.');
  execSync('npm run install', { cwd: sqlite, stdio: 'pipe', maxBuffer: Infinity });
}
