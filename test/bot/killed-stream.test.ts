import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { Database } from '../host/support/fleet.js';
import { runProgram } from '../host/support/program.js';
import { until } from '../host/support/rig.js';
import { describePostgres, sql, tempFolder } from '../host/support/stores.js';
import telegram from '../platforms/rich/telegram.js';
import { startStandIn } from '../platforms/support/stand-in.js';

async function leavesOneWholeAnswer(database: Database, afterKill?: () => Promise<unknown>) {
  const { platform, chat } = telegram.create();
  const api = await startStandIn(platform);
  const start = (finishes: boolean) =>
    runProgram('test/bot/support/streaming-bot.ts', [JSON.stringify({ database, api: api.url, finishes })]);

  const first = start(false);
  const [, url] = await first.printed(/Listening on (\S+)\n/);
  const body = JSON.stringify(platform.event({ id: 1, text: 'hi', chat: 'direct', from: 'person' }, api));
  await fetch(`${url}/channels/chat/telegram`, {
    method: 'POST',
    body,
    headers: platform.sign(body, { forged: false, attempt: 0 }),
  });
  await first.printed(/Shown/);
  first.child.kill('SIGKILL');
  await first.ended;
  expect(chat.messages()).toHaveLength(2);

  await afterKill?.();
  start(true);
  await until(() => chat.messages().length === 1);
  expect(chat.messages()).toMatchObject([{ text: 'The whole answer.', bold: ['whole'] }]);
  expect(api.calls.filter(({ path }) => path.endsWith('/sendMessage'))).toHaveLength(2);
}

describe('SQLite', () => {
  it('leaves one whole answer after a SIGKILL in mid-stream', () =>
    leavesOneWholeAnswer({ path: join(tempFolder(), 'runs.sqlite') }));
});

describePostgres('Postgres', (newSchema) => {
  it('leaves one whole answer after a SIGKILL in mid-stream', () => {
    const database = newSchema();
    const endLease = `UPDATE ${database.schema}_queue.job SET heartbeat_on = now() - interval '1h'`;
    return leavesOneWholeAnswer(database, () => sql(database.connectionString, endLease));
  });
});
