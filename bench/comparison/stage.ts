import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { startStandIn } from '../../test/platforms/support/stand-in.js';
import { listen } from '../support/listen.js';
import { streamedAnswer } from './answer.js';
import { type BotName, bots, isEve, type Job, webhookPath } from './bots.js';
import { textOf, withScreen } from './screen.js';

/** Long enough for every library's first retry, unless the machine is busy. */
const SETTLE_MS = Number(process.env.BENCH_SETTLE_MS ?? 4000);
const REDELIVERY_MS = 2000;
const MAX_DELIVERIES = 60;
/** A message with this id or a higher one comes from a chat of its own. */
export const OWN_CHATS_FROM = 100;

/** One bot behind a webhook, and its platform. */
export async function createStage(name: BotName) {
  const { platform, start } = bots[name];
  const { api: behaviour, screen } = withScreen(platform);
  const api = await startStandIn(behaviour, () => {});
  const place = { apiUrl: api.url, directory: await mkdtemp(join(tmpdir(), 'chatlane-comparison-')) };
  const seen = { error: false };
  let url: string;
  let stopBot = async () => {};

  const ownChat = (id: number) =>
    platform.name === 'slack' ? { channel: `D${id}` } : { chat: { id, type: 'private' } };
  // On Telegram, as the chat shows them after any edits.
  const texts = () =>
    platform.name === 'slack'
      ? api.posts.map(({ text }) => text)
      : [...screen.messages.values()].map((body) => textOf(JSON.parse(body)));

  /** The webhook's status, or `nothing` if the connection failed. */
  async function deliver(id: number, attempt = 0) {
    const raw = id >= OWN_CHATS_FROM ? ownChat(id) : {};
    const body = JSON.stringify(platform.event({ id, text: `${id}`, chat: 'direct', from: 'person', raw }, api));
    const headers = { 'content-type': 'application/json', ...platform.sign(body, { forged: false, attempt }) };
    return fetch(url + webhookPath(platform), { method: 'POST', body, headers }).then(
      ({ status }) => `${status}`,
      () => 'nothing',
    );
  }

  /** Starts the bot, in this process unless it is eve. By default it stores without fail, and echoes. */
  async function startBot(job: Partial<Job> = {}) {
    const { listener, stop } = await start({
      ...place,
      platform,
      store() {},
      think: async (text) => text,
      sendFailed(error) {
        seen.error = true;
        throw error;
      },
      ...job,
    });
    const server = await listen(listener);
    url = server.url;
    stopBot = async () => {
      server.close();
      await stop?.();
    };
  }

  return {
    name,
    platform,
    api,
    screen,
    seen,
    deliver,
    startBot,

    /** Starts the bot in a process of its own, with a streamed answer. Returns the way to SIGKILL it. */
    async forkStreamingBot() {
      if (isEve(name)) return startBot({ think: async () => streamedAnswer() }).then(() => stopBot);
      const child = fork(new URL('streaming-process.ts', import.meta.url), [JSON.stringify({ name, ...place })]);
      const exited = once(child, 'exit');
      stopBot = async () => {
        child.kill('SIGKILL');
        await exited;
      };
      const failed = exited.then(() => Promise.reject(new Error(`${name} did not start.`)));
      [url] = await Promise.race([once(child, 'message'), failed]);
      return stopBot;
    },

    /** Delivers a message until the answer is a 2xx, as a platform does. Returns the answers. */
    async deliverUntilTaken(id: number, beforeRedelivery = () => {}) {
      const answers = [await deliver(id)];
      while (!answers.at(-1)!.startsWith('2') && answers.length < MAX_DELIVERIES) {
        await setTimeout(REDELIVERY_MS);
        beforeRedelivery();
        answers.push(await deliver(id, answers.length));
      }
      return answers;
    },

    replies: (waitMs = 0) => setTimeout(Math.max(waitMs, SETTLE_MS)).then(texts),

    async close() {
      await stopBot();
      await api.close();
      await rm(place.directory, { recursive: true });
    },
  };
}

export type Stage = Awaited<ReturnType<typeof createStage>>;
