import type { ChatInstance, WebhookOptions } from 'chat';
import type { ChatChannelOptions } from 'chatlane';
import { createTestAdapter, createTestHost } from 'chatlane/testing';
import { expect, it } from 'vitest';
import { toMessage } from '../../src/testing/message.js';
import { gate } from '../platforms/support/waiting.js';
import { testChannel } from '../support/channel.js';

type Script = (tools: { chat: ChatInstance; waitUntil: NonNullable<WebhookOptions['waitUntil']> }) => unknown;

const message = (id = '1') => toMessage({ text: id }, { adapter: 'test', id });
const handOver = (chat: ChatInstance, id?: string) => chat.processMessage(null as never, 'test:direct', message(id));

/** A started channel on an unknown adapter whose webhook runs `script` and answers 200. */
async function start(script: Script, options: Partial<ChatChannelOptions> = {}) {
  let chat: ChatInstance;
  const adapter = Object.assign(createTestAdapter(), {
    initialize: async (instance: ChatInstance) => void (chat = instance),
    async handleWebhook(_request: Request, { waitUntil }: WebhookOptions = {}) {
      void script({ chat, waitUntil: waitUntil! });
      return new Response('OK');
    },
  });
  const { channel, errors } = testChannel(options, adapter);
  const host = createTestHost();
  await channel.start(host);
  const deliver = (method = 'POST') => {
    const answer: { status?: number } = {};
    const request = new Request('http://localhost/', { method });
    void channel.in!({ request, subpath: 'test' }).then(({ status }) => (answer.status = status));
    return answer;
  };
  return { host, errors, deliver };
}

it.each<[string, Script]>([
  ['handleIncomingMessage', ({ chat }) => chat.handleIncomingMessage(null as never, 'test:direct', message())],
  ['a task', ({ chat, waitUntil }) => waitUntil(new Promise(setImmediate).then(() => handOver(chat)))],
  [
    'a task that another task started',
    ({ chat, waitUntil }) => {
      const inner = () => waitUntil(new Promise(setImmediate).then(() => void handOver(chat)));
      waitUntil(new Promise(setImmediate).then(inner));
    },
  ],
])('answers 503 if a message handed over through %s is not stored', async (_, script) => {
  const { host, deliver } = await start(script);
  host.fail(Infinity);
  const answer = deliver();
  for (let turn = 0; turn < 6; turn++) await host.clock.advance(1000);

  expect(answer.status).toBe(503);
});

it('waits for a task that hands over a second message', async () => {
  const later = gate();
  const { host, deliver } = await start(({ chat, waitUntil }) => {
    void handOver(chat, '1');
    waitUntil(later.opened.then(() => handOver(chat, '2')));
  });
  const answer = deliver();
  await host.clock.advance(0);
  expect(answer.status).toBeUndefined();

  later.open();
  await host.clock.advance(0);

  expect([answer.status, host.runs.length]).toEqual([200, 2]);
});

it("keeps the adapter's answer when a task fails by itself", async () => {
  const { host, errors, deliver } = await start(({ waitUntil }) => waitUntil(Promise.reject(new Error('Typing'))));
  const answer = deliver();
  await host.clock.advance(0);

  expect([answer.status, errors]).toEqual([200, []]);
});

it('answers 503 after webhookTimeoutMs, and says so', async () => {
  const { host, errors, deliver } = await start(({ waitUntil }) => waitUntil(gate().opened), {
    webhookTimeoutMs: 2500,
  });
  const answer = deliver();
  await host.clock.advance(2499);
  expect(answer.status).toBeUndefined();

  await host.clock.advance(1);

  expect(answer.status).toBe(503);
  expect(errors).toMatchObject([{ message: expect.stringContaining('after waiting 2500 ms') }]);
});

it('keeps one failed request from failing another', async () => {
  let requests = 0;
  const { host, deliver } = await start(({ chat }) => handOver(chat, String(++requests)));
  host.fail(3);
  const answers = [deliver(), deliver()];
  await host.clock.advance(3000);

  expect(answers).toEqual([{ status: 503 }, { status: 200 }]);
});

it('takes no message from a GET verification', async () => {
  const { host, errors, deliver } = await start(({ chat }) => handOver(chat), { challenges: ['test'] });
  const answers = [deliver('GET'), deliver('HEAD')];
  await host.clock.advance(0);

  expect(answers).toEqual([{ status: 200 }, { status: 405 }]);
  expect(host.runs).toEqual([]);
  expect(errors).toMatchObject([{ name: 'ValidationError', message: expect.stringContaining('GET verification') }]);
});
