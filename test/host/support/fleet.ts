import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Engine } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import { onTestFinished, vi } from 'vitest';
import { startStandIn } from '../../platforms/support/stand-in.js';
import { telegram } from '../../platforms/support/telegram.js';
import { OPTIMIZE_LATE } from '../../support/node-flags.js';
import { compiled } from './compiled.js';
import { until } from './rig.js';
import { tempFolder } from './stores.js';

export type Database = { path: string } | { connectionString: string; schema: string };

/** Bot processes on one database, each restarted when it dies, and the Telegram that talks to them. */
export async function startFleet(
  database: Database,
  size: number,
  options: { agents: string[]; maxAttempts?: number },
) {
  const api = await startStandIn(telegram);
  const log = join(tempFolder(), 'sends.log');
  writeFileSync(log, '');
  const settings = JSON.stringify({ database, api: api.url, log, ...options });
  const bots: { child: ChildProcess; url?: string }[] = [];
  let [stopping, deaths, deliveries] = [false, 0, 0];

  function launch(index: number) {
    const child = fork(compiled('test/host/support/bot-process.ts'), [settings], { execArgv: OPTIMIZE_LATE });
    const bot: (typeof bots)[number] = (bots[index] = { child });
    child.on('message', (url: string) => (bot.url = url));
    child.on('exit', (_, signal) => {
      bot.url = undefined;
      if (stopping || signal !== 'SIGKILL') return;
      deaths++;
      launch(index);
    });
  }

  async function signal({ child }: (typeof bots)[number], name: NodeJS.Signals) {
    if (child.kill(name)) await once(child, 'exit');
  }
  async function stop(name: NodeJS.Signals) {
    stopping = true;
    await Promise.all(bots.map((bot) => signal(bot, name)));
  }
  const ready = () => until(() => bots.every(({ url }) => url), 60_000);

  for (let index = 0; index < size; index++) launch(index);
  onTestFinished(() => stop('SIGKILL'));
  await ready();

  return {
    api,
    deaths: () => deaths,
    sendLog: () => readFileSync(log, 'utf8').split('\n'),
    kill: (index: number) => ready().then(() => signal(bots[index % size]!, 'SIGKILL')),
    /** Delivers a message to one bot after another, until one answers 2xx. */
    async deliver(chat: number, id: number, text: string) {
      const raw = { chat: { id: chat, type: 'private' } };
      const body = JSON.stringify(telegram.event({ id, text, chat: 'direct', from: 'person', raw }, api));
      const init = { method: 'POST', body, headers: telegram.sign(body, { forged: false, attempt: 0 }) };
      await until(async () => {
        const { url } = bots[deliveries++ % size]!;
        return url && (await fetch(`${url}/channels/chat/telegram`, init).catch(() => undefined))?.ok;
      }, 120_000);
    },
    /** Stops the bots in good order, and lists what they stored. */
    async runs() {
      await ready();
      await stop('SIGTERM');
      return listRuns(database);
    },
  };
}

/** Each look opens the store anew, so it looks seldom. */
export function allDone(database: Database, timeout: number) {
  const isDone = async () => (await listRuns(database)).every(({ status }) => status === 'done');
  return vi.waitUntil(isDone, { interval: 500, timeout });
}

export function listRuns(database: Database) {
  const store = 'path' in database ? createSqliteStore(database) : createPostgresStore(database);
  return new Engine({ store, agents: [], channels: [] }).runs.list({ limit: 100_000 });
}
