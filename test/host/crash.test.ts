import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { allDone, type Database, startFleet } from './support/fleet.js';
import { until } from './support/rig.js';
import { describePostgres, tempFolder } from './support/stores.js';

const { chats, perChat, kills } =
  process.env.CRASH_TEST === 'full' ? { chats: 50, perChat: 40, kills: 12 } : { chats: 10, perChat: 20, kills: 3 };
const AGENTS = ['first', 'second'];
const PATIENCE_MS = 600_000;

const range = (length: number) => Array.from({ length }, (_, index) => index + 1);
const count = (lines: string[], line: string) => lines.filter((other) => other === line).length;
const newFile = () => ({ path: join(tempFolder(), 'runs.sqlite') });

async function survivesKills(database: Database, processes: number) {
  const fleet = await startFleet(database, processes, { agents: AGENTS });
  const textsOf = (chat: number) => range(perChat).map((number) => `${chat}-${number}`);
  const expected = AGENTS.flatMap((agent) =>
    range(chats).map((chat) => textsOf(chat).map((text) => `${agent} ${text}`)),
  );
  const total = expected.flat().length;
  const posted = () => fleet.api.posts.map(({ text }) => text);
  let [lastId, acknowledged] = [0, 0];

  const talking = range(chats).map(async (chat) => {
    for (const text of textsOf(chat)) await fleet.deliver(chat, ++lastId, text).then(() => acknowledged++);
  });
  // Spread over the work, so that kills meet both intake and runs.
  for (const kill of range(kills)) {
    const due = (kill / (kills + 2)) * (chats * perChat + total);
    await until(() => acknowledged + fleet.api.posts.length >= due, PATIENCE_MS);
    await fleet.kill(kill);
  }
  await Promise.all(talking);
  await until(() => new Set(posted()).size === total, PATIENCE_MS);
  // A dead Postgres worker's last runs may have replied and still be leased.
  if (!('path' in database)) await allDone(database, PATIENCE_MS);
  const runs = await fleet.runs();
  const [replies, log] = [posted(), fleet.sendLog()];

  expect(fleet.deaths()).toBe(kills);
  expect(runs.map(({ agent, input, status }) => `${agent} ${input.message.text} ${status}`).sort()).toEqual(
    expected.flatMap((lane) => lane.map((reply) => `${reply} done`)).sort(),
  );
  for (const lane of expected) {
    const inLane = replies.filter((reply) => lane.includes(reply));
    expect(inLane.filter((reply, index) => reply !== inLane[index - 1])).toEqual(lane);
  }
  const killsInsideSend = (reply: string) => count(log, `start ${reply}`) - count(log, `end ${reply}`);
  expect(expected.flat().filter((reply) => count(replies, reply) > 1 + killsInsideSend(reply))).toEqual([]);
  console.info(`${runs.length} runs, ${kills} kills, ${replies.length - total} replies repeated`);
}

describe('SQLite', { timeout: PATIENCE_MS }, () => {
  it('finishes every acknowledged message once and in order, while it is killed', () => survivesKills(newFile(), 1));

  it('fails a run that kills its process each time, and no other', async () => {
    const fleet = await startFleet(newFile(), 1, { agents: ['agent'], maxAttempts: 3 });
    await fleet.deliver(1, 1, 'poison');
    await fleet.deliver(1, 2, 'next');
    await until(() => fleet.api.posts.length > 0, PATIENCE_MS);

    expect(await fleet.runs()).toMatchObject([
      { status: 'failed', attempts: 3, error: expect.stringContaining('process died') },
      { status: 'done' },
    ]);
    expect(fleet.deaths()).toBe(3);
  });
});

describePostgres('Postgres', (newSchema) => {
  it(
    'finishes every acknowledged message once and in order, while two workers are killed',
    {
      timeout: PATIENCE_MS,
    },
    () => survivesKills(newSchema(), 2),
  );
});
