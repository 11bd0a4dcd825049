import { Engine } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { expect, it, onTestFinished } from 'vitest';
import { failureOf, gate } from '../../support/channel.js';
import { hasLocalPostgres, startPostgres } from '../support/postgres.js';
import { DONE, FAILED, openQueue } from '../support/queue.js';
import { agentThat, echo, source, startRig, until, withoutRetries } from '../support/rig.js';
import { describePostgres, sql, tempFolder } from '../support/stores.js';

type Options = Parameters<typeof createPostgresStore>[0];
const engineOn = (options: Options) => new Engine({ store: createPostgresStore(options), agents: [], channels: [] });

/** Two engines on one database, started together. */
const twoMachines = (options: Options, agent = echo) =>
  Promise.all([0, 1].map(() => startRig(() => createPostgresStore(options), { agents: [agent] }))).then(
    ([one, two]) => [one!, two!] as const,
  );

describePostgres('Postgres', (newSchema) => {
  it('makes one run of a message that two machines get at once', async () => {
    const machines = await twoMachines(newSchema());
    for (const id of ['1', '2', '3']) await Promise.all(machines.map((rig) => rig.say({ id, text: id })));

    expect(machines.flatMap((rig) => rig.texts()).sort()).toEqual(['1', '2', '3']);
  });

  it('counts one of two decisions that two machines get at once', async () => {
    const agent = agentThat(async (body, context) => {
      const { approved } = await source(context).approve({ body });
      await source(context).emit({ body: `approved: ${approved}` });
    });
    const [one, two] = await twoMachines(newSchema(), agent);
    await one.say('May I?');
    const [{ id }] = (await two.engine.approvals.list()) as any;

    const refusals = await Promise.all(
      [one.engine.approvals.approve(id), two.engine.approvals.deny(id)].map(failureOf),
    );
    await one.engine.idle();

    expect(refusals.filter(Boolean)).toHaveLength(1);
    const answers = [...one.texts(), ...two.texts()].filter((text) => text.startsWith('approved'));
    expect(answers).toEqual([`approved: ${!refusals[0]}`]);
  });

  it('lets no process settle a run that has gone to another', async () => {
    const options = newSchema();
    const [frozen, successor] = [
      await openQueue(createPostgresStore(options)),
      await openQueue(createPostgresStore(options)),
    ];
    await frozen.add(['a']);
    const stale = await frozen.next();
    const [fresh] = (await until(async () => {
      await sql(
        options.connectionString,
        `UPDATE ${options.schema}_queue.job SET heartbeat_on = now() - interval '1h'`,
      );
      const claims = await successor.claim(1);
      return claims.length > 0 && claims;
    })) as any;

    expect(fresh.interruptions).toBe(1);
    expect(await frozen.store.settle(stale, FAILED)).toBe(false);
    expect(await successor.store.settle(fresh, DONE)).toBe(true);
  });

  it.each([
    ['a newer version', 'version 99 is newer than 4', 'chatlane_version AS SELECT 99 AS version'],
    ["another program's", "another program's tables", 'orders (id int)'],
  ])('refuses a schema that is %s by name, and leaves it alone', async (_, reason, table) => {
    const options = newSchema();
    const { connectionString, schema } = options;
    await sql(connectionString, `CREATE SCHEMA ${schema}; CREATE TABLE ${schema}.${table}`);

    await expect(engineOn(options).start()).rejects.toThrow(new RegExp(`"${schema}": .*${reason}`));
    expect((await sql(connectionString, `SELECT 1 FROM pg_tables WHERE schemaname LIKE '${schema}%'`)).rowCount).toBe(
      1,
    );
  });
});

it.skipIf(!hasLocalPostgres)(
  'answers 503 while Postgres restarts, and finishes the run that was under way',
  async () => {
    const server = startPostgres();
    onTestFinished(server.remove);
    const [began, go] = [gate(), gate()];
    const agent = agentThat(async (body, context) => {
      began.open();
      await go.opened;
      await source(context).emit({ body });
    });
    const store = () => createPostgresStore({ connectionString: server.url });
    const rig = await startRig(store, { agents: [agent], edit: withoutRetries });
    await rig.send('before');
    await began.opened;

    server.down();
    go.open();
    expect(await rig.send({ id: '1', text: 'during' })).toBe(503);
    server.up();
    // The pool may first find another connection that died with the server.
    await until(async () => (await rig.send({ id: '1', text: 'during' })) === 200);
    await until(async () => {
      await rig.clock.advance(100);
      return (await rig.engine.runs.list({ status: 'done' })).length === 2;
    });

    expect(rig.texts()).toEqual(['before', 'during']);
  },
);

it('says why it cannot connect, without the password', async () => {
  const connectionString = `postgres://owner:hunter2@/app?host=${tempFolder()}`;
  const { message } = await failureOf(engineOn({ connectionString }).start());

  expect(message).toMatch(/^The Postgres store cannot use schema "chatlane": connect ENOENT/);
  expect(message).not.toContain('hunter2');
});

it.each([
  ['connectionString', { connectionString: undefined }],
  ['schema', { connectionString: 'postgres://', schema: 'a"; DROP' }],
])('names a wrong %s at construction', (option, options) => {
  expect(() => createPostgresStore(options as never)).toThrow(`createPostgresStore: "${option}"`);
});
