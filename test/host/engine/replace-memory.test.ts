import { createPostgresStore } from 'chatlane/postgres';
import pg from 'pg';
import { expect, it } from 'vitest';
import { gate } from '../../support/channel.js';
import { agentThat, source, until } from '../support/rig.js';
import { startStacked } from '../support/stacked.js';
import { describeEachStore, describePostgres, sql } from '../support/stores.js';

const from = (userId: string, text: string) => ({ author: { userId }, text, event: 'mention' as const });
const person = (authorId: string) => ({ adapter: 'test', authorId });
const summary = { messages: [{ role: 'user', content: 'a summary' }], taint: [] };

/** Folds all turns but the last into one. */
async function fold({ memory }) {
  memory.replace([summary, ...(await memory.load()).slice(-1)]);
}

/** `commands` are what a step does before the agent, by the message's text. */
async function start(open, commands) {
  let history: string[] = [];
  const agent = agentThat(
    async (text, context) => {
      history = context.history.map(
        ({ content }) => /"text":"(.*?)"/.exec(content as string)?.[1] ?? (content as string),
      );
      if (text === 'ask') await source(context).approve({ body: 'May I?' });
    },
    { conversation: true },
  );
  const rig = await startStacked(open, { agents: [agent], conversations: { authorize: () => true } }, (execution) =>
    execution.use(async (ctx, next) => {
      await commands[ctx.input.message.text]?.(ctx);
      await next();
    }),
  );
  return Object.assign(rig, {
    seen: () => history,
    remembered: () => rig.say(from('reader', 'read')).then(() => history),
  });
}

describeEachStore((newDatabase) => {
  it("forgets the earlier turns at once, and keeps the run's own", async () => {
    const rig = await start(newDatabase(), { reset: ({ memory }) => memory.replace([]) });
    await rig.say(from('ada', 'tea'), from('ada', 'reset'));
    expect(rig.seen()).toEqual([]);
    await rig.restart();

    expect(await rig.remembered()).toEqual(['reset']);
  });

  it('changes nothing for a run that waits and is cancelled', async () => {
    const rig = await start(newDatabase(), { ask: ({ memory }) => memory.replace([]) });
    await rig.say(from('ada', 'tea'), from('ada', 'ask'));
    await rig.engine.runs.cancel((await rig.engine.runs.list({ status: 'waiting' }))[0]!.id);

    expect(await rig.remembered()).toEqual(['tea']);
  });

  it.each([
    ['stranger', ['a summary', 'coffee', 'fold']],
    ['ada', ['coffee', 'fold']],
    ['quoted', ['coffee', 'fold']],
    ['bo', ['fold']],
  ])('keeps the right turns of a folded conversation once %s is erased', async (erased, left) => {
    const tea = ({ memory }) => memory.quote([{ text: 'milk', author: { id: 'quoted' } }]);
    const rig = await start(newDatabase(), { tea, fold });
    await rig.say(from('ada', 'tea'), from('bo', 'coffee'), from('cy', 'fold'));
    await rig.engine.erase(person(erased));

    expect(await rig.remembered()).toEqual(left);
  });

  it('erases a summary of a summary with those whose words the first one held', async () => {
    const again = ({ memory }) => memory.replace([{ ...summary, taint: ['again'] }]);
    const rig = await start(newDatabase(), { fold, again });
    await rig.say(from('ada', 'tea'), from('bo', 'coffee'), from('bo', 'fold'), from('bo', 'again'));
    await rig.engine.erase(person('ada'));

    expect(await rig.remembered()).toEqual(['again']);
  });

  it('brings back nothing that was erased after the step had loaded it', async () => {
    const rig = await start(newDatabase(), {
      async fold({ memory }) {
        memory.replace([summary, ...(await memory.load())]);
        await rig.engine.erase(person('ada'));
      },
    });
    await rig.say(from('ada', 'tea'), from('bo', 'coffee'), from('cy', 'fold'));

    expect(await rig.remembered()).toEqual(['coffee', 'fold']);
  });
});

describePostgres('Postgres', (newSchema) => {
  it('erases the turns that a run is rewriting at that moment', async () => {
    const options = newSchema();
    const { connectionString, schema } = options;
    const [blocker, blocking] = [new pg.Client(connectionString), gate()];
    const rig = await start(() => createPostgresStore(options), {
      async fold(ctx) {
        await fold(ctx);
        await blocker.connect();
        await blocker.query(`BEGIN; SELECT * FROM ${schema}.turns FOR UPDATE`);
        blocking.open();
      },
    });
    await rig.say(from('ada', 'tea'), from('bo', 'coffee'));
    await rig.send(from('cy', 'fold'));
    await blocking.opened;
    const { pid } = (await blocker.query('SELECT pg_backend_pid() AS pid')).rows[0];
    const behind = (pids: string) => `SELECT pid FROM pg_stat_activity WHERE pg_blocking_pids(pid) && ARRAY(${pids})`;
    const rewriting = behind(`SELECT ${pid}`);
    await until(async () => (await sql(connectionString, rewriting)).rowCount);
    const erased = rig.engine.erase(person('ada'));
    await until(async () => (await sql(connectionString, behind(rewriting))).rowCount);
    await Promise.all([blocker.end(), erased]);

    expect(await rig.remembered()).toEqual(['coffee', 'fold']);
  });
});
