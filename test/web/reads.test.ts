import { createPostgresStore } from 'chatlane/postgres';
import { expect, it } from 'vitest';
import { recordStatements } from '../host/support/driver.js';
import { until } from '../host/support/rig.js';
import { describeEachStore, describePostgres } from '../host/support/stores.js';
import { liveText } from '../host/support/stream.js';
import { gate } from '../support/channel.js';
import { startWeb } from './support.js';

const ASKS_VERSION = /sum\(stamp\)/;
const READS_CHAT = /FROM (\S+\.)?messages WHERE (run|chat) =/;

describeEachStore((newDatabase) => {
  it('answers 304 for one read, until anything that a load shows has changed', async () => {
    let receipt: unknown;
    const site = await startWeb({
      store: newDatabase()(),
      maxAttempts: 1,
      channel: { untrusted: false },
      async agent({ input, context }) {
        if (input.message.text === 'edit') return context.edit(receipt, '2 left');
        if (input.message.text === 'fail') throw new Error('secret');
        if (input.message.text === 'Hi') receipt = await context.reply('3 left');
      },
    });
    const { engine } = site.bot;
    const say = (text: string, id?: string) => site.client('ada', id).sendMessage({ text });
    const changes = {
      'an answer': () => say('Hi'),
      'a message with no answer': () => say('quiet'),
      "an edit by another chat's run": () => say('edit', 'c2'),
      'a failure': () => say('fail'),
      'its dismissal': async () => engine.runs.cancel((await engine.runs.list({ status: 'failed' }))[0]!.id),
      'what intake answers': () => say('/reset'),
      "staff's words": () => engine.chats.say(site.address, 'Hello', { key: 'k' }),
      'a pause': () => engine.chats.pause(site.address),
      'its end': () => engine.chats.resume(site.address),
      'an erasure': () => engine.erase({ adapter: 'web', authorId: 'ada' }),
    };
    let etag = (await site.ask('?id=c1', 'ada')).headers.get('etag');
    const again = () => site.ask('?id=c1', 'ada', { headers: { 'if-none-match': `W/${etag}` } });

    for (const [what, change] of Object.entries(changes)) {
      await change();
      await engine.idle();
      const answer = await again();
      expect(answer.status, what).toBe(200);
      etag = answer.headers.get('etag');
      expect((await again()).status, what).toBe(304);
    }
    const reads = recordStatements(READS_CHAT);
    await again();
    expect(reads).toHaveLength(1);
  });

  it('says whether there are earlier messages', async () => {
    const site = await startWeb({ store: newDatabase()(), web: { rateLimit: false } });
    const hasEarlier = async (more = '') => (await (await site.ask(`?id=c1${more}`, 'ada')).json()).hasEarlier;
    for (let id = 0; id < 50; id++) await (await site.post('Hi', `m${id}`)).text();
    expect(await hasEarlier()).toBeUndefined();

    await (await site.post('Hi', 'last')).text();

    expect(await hasEarlier()).toBe(true);
    expect(await hasEarlier(`&after=${((await site.load())[0]!.metadata as any).cursor}`)).toBeUndefined();
  });
});

it('passes on the text of a run in this process with no read', async () => {
  const live = liveText();
  const site = await startWeb({ agent: ({ context }) => context.reply(live) });
  const client = site.client();
  const sending = client.sendMessage({ text: 'Hi' });
  live.write('a');
  await expect.poll(() => site.updated(client)).toBe('assistant: a');
  const reads = recordStatements(/^SELECT .*FROM messages WHERE (run|chat) =/s);

  for (const text of ['ab', 'abc', 'abcd']) {
    live.write(text.at(-1)!);
    await expect.poll(() => site.updated(client)).toBe(`assistant: ${text}`);
  }

  expect(reads).toEqual([]);
  live.end();
  await sending;
});

it('has another ETag for each text of a stream', async () => {
  const live = liveText();
  const site = await startWeb({ agent: ({ context }) => context.reply(live) });
  const [client, etags] = [site.client(), new Set()];
  const sending = client.sendMessage({ text: 'Hi' });

  for (const text of ['a', 'ab', 'abc']) {
    live.write(text.at(-1)!);
    await expect.poll(() => site.updated(client)).toBe(`assistant: ${text}`);
    etags.add((await site.ask('?id=c1', 'ada')).headers.get('etag'));
  }
  live.end();
  await sending;

  expect(etags.size).toBe(3);
});

describePostgres('on Postgres', (newSchema) => {
  it('asks about all silent streams in one statement, and reads none of their chats', async () => {
    const slow = gate();
    const site = await startWeb({ store: createPostgresStore(newSchema()), agent: () => slow.opened });
    const clients = ['a', 'b', 'c', 'd', 'e'].map((user) => site.client(user));
    for (const client of clients) void client.sendMessage({ text: 'Hi' });
    await until(() => clients.every(({ statuses }) => statuses.length));
    const looks = recordStatements(ASKS_VERSION);
    await until(() => looks.length >= 2);

    const [reads, before] = [recordStatements(/, timeline FROM/), looks.length];
    await until(() => looks.length >= before + 2);
    slow.open();

    expect(reads.length).toBeLessThanOrEqual(clients.length);
    expect(looks.at(-2)!.rows).toHaveLength(clients.length);
  });

  it('resumes and cancels on one worker what the other executes', async () => {
    const [database, live] = [newSchema(), liveText()];
    let isCancelled = false;
    const worker = await startWeb({
      store: createPostgresStore(database),
      async agent({ context }) {
        context.signal.addEventListener('abort', () => ((isCancelled = true), live.end()));
        await context.reply(live);
      },
    });
    await worker.post('Hi');
    live.write('One');
    await until(async () => (await worker.lines()).length === 2);
    const other = await startWeb({ store: createPostgresStore(database) });
    const client = other.client();
    client.messages = await other.load();
    const etag = (await other.ask('?id=c1', 'ada')).headers.get('etag')!;
    expect((await worker.ask('?id=c1', 'ada', { headers: { 'if-none-match': etag } })).status).toBe(304);

    const resuming = client.resumeStream();
    live.write(' two');
    await expect.poll(() => worker.updated(client)).toBe('assistant: One two');
    expect(await (await other.ask('?id=c1', 'ada', { method: 'DELETE' })).json()).toEqual({ cancelled: 1 });
    await resuming;

    expect({ isCancelled, lines: client.lines() }).toEqual({
      isCancelled: true,
      lines: ['user: Hi', 'assistant: One two'],
    });
    expect([...worker.errors, ...other.errors]).toEqual([]);
  });
});
