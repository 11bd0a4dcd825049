import { mkdirSync, mkdtempSync } from 'node:fs';
import { join, parse, resolve } from 'node:path';
import { buildSync } from 'esbuild';

export const PROGRAMS = resolve('.scratch/programs');
const known = new Map<string, string[]>();

/** The project's programs, bundled with one copy of the source. They start in a quarter of the time that tsx takes. */
export function compiledTogether(...files: string[]): string[] {
  if (!known.has(files.join())) {
    mkdirSync(PROGRAMS, { recursive: true });
    const outdir = mkdtempSync(join(PROGRAMS, 'one-'));
    // With splitting, an optional peer is still imported only when it is needed.
    const options = { bundle: true, splitting: true, format: 'esm', platform: 'node', packages: 'external' } as const;
    buildSync({ ...options, entryPoints: files, entryNames: '[name]', outdir, target: 'node20', keepNames: true });
    known.set(
      files.join(),
      files.map((file) => join(outdir, `${parse(file).name}.js`)),
    );
  }
  return known.get(files.join())!;
}

export const compiled = (file: string) => compiledTogether(file)[0]!;
