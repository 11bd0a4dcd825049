import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { expect, it } from 'vitest';
import { runApp } from '../host/support/program.js';
import { until } from '../host/support/rig.js';
import { tempFolder } from '../host/support/stores.js';
import { startStandIn } from '../platforms/support/stand-in.js';
import { ok, telegram } from '../platforms/support/telegram.js';
import { gate } from '../platforms/support/waiting.js';

/** Telegram's queue, in which a poll confirms, and so deletes, every update below its offset. */
async function setUp() {
  const api = await startStandIn(telegram);
  const folder = tempFolder();
  const queue = { updates: [] as any[], polls: 0 };
  api.intercept('/getUpdates', async ({ body: { offset = 0 } }) => {
    queue.polls++;
    queue.updates = queue.updates.filter(({ update_id }) => update_id >= offset);
    if (queue.updates.length === 0) await setTimeout(20);
    return ok(queue.updates);
  });
  let id = 0;
  return {
    api,
    queue,
    path: join(folder, 'chatlane.sqlite'),
    replies: () => api.posts.map(({ text }) => text),
    say: (...texts: string[]) =>
      queue.updates.push(
        ...texts.map((text) => telegram.event({ id: ++id, text, chat: 'direct', from: 'person' }, api)),
      ),
    /** A message in someone's direct chat, with a file if `text` ends like a file's name. */
    sayAs(person: number, text: string) {
      const file = text.endsWith('.pdf')
        ? { name: text, mimeType: 'application/pdf', bytes: Buffer.from('a') }
        : undefined;
      const raw = { chat: { id: person, type: 'private' }, from: { id: person, is_bot: false, first_name: 'Bo' } };
      api.files.set(`file-${++id}`, Buffer.from('a'));
      queue.updates.push(telegram.event({ id, text, file, raw, chat: 'direct', from: 'person' }, api));
    },
    async start(env = {}) {
      const program = runApp('test/bot/support/polling-bot.ts', { API_URL: api.url, FOLDER: folder, ...env });
      await program.printed(/Started/);
      const kill = (signal: NodeJS.Signals) => {
        program.child.kill(signal);
        return program.ended;
      };
      return Object.assign(kill, { printed: program.printed });
    },
  };
}

it('runs under `chatlane start` with no server, quietly, until SIGTERM', async () => {
  const { start, say, replies } = await setUp();
  const kill = await start();
  say('hello');
  await until(() => replies().length > 0);

  expect(await kill('SIGTERM')).toEqual({ code: 0, output: 'Started, with no HTTP server.\n' });
  expect(replies()).toEqual(['You said: hello']);
});

it('loses nothing when it is killed during a store outage', async () => {
  const { start, say, replies, queue, path } = await setUp();
  const kill = await start();
  // Polling begins with a look at the store, and does not begin in an outage.
  await until(() => queue.polls > 0);
  const outage = new Database(path).exec('BEGIN IMMEDIATE');
  say('one', 'two');
  // By then the next poll would have confirmed them.
  await kill.printed(/polling has paused/);
  await kill('SIGKILL');
  outage.close();
  expect([replies(), queue.updates.length]).toEqual([[], 2]);

  const stop = await start();
  await until(() => replies().length === 2 && queue.updates.length === 0);
  await stop('SIGTERM');
  expect(replies()).toEqual(['You said: one', 'You said: two']);
});

it('keeps a failed message that Telegram no longer has, through a kill', async () => {
  const { start, say, replies, queue } = await setUp();
  const kill = await start({ REFUSE_RUNS: '1' });
  say('one');
  await until(() => queue.updates.length === 0);
  await kill('SIGKILL');
  expect(replies()).toEqual([]);

  const stop = await start();
  await until(() => replies().length > 0, 15_000);
  await stop('SIGTERM');
  expect(replies()).toEqual(['You said: one']);
});

it('answers other chats during a download, and loses nothing of its chat to a kill', async () => {
  const { start, sayAs, replies, queue, api } = await setUp();
  const download = gate<undefined>();
  api.intercept('/getFile', () => download.opened);
  const kill = await start();
  sayAs(7, 'slow.pdf');
  await until(() => queue.updates.length === 0);
  sayAs(7, 'behind it');
  sayAs(8, 'elsewhere');
  await until(() => queue.updates.length === 0 && replies().length > 0);
  sayAs(7, 'last');
  await until(() => queue.updates.length === 0);
  await kill('SIGKILL');
  expect(replies()).toEqual(['You said: elsewhere']);

  download.open(undefined);
  const stop = await start();
  await until(() => replies().includes('You said: last'));
  await stop('SIGTERM');
  const inSlowChat = api.posts.filter(({ chat }) => chat === '7').map(({ text }) => text);
  expect(inSlowChat).toEqual(['You said: slow.pdf', 'You said: behind it', 'You said: last']);
});
