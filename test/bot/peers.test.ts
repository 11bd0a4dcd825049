import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';

/** Starts and stops a bot in a process that can find none of the optional peers. */
function withoutPeers(options: string) {
  const hook = `
    export const resolve = (name, context, next) =>
      next(/^(ai|better-sqlite3|hono|@hono|rate-limiter-flexible|pg|pg-boss)(\\/|$)/.test(name) ? 'not-installed' : name, context);`;
  const script = `
    import { register } from 'node:module';
    register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    const { createBot } = await import('./src/bot/index.ts');
    const { createMemoryStore } = await import('./src/host/engine/index.ts');
    const { createTestAdapter } = await import('./src/testing/index.ts');
    const bot = createBot({ adapters: [createTestAdapter()], allowMessage: () => true, ${options} });
    await bot.start();
    console.log((await bot.fetch(new Request('http://localhost/health'))).status);
    await bot.stop();`;
  return spawnSync(process.execPath, ['--import', 'tsx', '--input-type=module', '--eval', script], {
    encoding: 'utf8',
  });
}

it('needs no optional peer for a function, a store in memory and no server', () => {
  expect(withoutPeers('agent() {}, store: createMemoryStore()')).toMatchObject({ status: 0, stdout: '200\n' });
});

it('names all missing packages in one command', () => {
  expect(withoutPeers("agent: { model: 'a/b' }, http: { port: 0 }").stderr).toContain(
    'Run: npm install better-sqlite3@12 ai@6 hono@4 @hono/node-server rate-limiter-flexible\n',
  );
});
