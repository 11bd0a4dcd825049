import { createTestHost } from 'chatlane/testing';
import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { sleep } from '../../src/core/clock.js';
import { startBot } from '../platforms/support/bot.js';
import { slack } from '../platforms/support/slack.js';
import { gate, until } from '../platforms/support/waiting.js';
import { testChannel } from '../support/channel.js';

/** A started channel on which a message whose text is in `delays` spends that long in a step. */
async function start(delays: Record<string, number> = {}) {
  const { channel, adapter } = testChannel({ webhookTimeoutMs: 5000 });
  channel.intake.use(async ({ payload, clock, signal }, next) => {
    const ms = delays[payload.message.text];
    if (ms) await sleep(clock, ms, signal);
    if (payload.message.text !== 'skipped') await next();
  });
  const host = createTestHost();
  await channel.start(host);
  const receive = (text: string, chat = 'direct') => adapter.receive({ text, threadId: `test:${chat}` });
  return { host, receive, stored: () => host.runs.map(({ input }) => input.message.text) };
}

it('keeps five messages in order while the first write is retried, and lets another chat pass', async () => {
  const { host, receive, stored } = await start();
  host.fail(1);
  for (const text of ['1', '2', '3', '4', '5']) void receive(text);
  await receive('other', 'direct-2');
  expect(stored()).toEqual(['other']);

  await host.clock.advance(1000);

  expect(stored()).toEqual(['other', '1', '2', '3', '4', '5']);
  expect(host.clock.pending).toBe(0);
});

it('lets nothing overtake when a message in between is skipped', async () => {
  const { host, receive, stored } = await start({ slow: 100 });
  for (const text of ['slow', 'skipped', 'fast']) void receive(text);
  await host.clock.advance(100);

  expect(stored()).toEqual(['slow', 'fast']);
});

it('lets a stuck message hold its chat for the webhook timeout, and still stores it', async () => {
  const { host, receive, stored } = await start({ stuck: 60_000 });
  for (const text of ['stuck', '2', '3']) void receive(text);

  await host.clock.advance(4999);
  expect(stored()).toEqual([]);
  await host.clock.advance(1);
  expect(stored()).toEqual(['2', '3']);
  await host.clock.advance(55_000);
  expect(stored()).toEqual(['2', '3', 'stuck']);
});

it('keeps the order behind a stuck message through a retry', async () => {
  const { host, receive, stored } = await start({ stuck: 60_000 });
  for (const text of ['stuck', '2', '3']) void receive(text);
  host.fail(1);
  await host.clock.advance(6000);

  expect(stored()).toEqual(['2', '3']);
});

it("keeps each chat's order whatever its steps take", async () => {
  const message = fc.record({ chat: fc.constantFrom('direct-a', 'direct-b'), ms: fc.nat(900) });
  await fc.assert(
    fc.asyncProperty(fc.array(message), fc.nat(2), async (messages, failures) => {
      const sent = messages.map(({ chat, ms }, index) => ({ chat, ms, text: `${chat} ${index}` }));
      const { host, receive, stored } = await start(Object.fromEntries(sent.map(({ text, ms }) => [text, ms])));
      host.fail(failures);
      for (const { text, chat } of sent) void receive(text, chat);
      await host.clock.advance(4000);

      const byChat = (texts: string[]) => texts.toSorted((a, b) => a.slice(0, 8).localeCompare(b.slice(0, 8)));
      expect(byChat(stored())).toEqual(byChat(sent.map(({ text }) => text)));
      expect(host.clock.pending).toBe(0);
    }),
    { seed: 1, numRuns: 40 },
  );
});

it('keeps the order while Slack looks up a name for the first message', async () => {
  let built = 0;
  const bot = await startBot(slack, { channel: { allowMessage: () => ++built > 0 } });
  const lookUp = gate<undefined>();
  bot.api.intercept('/conversations.info', () => lookUp.opened);
  const first = bot.say('first in <#C1>');
  await until(() => bot.api.calls.some(({ path }) => path.endsWith('/conversations.info')));
  const second = bot.say('second');
  await until(() => built === 1);
  await bot.host.clock.advance(0);
  lookUp.open(undefined);
  await Promise.all([first, second]);

  expect(bot.texts()).toEqual(['first in #general', 'second']);
});

it('keeps nothing for a chat that has gone idle', async () => {
  const { receive } = await start();
  const set = vi.spyOn(Map.prototype, 'set');
  await Promise.all([receive('1', 'direct-idle'), receive('2', 'direct-idle')]);
  const maps = set.mock.contexts.filter((_, call) => /direct-idle/.test(set.mock.calls[call]![0]));
  set.mockRestore();

  expect(new Set(maps)).toEqual(new Set([new Map()]));
});
