import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const fromRoot = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const paths: Record<string, [string]> = JSON.parse(readFileSync(fromRoot('tsconfig.json'), 'utf8')).compilerOptions
  .paths;

export default defineConfig(({ mode }) => ({
  resolve: {
    // Tests and examples import the package by its name, as users do, and get the source.
    alias: Object.entries(paths).map(([name, [path]]) => ({
      find: new RegExp(`^${name}$`),
      replacement: fromRoot(path),
    })),
  },
  test: {
    // The package tests install from the registry, so they have a command of their own.
    include: mode === 'package' ? ['test/package/*.test.ts'] : ['test/**/*.test.ts', 'examples/**/*.test.ts'],
    exclude: mode === 'package' ? [] : ['test/package'],
    // Only a guard against hangs: no test measures time.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
}));
