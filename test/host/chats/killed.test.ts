import { join } from 'node:path';
import { Engine } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import { createTestAdapter } from 'chatlane/testing';
import { describe, expect, it, vi } from 'vitest';
import { testChannel } from '../../support/channel.js';
import { allDone, type Database, startFleet } from '../support/fleet.js';
import { echo } from '../support/rig.js';
import { describePostgres, tempFolder } from '../support/stores.js';

const PATIENCE_MS = 200_000;

/** A process dies after `handOver`, after `schedule`, in the reminder's run, and before staff's words are posted. */
async function survivesKills(database: Database, processes: number) {
  const fleet = await startFleet(database, processes, { agents: ['agent'] });
  const { channel } = testChannel({}, createTestAdapter({ name: 'telegram' }));
  const store = 'path' in database ? createSqliteStore(database) : createPostgresStore(database);
  const { chats, runs } = new Engine({ store, agents: [echo], channels: [channel] });
  const addressOf = (chat: number) => channel.to({ adapter: 'telegram', threadId: `telegram:${chat}` });
  const lines = async (chat: number) =>
    (await chats.transcript(addressOf(chat))).map(({ from, text }) => `${from}: ${text}`);
  const posted = (chat: number) =>
    fleet.api.posts.filter((post) => `${post.chat}` === `${chat}`).map(({ text }) => text);
  const settled = () => allDone(database, PATIENCE_MS);

  await fleet.deliver(1, 1, 'human');
  await fleet.deliver(2, 2, 'remind');
  // One for each worker.
  await fleet.deliver(1, 3, 'anyone?');
  await fleet.deliver(1, 4, 'hello?');
  // Staff's words do not wait for a goodbye that a kill has held up, and until that is on record a kill can repeat it.
  const hasSaidGoodbye = async () => (await lines(1)).includes('bot: agent human');
  await vi.waitUntil(hasSaidGoodbye, { interval: 500, timeout: PATIENCE_MS });
  for (const _ of [1, 2]) await chats.say(addressOf(1), 'Grace here.', { key: 'k', by: 'Grace' });
  await settled();
  expect(await chats.paused()).toMatchObject([{ address: addressOf(1) }]);
  await chats.resume(addressOf(1));
  await fleet.deliver(1, 5, 'thanks');
  await settled();

  expect(fleet.deaths()).toBeGreaterThanOrEqual(3);
  expect(fleet.sendLog().filter((line) => line.startsWith('died'))).toHaveLength(4);
  // A kill may also fall inside the other chat's post, which is then repeated at once.
  const once = (texts: string[]) => texts.filter((text, index) => text !== texts[index - 1]);
  expect(once(posted(1))).toEqual(['agent human', 'Grace here.', 'agent thanks']);
  expect(once(posted(2))).toEqual(['agent remind', 'agent due']);
  expect((await lines(1)).filter((line) => !line.startsWith('person'))).toEqual([
    'bot: agent human',
    'staff: Grace here.',
    'bot: agent thanks',
  ]);
  expect(await lines(2)).toEqual(['person: remind', 'bot: agent remind', 'bot: agent due']);
  expect((await runs.list()).map(({ input, skipped }) => `${input.message.text} ${skipped ?? 'ran'}`).sort()).toEqual([
    'Grace here. ran',
    'anyone? paused',
    'due ran',
    'hello? paused',
    'human ran',
    'remind ran',
    'thanks ran',
  ]);
}

describe('SQLite', { timeout: PATIENCE_MS }, () => {
  it('pauses, says and reminds once, while it is killed', () =>
    survivesKills({ path: join(tempFolder(), 'runs.sqlite') }, 1));
});

describePostgres('Postgres', (newSchema) => {
  it('pauses, says and reminds once, while two workers are killed', { timeout: PATIENCE_MS }, () =>
    survivesKills(newSchema(), 2),
  );
});
