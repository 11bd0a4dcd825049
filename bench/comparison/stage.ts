import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { startStandIn } from '../../test/platforms/support/stand-in.js';
import { listen } from '../support/listen.js';
import { type BotName, bots, type Job, webhookPath } from './bots.js';
import { withScreen } from './screen.js';

/** Long enough for every library's first retry. */
const SETTLE_MS = 4000;
const REDELIVERY_MS = 2000;
const MAX_DELIVERIES = 60;

/** One bot behind a webhook, and its platform. */
export async function createStage(name: BotName) {
  const { platform, start } = bots[name];
  const { api: behaviour, screen } = withScreen(platform);
  const api = await startStandIn(behaviour, () => {});
  const place = { apiUrl: api.url, directory: await mkdtemp(join(tmpdir(), 'chatlane-comparison-')) };
  const seen = { error: false };
  let url: string;
  let stopBot = async () => {};

  /** The webhook's status, or `nothing` if the connection failed. */
  async function deliver(id: number, attempt = 0) {
    const body = JSON.stringify(platform.event({ id, text: `${id}`, chat: 'direct', from: 'person' }, api));
    const headers = { 'content-type': 'application/json', ...platform.sign(body, { forged: false, attempt }) };
    return fetch(url + webhookPath(platform), { method: 'POST', body, headers }).then(
      ({ status }) => `${status}`,
      () => 'nothing',
    );
  }

  return {
    platform,
    api,
    screen,
    seen,
    deliver,

    /** Starts the bot in this process. By default it stores without fail, and echoes. */
    async startBot(job: Partial<Job> = {}) {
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
    },

    /** Starts the bot in a process of its own, with a streamed answer. Returns the way to SIGKILL it. */
    async forkStreamingBot() {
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

    replies: (waitMs = SETTLE_MS) => setTimeout(waitMs).then(() => api.posts.map(({ text }) => text)),

    async close() {
      await stopBot();
      await api.close();
      await rm(place.directory, { recursive: true });
    },
  };
}

export type Stage = Awaited<ReturnType<typeof createStage>>;
