import { type RunContext, ValidationError } from 'chatlane';
import { executionContext } from 'chatlane/testing';
import { expect, it } from 'vitest';
import { describeEachDatabase, failStatements } from '../support/driver.js';
import { until } from '../support/rig.js';
import { startDesk } from './support.js';

const START = Date.UTC(2030, 0, 1);
const inGroup = (userId: string, text: string, threadId = 'test:group') =>
  ({ text, threadId, event: 'mention', author: { userId } }) as const;

describeEachDatabase((newDatabase) => {
  /** "in 50" asks for a reminder in so many seconds, and "go" has `go` run. */
  async function start(go: (context: RunContext) => unknown) {
    const database = newDatabase();
    async function run(text: string, context: RunContext) {
      if (text === 'go') return go(context);
      if (!text.startsWith('in ')) return context.reply(text);
      await context.schedule({ at: START + Number(text.slice(3)) * 1000, text: `note ${text.slice(3)}` });
    }
    // A memory would bring the taint along too.
    const desk = await startDesk(database.openStore, run, { agent: { conversation: false } });
    const scheduled = () => desk.engine.runs.list({ status: 'queued' });
    async function replay() {
      await until(async () => (await scheduled()).some(({ attempts }) => attempts === 1));
      await desk.advance(1000);
    }
    async function playOut() {
      await desk.clock.advance(70_000);
      await until(async () => (await desk.statuses()).every((status) => status === 'done'));
    }
    return Object.assign(desk, { database, scheduled, replay, playOut });
  }

  it("lists the sender's reminders, soonest first, and ends the one that it is given", async () => {
    const lists: unknown[] = [];
    const desk = await start(async ({ reminders, unschedule }) => {
      const before = await reminders();
      await unschedule(before[0]!.runId);
      lists.push(before, await reminders());
    });
    await desk.say('in 70', 'in 50');
    const [late, soon] = await desk.scheduled();
    await desk.say('go');
    await desk.playOut();

    const left = { runId: late!.id, at: new Date(START + 70_000), text: 'note 70' };
    expect(lists).toEqual([[{ runId: soon!.id, at: new Date(START + 50_000), text: 'note 50' }, left], [left]]);
    expect(desk.texts()).toEqual(['note 70']);
    expect(await desk.engine.runs.get(soon!.id)).toMatchObject({ status: 'done', skipped: 'cancelled' });
  });

  it("neither lists nor ends another member's, another chat's, or any other run", async () => {
    let [ids, listed, outcomes] = [[] as unknown[], [] as unknown[], [] as unknown[]];
    const desk = await start(async ({ reminders, unschedule, runId }) => {
      listed = await reminders();
      outcomes = await Promise.all([...ids, runId].map((id) => unschedule(id as string).catch((error) => error)));
    });
    await desk.say(inGroup('bo', 'in 50'), inGroup('ada', 'in 50', 'test:other'));
    ids = [...(await desk.engine.runs.list()).map(({ id }) => id), '', '\0', undefined, 5];
    await desk.say(inGroup('ada', 'go'));

    expect(listed).toEqual([]);
    expect(outcomes).toEqual(Array(9).fill(expect.any(ValidationError)));
    expect(`${outcomes[1] as Error}`).toContain('the sender has no reminder with this id in this chat');
    expect(await desk.scheduled()).toHaveLength(2);
  });

  it("neither lists nor ends the owner's trigger in the sender's direct chat", async () => {
    const seen: unknown[] = [];
    const desk = await start(async ({ reminders, unschedule }) => {
      seen.push(await reminders(), await unschedule(runId).catch((error) => error));
    });
    await desk.say('hello');
    const wanted = { agent: 'agent', address: desk.address, text: 'private', key: 'k', at: START + 50_000 };
    const { runId } = await desk.engine.trigger(wanted);
    await desk.say('go');

    expect(seen).toEqual([[], expect.any(ValidationError)]);
    expect(await desk.scheduled()).toHaveLength(1);
  });

  it('gives a replay the same list, so that it neither fails nor ends a second one', async () => {
    let attempts = 0;
    const desk = await start(async ({ reminders, unschedule, reply }) => {
      const [first] = await reminders();
      await unschedule(first!.runId);
      if (++attempts === 1) throw new Error('Again.');
      await reply(`Ended ${first!.text} of ${first!.at.toISOString()}`);
    });
    await desk.say('in 50', 'in 70');
    await desk.send('go');
    await desk.replay();
    await desk.playOut();

    expect(desk.texts()).toEqual(['Ended note 50 of 2030-01-01T00:00:50.000Z', 'note 70']);
  });

  it('ends it in a replay, if the bot stopped before the store had', async () => {
    const desk = await start(async ({ reminders, unschedule }) => unschedule((await reminders())[0]!.runId));
    await desk.say('in 50');
    const mend = failStatements(/^DELETE FROM queue WHERE seq = \S+ AND state <> 'running'/);
    await desk.send('go');
    await until(() => desk.errors.length > 0);
    await desk.engine.stop();
    mend();
    await desk.restart();
    await until(async () => (await desk.statuses()).every((status) => status === 'done'));

    expect(await desk.engine.runs.list()).toMatchObject([{}, { skipped: 'cancelled' }, { status: 'done' }]);
  });

  it('adds the taint of what it lists, also to a replay that skips the listing', async () => {
    const taints: unknown[] = [];
    const desk = await start(async ({ reminders, once }) => {
      await once('list', reminders);
      if (taints.length === 0) throw new Error('Again.');
    });
    await desk.use(async (ctx, next) => {
      if (ctx.input.message.text === 'go') return next().finally(() => taints.push(ctx.taint));
      ctx.addTaint('web');
      await next();
    });
    await desk.say('in 50');
    await desk.send('go');
    await desk.replay();

    expect(taints).toEqual(Array(2).fill(['channel:chat', 'web']));
  });

  it('lists and ends one that has fallen due in a pause', async () => {
    let listed: unknown;
    const desk = await start(async ({ channels, reminders, unschedule }) => {
      await channels.findOneOrFail('chat').approve({ body: 'May I?' });
      const [first] = (listed = await reminders());
      await unschedule(first!.runId);
    });
    await desk.say('in 5', 'in 70', 'go');
    await desk.engine.chats.pause(desk.address);
    await desk.clock.advance(5000);
    await until(async () => (await desk.database.query("SELECT 1 FROM queue WHERE state = 'paused'")).length === 1);
    await desk.decide('approve');
    await desk.engine.chats.resume(desk.address);
    await desk.playOut();

    expect(listed).toMatchObject([{ at: new Date(START + 5000), text: 'note 5' }, { text: 'note 70' }]);
    expect(desk.texts().filter((text) => text.startsWith('note'))).toEqual(['note 70']);
  });

  it('leaves out a reminder that is damaged in the store', async () => {
    const desk = await start(async ({ reminders, reply }) => reply(`${(await reminders()).length}`));
    await desk.say('in 50', 'in 70');
    await desk.database.query(`UPDATE runs SET request = '{' WHERE request LIKE '%note 50%'`);
    await desk.say('go');

    expect(desk.texts()).toEqual(['1']);
  });
});

it("lists and ends reminders in the test kit's context", async () => {
  const earlier = { runId: 'earlier', at: new Date(2000), text: 'Tea' };
  const ctx = executionContext({ reminders: [earlier] });
  const { runId } = await ctx.schedule({ at: 1000, text: 'Milk' });
  expect(await ctx.reminders()).toEqual([{ runId, at: new Date(1000), text: 'Milk' }, earlier]);
  await ctx.unschedule(runId);

  expect(await ctx.reminders()).toEqual([earlier]);
  await expect(ctx.unschedule(runId)).rejects.toThrow(ValidationError);
});
