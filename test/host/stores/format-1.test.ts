import { expect, it, onTestFinished } from 'vitest';
import { describeEachFormatOne } from '../support/format-1.js';
import { lastPrompt, toolResults, userTexts } from '../support/model.js';
import { formatOneBot, LONG_PARTS } from './format-1/bot.js';

/** A minute after the process died: a retry is due, and no approval has expired. */
const NOW = Date.UTC(2030, 0, 1, 0, 1);
const AWKWARD = 'Grüße, 你好 🙂 \'single\' "double" \\';
const saidBy = (name: string, text: string) => JSON.stringify({ from: { id: `id-${name}`, name }, text });

/** SQLite queues a dead process's runs on opening, and Postgres once their leases end. */
const CUT_SHORT = expect.stringMatching(/^(running|queued)$/);
const STORED = [
  ['direct-notes', 'milk', 'Ada', 'done'],
  ['direct-notes', AWKWARD, 'Ada', 'done'],
  ['group-notes', 'tea', 'Ada', 'done'],
  ['group-notes', 'coffee', 'Bo', 'done'],
  ['direct-shop', 'find 1', 'Ada', 'done'],
  ['group-shop', 'find 2', 'Ada', 'done'],
  ['group-shop', 'find 3', 'Bo', 'done'],
  ['direct-shop-refund', 'find 4, refund 40', 'Ada', 'waiting'],
  ['direct-notes-ask', 'ask', 'Ada', 'waiting'],
  ['direct-notes-broken', 'broken', 'Ada', 'failed'],
  ['direct-notes-flaky', 'flaky', 'Ada', 'queued'],
  ['direct-notes-long', 'long', 'Ada', CUT_SHORT],
  ['direct-shop-find', 'find 7, find 8', 'Ada', CUT_SHORT],
  ['direct-shop-ship', 'ship 9', 'Ada', CUT_SHORT],
  ['direct-notes-queue', 'between emits', 'Ada', CUT_SHORT],
  ['direct-notes-queue', 'first', 'Ada', 'queued'],
  ['direct-notes-queue', 'second', 'Ada', 'queued'],
  ['direct-notes-queue', 'third', 'Ada', 'queued'],
] as const;

describeEachFormatOne((newCopy) => {
  async function open() {
    const { newStore, traces } = await newCopy();
    const bot = formatOneBot(newStore(), { now: NOW });
    onTestFinished(() => bot.engine.stop());
    return {
      ...bot,
      traces,
      /** The posts since the last call, by chat. */
      takePosts() {
        const chats: Record<string, string[]> = {};
        for (const { threadId, text } of bot.adapter.posts.splice(0))
          (chats[threadId.replace('test:', '')] ??= []).push(text);
        return chats;
      },
      unfinished: async () =>
        (await bot.engine.runs.list())
          .filter(({ status }) => status !== 'done')
          .map(({ input, status }) => [input.message.text, status]),
    };
  }

  /** Opens a copy, lets the runs that were under way finish, and forgets what they did. */
  async function caughtUp() {
    const bot = await open();
    await bot.engine.start();
    await bot.engine.idle();
    for (const log of [bot.adapter.posts, bot.toolCalls, bot.modelSteps]) log.length = 0;
    return bot;
  }

  it('lists every run and approval', async () => {
    const { engine } = await open();
    const runs = await engine.runs.list();
    const approvals = await engine.approvals.list();

    expect(runs).toMatchObject(
      STORED.map(([place, text, name, status]) => ({
        agent: place.includes('shop') ? 'clerk' : 'scribe',
        input: { threadId: `test:${place}`, message: { text, author: { name } } },
        taint: ['channel:chat'],
        status,
        createdAt: new Date('2030-01-01'),
      })),
    );
    expect(runs.slice(9, 11)).toMatchObject([
      { attempts: 1, error: 'Error: Out of ink.', finishedAt: new Date('2030-01-01') },
      { attempts: 1, error: 'Error: Try later.' },
    ]);
    const pending = { status: 'pending', author: { name: 'Ada' }, expiresAt: new Date('2030-01-02') };
    expect(approvals.toSorted((a, b) => a.agent.localeCompare(b.agent))).toMatchObject([
      { ...pending, runId: runs[7]!.id, tool: 'refund', arguments: { number: 40 } },
      { ...pending, runId: runs[8]!.id, body: 'Which?', options: [{ id: 'red' }, { id: 'blue' }] },
    ]);
  });

  it('finishes the half-done runs without repeating anything, and the queued ones in order', async () => {
    const bot = await open();
    await bot.engine.start();
    await bot.engine.idle();

    expect(bot.takePosts()).toEqual({
      'direct-notes-flaky': ['flaky: 2 of 2'],
      'direct-notes-long': [LONG_PARTS[1]],
      'direct-notes-queue': ['between emits: 2 of 2', 'noted: first', 'noted: second', 'noted: third'],
      'direct-shop-find': ['found 8'],
      'direct-shop-ship': ['shipped 9'],
    });
    // "ship 9" had not returned, so it is called again. Its first reply is not sent again.
    expect(bot.toolCalls.toSorted()).toEqual(['find 8', 'ship 9']);
    expect(bot.modelSteps.toSorted()).toEqual(['find 7, find 8: step 2', 'find 7, find 8: step 3', 'ship 9: step 2']);
    const resumed = bot.model.doGenerateCalls.findLast(({ prompt }) => userTexts(prompt)[0] === 'find 7, find 8');
    expect(toolResults(resumed!.prompt).map(({ value }) => value)).toEqual([{ find: 7 }, { find: 8 }]);
    expect(bot.histories.get('first')!.map(({ content }) => content)).toEqual([
      'between emits',
      'between emits: 1 of 2',
      'between emits: 2 of 2',
    ]);
    expect(await bot.unfinished()).toEqual([
      ['find 4, refund 40', 'waiting'],
      ['ask', 'waiting'],
      ['broken', 'failed'],
    ]);
    expect(bot.errors).toEqual([]);
  });

  it('takes up the waiting runs once approved, and the failed run once retried', async () => {
    const { engine, ...bot } = await caughtUp();
    for (const { id, options } of await engine.approvals.list())
      await engine.approvals.approve(id, options && { option: 'blue' });
    for (const { id } of await engine.runs.list({ status: 'failed' })) await engine.runs.retry(id);
    await engine.idle();

    expect(bot.takePosts()).toEqual({
      'direct-shop-refund': ['refunded 40'],
      'direct-notes-ask': ['chose blue'],
      'direct-notes-broken': ['broken: 2 of 2'],
    });
    expect(bot.toolCalls).toEqual(['refund 40']);
    expect(bot.modelSteps).toEqual(['find 4, refund 40: step 3']);
    expect([await bot.unfinished(), bot.errors]).toEqual([[], []]);
  });

  it.each([
    ['before its runs resume', open],
    ['after they have', caughtUp],
  ])('leaves nothing of anyone who is erased %s', async (_, prepare) => {
    const { engine, traces } = await prepare();
    const ada = /id-Ada|"Ada\b|milk|Grüße|noted: tea|(find|found) [12478]|refund|ship 9|packing|Which\?|\d of 2|a{100}/;
    const bo = /id-Bo|coffee|(find|found) 3/;
    expect(await traces(ada)).not.toEqual([]);

    await engine.erase({ adapter: 'test', authorId: 'id-Ada' });
    expect(await traces(ada)).toEqual([]);
    expect(await traces(bo)).not.toEqual([]);
    await engine.erase({ adapter: 'test', authorId: 'id-Bo' });
    expect(await traces(bo)).toEqual([]);
  });

  it('knows a redelivery of each stored message, and gives a new message its history', async () => {
    const { engine, send, histories, model, takePosts } = await caughtUp();
    for (const [place, text, name] of STORED) expect(await send(place, text, name)).toBe(200);
    await engine.idle();
    expect(takePosts()).toEqual({});
    expect(await engine.runs.list()).toHaveLength(STORED.length);

    const say = async (...message: Parameters<typeof send>) => {
      await send(...message);
      await engine.idle();
    };
    await say('direct-notes', 'eggs');
    expect(histories.get('eggs')).toEqual([
      { role: 'user', content: 'milk' },
      { role: 'assistant', content: 'noted: milk' },
      { role: 'user', content: AWKWARD },
      { role: 'assistant', content: `noted: ${AWKWARD}` },
    ]);
    await say('group-notes', 'cocoa', 'Cy');
    expect(histories.get('cocoa')).toEqual([
      { role: 'user', content: saidBy('Ada', 'tea') },
      { role: 'assistant', content: 'noted: tea' },
      { role: 'user', content: saidBy('Bo', 'coffee') },
      { role: 'assistant', content: 'noted: coffee' },
    ]);

    await say('direct-shop', 'thanks');
    expect(lastPrompt(model)).toMatchObject([
      { role: 'user', content: [{ text: 'find 1' }] },
      { role: 'assistant', content: [{ type: 'tool-call', toolName: 'find', input: { number: 1 } }] },
      { role: 'tool', content: [{ output: { value: { find: 1 } } }] },
      { role: 'assistant', content: [{ text: 'Done.' }] },
      { role: 'user', content: [{ text: 'thanks' }] },
    ]);
    await say('group-shop', 'thanks', 'Cy');
    expect(userTexts(lastPrompt(model))).toEqual([
      saidBy('Ada', 'find 2'),
      saidBy('Bo', 'find 3'),
      saidBy('Cy', 'thanks'),
    ]);
    expect(toolResults(lastPrompt(model)).map(({ value }) => value)).toEqual([{ find: 2 }, { find: 3 }]);
  });
});
