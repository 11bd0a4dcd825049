import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export const SCRATCH = join(ROOT, '.scratch');
export const TODAYS_BUILD = join(ROOT, 'dist');

const git = (...args: string[]) => execFileSync('git', args, { cwd: ROOT, maxBuffer: Infinity });

/** Builds a commit, once, and returns its `dist`. It lies inside this checkout, and so uses today's `node_modules`. */
export function buildOf(commit: string): string {
  const id = git('rev-parse', '--verify', '--end-of-options', `${commit}^{commit}`).toString().trim();
  const folder = join(SCRATCH, 'builds', id);
  if (!existsSync(folder)) {
    const unfinished = `${folder}.unfinished`;
    rmSync(unfinished, { recursive: true, force: true });
    mkdirSync(unfinished, { recursive: true });
    const input = git('archive', id, 'src', 'package.json', 'tsconfig.json', 'tsconfig.build.json');
    execFileSync('tar', ['-x'], { cwd: unfinished, input });
    // Unchecked, since the types of its dependencies may have changed since.
    const tsc = join(ROOT, 'node_modules/.bin/tsc');
    execFileSync(tsc, ['-p', 'tsconfig.build.json', '--noCheck'], { cwd: unfinished, stdio: 'inherit' });
    renameSync(unfinished, folder);
  }
  return join(folder, 'dist');
}
