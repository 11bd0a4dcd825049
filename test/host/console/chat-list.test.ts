import { expect, it, vi } from 'vitest';
import { describeInBrowser, signedInTab } from '../support/browser.js';
import { HOSTILE, read } from '../support/console.js';
import { describeEachDatabase, recordStatements, type TestDatabase } from '../support/driver.js';
import { startDesk } from './desk.js';

const FORBIDDEN = Object.assign(new Error('Forbidden'), { status: 403 });
const row = (pattern: string) => expect.stringMatching(new RegExp(`^${pattern}`, 's'));
const inGroup = (threadId: string, text: string, name = 'Bo') =>
  ({ event: 'mention', threadId, text, author: { userId: name, fullName: name } }) as const;

describeInBrowser('the list of chats', () => {
  it('has each chat once, newest first, by its name and with its mark', async () => {
    const { app, adapter, send, write, say, address } = await startDesk();
    Object.assign(adapter, {
      fetchThread: async (id: string) => (id === 'test:group' ? { channelName: 'Tea room' } : {}),
    });
    await write('help', 'Cy');
    await send(inGroup('test:group', HOSTILE));
    await app.engine.chats.pause(address);
    await say({ text: 'Anything else?' });
    await app.engine.idle();
    const { follow, rows, text, expectSound } = await signedInTab(`${app.url}/console`);
    await follow('Chats');

    expect(await rows()).toEqual([
      row('Paused\nAda\n.*Staff: Anything else'),
      row('Active\nTea room\n.*Bo: <script>'),
      row('Waiting\nCy\n.*Wants help'),
    ]);
    await expectSound();
    await follow(/Tea room/);
    expect(await text('h1')).toBe('Tea room');
  });

  it('finds a chat by its name, and by the words of people, staff and the bot, and of what has no run', async () => {
    const { app, adapter, clock, send, sendTooLarge, write, say } = await startDesk();
    Object.assign(adapter, {
      fetchThread: async (id: string) => (id === 'test:group' ? { channelName: 'Tea room' } : {}),
    });
    await write('My kettle is late', 'Zoë');
    await write('Thanks', 'Zoë');
    await send(inGroup('test:group', 'Who has a kettle?'));
    await say({ text: 'A voucher for you' });
    await app.engine.idle();
    await clock.advance(1000);
    await sendTooLarge('crack', 'Di');
    const { page, press, rows, text } = await signedInTab(`${app.url}/console/chats`);
    async function search(words: string) {
      await page.getByLabel('Name or words').fill(words);
      await press('Search');
      return rows();
    }

    expect(await rows()).toEqual(['Di', 'Ada', 'Tea room', 'Zoë'].map((name) => row(`Active\n${name}\n`)));
    expect(await search('zoe')).toEqual([row('Active\nZoë\n')]);
    expect(await search('tea room')).toEqual([row('Active\nTea room\n')]);
    expect(await search('"late kettle"')).toEqual([row('Active\nZoë\n.*\nMy kettle is late')]);
    expect(await search('kettle')).toHaveLength(2);
    expect(await search('voucher')).toEqual([row('Active\nAda\n')]);
    expect(await search('Re hello')).toEqual([row('Active\nAda\n.*Bot: Re: hello')]);
    expect(await search('crack')).toEqual([row('Active\nDi\n')]);
    expect(await search('nothing said')).toEqual([]);
    expect(await text()).toContain('No chat matches');

    await page.goto(`${app.url}/console/runs?q=crack`);
    expect(await rows()).toEqual([row('No run\nDi\n.*crack')]);
  });

  it('has only the chats that wait on the overview, and all paused ones on their page', async () => {
    const { app, adapter, clock, write } = await startDesk();
    const { chats, runs } = app.engine;
    const addressOf = async (authorId: string) => (await runs.list({ authorId }))[0].address;
    async function answer(name: string) {
      await chats.say(await addressOf(name), 'Here I am.', { key: name });
      await app.engine.idle();
    }
    // The bot had answered Ada before the pause.
    await chats.pause(await addressOf('Ada'));
    for (const name of ['answered', 'b', 'c', 'undelivered', 'wrote-again', 'answer-failed']) {
      await clock.advance(1000);
      await write('help', name);
    }
    await answer('answered');
    await answer('undelivered');
    await app.engine.markUndelivered('test', adapter.idOf(adapter.posts.at(-1)));
    await answer('wrote-again');
    await write('And?', 'wrote-again');
    adapter.fail(2, FORBIDDEN);
    await answer('answer-failed');
    await clock.advance(1000);
    await write('hello', 'bot-failed');
    await chats.pause(await addressOf('bot-failed'));
    const { follow, rows } = await signedInTab(`${app.url}/console`);
    const waiting = ['b', 'c', 'undelivered', 'wrote-again', 'answer-failed', 'bot-failed'].map((name) =>
      row(`Waiting\n${name}\n`),
    );

    expect((await rows()).filter((text) => !text.startsWith('Failed'))).toEqual(waiting.slice(0, 5));
    await follow('1 more');
    expect(await rows()).toEqual([...waiting, row('Paused\nAda'), row('Paused\nanswered')]);
  });
});

/** The names on each page, by way of its link to the next. */
async function readPages(url: string, owner: object) {
  const pages: string[][] = [];
  for (let next: string | undefined = url; next; ) {
    const page = await read(new URL(next, url).href, owner);
    pages.push(Array.from(page.matchAll(/<strong><bdi>(.*?)</g), ([, name]) => name));
    next = /rel="next" href="(.*?)"/.exec(page)?.[1].replaceAll('&amp;', '&');
  }
  return pages;
}

function copyLastRun({ query }: TestDatabase, times: number) {
  const columns = 'agent, lane, max_runs, chat, sender, created_at, finished_at, owners, request';
  return query(`WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < ${times})
    INSERT INTO runs (seq, id, ${columns})
    SELECT seq + n, 'copy' || n, ${columns} FROM copies, (SELECT * FROM runs ORDER BY seq DESC LIMIT 1) AS newest`);
}

describeEachDatabase((newDatabase) => {
  it('pages through the chats, with and without runs, and shows none twice', async () => {
    const { app, clock, owner, sendTooLarge, write } = await startDesk({ store: newDatabase().openStore() });
    const names = Array.from({ length: 30 }, (_, index) => `p${index}`);
    await sendTooLarge('earlier', 'p28');
    await write('hello', 'p29');
    await sendTooLarge('earlier', 'p29');
    for (const [index, name] of names.entries()) {
      await clock.advance(1000);
      await (index % 4 === 0 ? sendTooLarge : write)('hello', name);
    }
    await sendTooLarge('unanswered', 'p1');
    await app.engine.chats.pause((await app.engine.runs.list({ authorId: 'p1' }))[0].address);
    await clock.advance(1000);
    await write('Anyone?', 'p1');
    await clock.advance(1000);
    await sendTooLarge('latest', 'Ada');
    const all = ['Ada', 'p1', ...names.filter((name) => name !== 'p1').toReversed()];

    expect(await readPages(`${app.url}/console/chats`, owner)).toEqual([all.slice(0, 25), all.slice(25)]);
    expect(await readPages(`${app.url}/console/chats?after={"seq":"x"}`, owner)).toHaveLength(2);
  });

  it('reads a bounded part of a chat with very many runs, and goes on from there', async () => {
    const database = newDatabase();
    const { app, owner, write } = await startDesk({ store: database.openStore() });
    await write('busy', 'Bo');
    await copyLastRun(database, 51_000);
    const statements = recordStatements(/FROM runs/);
    const page = await read(`${app.url}/console/chats`, owner);

    expect(page).toContain('The search stopped at');
    expect(statements.flatMap(({ rows }) => rows).length).toBeLessThan(200);
    expect(await readPages(`${app.url}/console/chats`, owner)).toEqual([['Bo'], ['Ada']]);
    expect(await readPages(`${app.url}/console/chats?q=hello`, owner)).toEqual([[], [], [], [], [], ['Ada']]);
  });
});

it("asks for at most 50 groups' names for a page of a search, and finds the rest on the next", async () => {
  const { app, adapter, owner, send } = await startDesk();
  const fetchThread = vi.fn(async (id: string) => ({ channelName: id === 'test:g0' ? 'Tea room' : 'Other' }));
  Object.assign(adapter, { fetchThread });
  for (let n = 0; n < 52; n++) await send(inGroup(`test:g${n}`, 'hi'));
  await app.engine.idle();
  await read(`${app.url}/console/chats?q=tea`, owner);

  expect(fetchThread).toHaveBeenCalledTimes(50);
  expect(await readPages(`${app.url}/console/chats?q=tea`, owner)).toEqual([[], ['Tea room']]);
});
