import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import type { ProjectConfig } from 'vitest/node';
import { OPTIMIZE_LATE } from './test/support/node-flags.js';

const fromRoot = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const paths: Record<string, [string]> = JSON.parse(readFileSync(fromRoot('tsconfig.json'), 'utf8')).compilerOptions
  .paths;

// Tests and examples import the package by its name, as users do, and get the source.
const alias = Object.entries(paths).map(([name, [path]]) => ({
  find: new RegExp(`^${name}$`),
  replacement: fromRoot(path),
}));

// Fewer collections of garbage, and no compiling again of code that a few files did not use.
const execArgv = [...OPTIMIZE_LATE, '--min-semi-space-size=32', '--max-semi-space-size=64', '--no-flush-bytecode'];

const project = (test: ProjectConfig) => ({
  resolve: { alias },
  // Only guards against hangs: no test measures time.
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 10 } },
    execArgv,
    ...test,
  },
});

/** These files get a process each, and start first. */
const ISOLATED = [
  // The longest: started late, they would run on alone.
  'test/soak/soak.test.ts',
  'test/host/crash.test.ts',
  'test/host/chats/killed.test.ts',
  // These replace timers, `fetch` or OpenTelemetry's globals, which must not reach another file.
  'test/host/stores/postgres-outage.test.ts',
  'test/platforms/interaction-details.test.ts',
  'test/otel/tracing.test.ts',
];

export default defineConfig(({ mode }) => {
  // The package tests install from the registry, so they have a command of their own.
  if (mode === 'package') return project({ include: ['test/package/*.test.ts'] });
  const globalSetup = 'test/host/support/shared-postgres.ts';
  // The opt-in steps' tests again, with the steps under another name. The package tests run this.
  if (mode === 'renamed') {
    const chatlane = { find: /^chatlane$/, replacement: fromRoot('test/steps/optional/renamed.ts') };
    const { test } = project({ include: ['test/steps/optional/*.test.ts'], isolate: false });
    return { resolve: { alias: [chatlane, ...alias] }, test: { ...test, globalSetup } };
  }
  return {
    test: {
      globalSetup,
      // Many tests wait for Postgres or a child process, so even two cores have room for four.
      maxWorkers: Math.max(4, Math.min(8, availableParallelism() - 1)),
      projects: [
        project({ name: 'isolated', include: ISOLATED }),
        project({
          name: 'shared',
          include: ['test/**/*.test.ts', 'examples/**/*.test.ts'],
          exclude: ['test/package', ...ISOLATED],
          // Most files take longer to import than to run, so a worker keeps its modules from file to file.
          isolate: false,
          unstubGlobals: true,
          setupFiles: 'test/support/setup.ts',
        }),
      ],
    },
  };
});
