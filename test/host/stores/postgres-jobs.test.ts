import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createPostgresStore } from 'chatlane/postgres';
import { expect, it } from 'vitest';
import { DONE, FAILED, idsOf, named, openQueue, rowsOf } from '../support/queue.js';
import { describePostgres } from '../support/stores.js';

describePostgres("pg-boss's jobs", (newSchema) => {
  async function open() {
    const options = newSchema();
    const countJobs = async () => (await rowsOf(options, 'SELECT FROM $schema_queue.job')).length;
    return { ...(await openQueue(createPostgresStore(options))), countJobs };
  }

  it('are one for each run that may start, and none once it has ended', async () => {
    const { store, add, claim, serve, countJobs } = await open();
    await add(named('ada-', 3), { lane: 'one' });
    await add(named('bo-', 3), { lane: 'two', maxRuns: 2 });
    expect(await countJobs()).toBe(3);

    for (const run of await claim()) await store.settle(run, run.id === 'bo-1' ? FAILED : DONE);
    await serve();
    expect(await countJobs()).toBe(0);
  });

  it.each(['cancelled', 'erased'])(
    'are dropped for runs that were %s, by the claim that finds the next run',
    async (way) => {
      const { add, claim, erase, cancelFrom, countJobs } = await open();
      await add(named('ada-', 5));
      await add(named('bo-', 5));
      await (way === 'erased' ? erase('ada') : cancelFrom('ada'));

      for (const id of named('bo-', 5)) expect(idsOf(await claim(1))).toEqual([id]);
      expect(await countJobs()).toBe(5);
    },
  );

  it('start a run that was overtaken only when its turn has come again, and once', async () => {
    const { store, add, next, claim, countJobs } = await open();
    await add(['a', 'b'], { lane: 'lane' });
    await store.settle(await next(), FAILED);
    await store.retry('a');
    await store.settle(await next(), FAILED);
    await store.retry('a');
    const retried = await next();
    await store.settle(retried, DONE);

    expect(retried.id).toBe('a');
    expect(await countJobs()).toBe(3);
    expect(await claim()).toMatchObject([{ id: 'b', interruptions: 0 }]);
    expect(await countJobs()).toBe(1);
  });

  it('have the worker look again when some of a claim were dropped', async () => {
    const { store, add, claim, woken } = await open();
    await add(['a', 'b', 'c']);
    await store.cancel('a', 100);
    woken.length = 0;

    expect(idsOf(await claim(2))).toEqual(['b']);
    expect(woken).toContain('agent');
  });
});

it("names none of pg-boss's tables in the source, and gives its schema to pg-boss alone", () => {
  const root = fileURLToPath(new URL('../../../src', import.meta.url));
  const lines = readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.ts'))
    .flatMap((name) => readFileSync(join(root, name), 'utf8').split('\n'))
    .map((line) => line.trim())
    .filter((line) => !/^(\/?\*|\/\/)/.test(line));
  const ofPgBoss = /_queue\b|pgboss\.|\bjob_common\b|\b(FROM|JOIN|INTO|UPDATE|TABLE|ANALYZE) \S*\b(job|instance|bam)\b/;

  expect(lines.filter((line) => ofPgBoss.test(line))).toEqual([expect.stringMatching(/^schema: `\S+_queue`,$/)]);
});
