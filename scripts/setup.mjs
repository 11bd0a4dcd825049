// Installs the dependencies when they are missing or older than the lock file.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
  console.log('Installing dependencies. Where SQLite has no prebuilt binary, compiling it takes about two minutes.');
  execSync('npm ci --include=dev', { stdio: 'inherit' });
}
