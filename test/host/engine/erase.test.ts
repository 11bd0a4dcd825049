import { acceptAttachments, loadThread } from 'chatlane';
import { createMemoryStore, Engine } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import pg from 'pg';
import { expect, it } from 'vitest';
import { createStoreState } from '../../../src/bot/state.js';
import { gate } from '../../support/channel.js';
import { describeEachDatabase, hideCancellations } from '../support/driver.js';
import { agentThat, DAY, source, startRig, until } from '../support/rig.js';
import { describePostgres, sql } from '../support/stores.js';

// With what means something to JSON and to LIKE.
const ada = { userId: '29:a"d\\a_%!', fullName: 'Ada Lovelace' };
const bo = { userId: 'bo', fullName: 'Bo' };
const ADA = { adapter: 'test', authorId: ada.userId };
const NOTHING = { runs: 0, turns: 0, files: 0 };
const inGroup = (author, text: string, id = text) => ({ id, author, text, event: 'mention' as const });

async function start(open, act?: Parameters<typeof agentThat>[0], options = {}) {
  const histories = new Map<string, string>();
  const agent = agentThat(
    async (text, context) => {
      histories.set(text, JSON.stringify(context.history));
      await act?.(text, context);
      await source(context).emit({ body: `noted ${text}` });
    },
    { conversation: true },
  );
  const rig = await startRig(open, { agents: [agent], conversations: { authorize: () => true }, ...options });
  const listed = async () => (await rig.engine.runs.list()).map(({ input }) => input.message.text);
  return Object.assign(rig, { histories, listed });
}

describeEachDatabase((newDatabase) => {
  it("removes a person's runs, approvals, files and turns, in groups too, and nobody else's", async () => {
    const act = async (text, context) => {
      if (text === 'secret ask') await source(context).approve({ body: 'secret?' });
      if (text === 'secret fault') throw new Error('secret');
    };
    const edit = (channel) => channel.intake.replace('checkText', acceptAttachments({ maxBytes: 10 }));
    const { openStore, query } = newDatabase();
    const rig = await start(openStore, act, { edit, maxAttempts: 1 });
    const attachments = [{ type: 'image' as const, fetchData: async () => Buffer.from('photo') }];
    await rig.say(
      { author: ada, text: 'secret photo', attachments },
      inGroup(ada, 'secret tea'),
      inGroup(bo, 'coffee'),
    );
    await rig.say({ author: ada, text: 'secret ask' }, { author: ada, text: 'secret fault' });
    const [photo] = await rig.engine.runs.list();
    await rig.engine.trigger({ agent: 'agent', address: photo!.address, text: 'secret reminder', key: '1' });
    await rig.engine.idle();
    const [approval] = await rig.engine.approvals.list();

    expect(await rig.engine.erase({ ...ADA, adapter: 'other' })).toEqual(NOTHING);
    expect(await rig.engine.erase(ADA)).toEqual({ runs: 5, turns: 3, files: 1 });
    expect(await rig.engine.erase(ADA)).toEqual(NOTHING);
    expect(await rig.listed()).toEqual(['coffee']);
    expect(await rig.engine.runs.get(photo!.id)).toBeUndefined();
    expect(await rig.engine.approvals.get(approval!.id)).toBeUndefined();
    expect(await query('SELECT * FROM files')).toEqual([]);
    expect(await rig.engine.stats()).toMatchObject({ waiting: 0, failed: 0 });
    await rig.say({ author: ada, text: 'back' }, inGroup(bo, 'more'));
    expect(rig.histories.get('back')).toBe('[]');
    expect(rig.histories.get('more')).toContain('noted coffee');
    expect(rig.histories.get('more')).not.toMatch(/secret|Ada/);
  });

  it('finds the turns of runs that have been pruned', async () => {
    const rig = await start(newDatabase().openStore, undefined, { retentionMs: 1000 });
    await rig.say({ author: ada, text: 'secret' }, inGroup(ada, 'secret tea'), inGroup(bo, 'coffee'));
    await rig.advance(60_000);
    await until(async () => (await rig.listed()).length === 0);

    expect(await rig.engine.erase(ADA)).toEqual({ ...NOTHING, turns: 2 });
  });

  it('turns a redelivery away for as long as the run would have been kept', async () => {
    const { openStore, query } = newDatabase();
    const rig = await start(openStore, undefined, { retentionMs: 60_000 });
    await rig.say(inGroup(ada, 'secret'));
    await rig.advance(1000);
    await rig.engine.erase(ADA);
    // A stop waits for the sweep's prune.
    await rig.advance(59_000);
    await rig.restart();
    await rig.say(inGroup(ada, 'secret'));
    expect([await rig.listed(), rig.texts()]).toEqual([[], ['noted secret']]);

    await rig.advance(1);
    await rig.restart();
    await until(async () => (await query('SELECT id FROM runs')).length === 0);
    await rig.say(inGroup(ada, 'secret'));
    expect(await rig.listed()).toEqual(['secret']);
  });

  it('aborts a run under way, drops those behind it, and lets the chat go on', async () => {
    const began = gate<AbortSignal>();
    const rig = await start(newDatabase().openStore, async (text, context) => {
      if (text !== 'secret') return;
      await source(context).emit({ body: 'a secret start' });
      await new Promise(() => began.open(context.signal));
    });
    for (const message of [inGroup(ada, 'secret'), inGroup(ada, 'secret 2'), inGroup(bo, 'coffee')])
      await rig.send(message);
    const signal = await began.opened;

    expect(await rig.engine.erase(ADA)).toEqual({ ...NOTHING, runs: 2 });
    expect(signal.aborted).toBe(true);
    await rig.engine.idle();
    await rig.restart();
    await rig.say(inGroup(bo, 'more'));
    expect(rig.texts()).toEqual(['a secret start', 'noted coffee', 'noted more']);
    expect(rig.histories.get('more')).not.toContain('secret');
    expect(rig.errors).toEqual([]);
  });

  it.each([
    ['ends', () => {}],
    ['fails', () => Promise.reject(new Error('secret'))],
    ['asks', (context) => source(context).approve({ body: 'secret?' })],
  ])('stores nothing of an attempt that %s after the erasure', async (_, goOn) => {
    const { openStore, dump } = newDatabase();
    const [began, erased, wrote] = [gate(), gate(), gate()];
    const rig = await start(openStore, async (_, context) => {
      began.open();
      await erased.opened;
      await context.once('look up', () => 'secret').finally(wrote.open);
      await goOn(context);
    });
    await rig.send(inGroup(ada, 'secret'));
    await began.opened;
    hideCancellations();
    await new Engine({ store: openStore(), agents: [], channels: [] }).erase(ADA);
    erased.open();
    await wrote.opened;
    await rig.engine.stop();

    expect((await dump()).filter((row) => /secret|Ada/.test(row))).toEqual([]);
  });

  it("takes their messages out of the thread that was loaded for someone else's run", async () => {
    let mended = false;
    const act = (text) => {
      if (text === 'broken' && !mended) throw new Error('Out of ink.');
    };
    const rig = await start(newDatabase().openStore, act, { maxAttempts: 1 });
    await rig.engine.stop();
    rig.engine.execution.use(loadThread());
    await rig.engine.start();
    const thread = [
      { id: '1', text: 'secret', author: { id: ada.userId, name: ada.fullName }, fromBot: false },
      { id: '2', text: 'public', author: { id: 'cy' }, fromBot: false },
    ];
    const actionsAt = rig.channel.actionsAt.bind(rig.channel);
    rig.channel.actionsAt = (address) => ({ ...actionsAt(address)!, threadMessages: async () => thread });
    await rig.say(
      { ...inGroup(bo, 'coffee'), threadId: 'test:a:1' },
      { ...inGroup(bo, 'broken'), threadId: 'test:b:1' },
    );
    expect(rig.histories.get('broken')).toContain('secret');

    await rig.engine.erase(ADA);
    thread.length = 0;
    mended = true;
    await rig.engine.runs.retry((await rig.engine.runs.list({ status: 'failed' }))[0]!.id);
    await rig.say({ ...inGroup(bo, 'more'), threadId: 'test:a:1' });
    for (const text of ['more', 'broken']) {
      expect(rig.histories.get(text)).toContain('public');
      expect(rig.histories.get(text)).not.toMatch(/secret|Ada/);
    }
  });

  it('takes their name off what they decided, and keeps the decision', async () => {
    const channel = { approvers: () => true };
    const rig = await start(newDatabase().openStore, (_, context) => source(context).approve({ body: 'May I?' }), {
      channel,
    });
    await rig.say(inGroup(bo, 'coffee'));
    const { id } = rig.adapter.posts[0]!.buttons![0] as { id: string };
    await rig.say({ event: 'mention', author: ada, interaction: { type: 'action', id, messageId: 'post-1' } });
    const [run] = await rig.engine.runs.list();
    const read = async () => JSON.stringify([await rig.engine.runs.get(run!.id), await rig.engine.approvals.history()]);
    expect((await read()).match(/Ada/g)).toHaveLength(2);

    await rig.engine.erase(ADA);
    expect(await read()).not.toContain('Ada');
    expect(await rig.engine.approvals.history()).toMatchObject([{ status: 'approved', by: { name: '(erased)' } }]);
  });

  it("removes what adapters cached of them in the Chat's state, and no other value", async () => {
    const store = newDatabase().openStore();
    const rig = await start(() => store);
    const state = createStoreState(store, rig.clock);
    const theirs = {
      'slack:user:42': { realName: 'Ada' },
      'teams:userInfo:x': JSON.stringify({ userId: '42', fullName: 'Ada' }),
      'telegram:album:x': [{ message: { from: { id: 42, first_name: 'Ada' } } }],
    };
    const others = { 'slack:user:142': { realName: 'Bo' }, 'telegram:album:y': { from: { id: 421 }, width: 42 } };
    for (const [key, value] of Object.entries({ ...theirs, ...others })) await state.set(key, value, DAY);
    await state.set('whatsapp:alias:x', '42');
    await state.set('slack:installation:T1', { botToken: 'token', installer: '42' });
    await rig.engine.values.set('own:42', '42', DAY);

    await rig.engine.erase({ adapter: 'test', authorId: '42' });
    for (const key of [...Object.keys(theirs), 'whatsapp:alias:x']) expect(await state.get(key), key).toBeNull();
    for (const key of [...Object.keys(others), 'slack:installation:T1'])
      expect(await state.get(key), key).not.toBeNull();
    expect(await rig.engine.values.get('own:42')).toBe('42');
  });
});

describePostgres('Postgres', (newSchema) => {
  it('stores nothing of a journal write that crosses with the erasure', async () => {
    const options = newSchema();
    const { connectionString, schema } = options;
    const [began, erasing] = [gate(), gate()];
    const rig = await start(
      () => createPostgresStore(options),
      async (_, context) => {
        await context.once('late', () => (began.open(), erasing.opened.then(() => 'secret')));
      },
    );
    await rig.send(inGroup(ada, 'secret'));
    await began.opened;
    const blocker = new pg.Client(connectionString);
    await blocker.connect();
    await blocker.query(`BEGIN; LOCK ${schema}.turns`);
    const waiting = "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE";
    const blocked = (table: string) =>
      until(async () => (await sql(connectionString, `${waiting} '%${schema}".${table}%'`)).rowCount);

    const erased = rig.engine.erase(ADA);
    await blocked('turns');
    erasing.open();
    await blocked('journal');
    await Promise.all([blocker.end(), erased]);
    await rig.engine.stop();
    expect((await sql(connectionString, `SELECT * FROM ${schema}.journal`)).rows).toEqual([]);
  });
});

it('does not hold up a run that asks for an approval before it hears of its erasure', async () => {
  const [store, began, go, asked] = [createMemoryStore(), gate(), gate(), gate<unknown>()];
  const rig = await start(
    () => store,
    async (_, context) => {
      began.open();
      await go.opened;
      await source(context).approve({ body: 'secret?' }).catch(asked.open);
    },
  );
  await rig.send(inGroup(ada, 'secret'));
  await began.opened;
  await new Engine({ store, agents: [], channels: [] }).erase(ADA);
  go.open();

  await asked.opened;
  expect([await rig.engine.approvals.list(), rig.errors]).toEqual([[], []]);
});

it.each([{}, { adapter: 'test' }, { adapter: 'test', authorId: '' }, { adapter: 'test', authorId: 42 }])(
  'refuses to erase %j',
  async (person) => {
    const engine = new Engine({ store: createMemoryStore(), agents: [], channels: [] });
    await expect(engine.erase(person as never)).rejects.toThrow(/erase: .*"(adapter|authorId)"/);
  },
);
