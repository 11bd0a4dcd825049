import type { SlackAdapter } from '@chat-adapter/slack';
import { expect, it, vi } from 'vitest';
import { type Bot, startBot } from './support/bot.js';
import { slack } from './support/slack.js';

const participants = ({ adapter, host }: Bot, run: number) =>
  Reflect.get(adapter as SlackAdapter, 'chat')
    .getState()
    .getList(`slack:thread-participants:${host.runs[run]!.input.threadId}`);

it("writes nothing to the Chat's state for a new thread or a link's preview", async () => {
  const bot = await startBot(slack);
  await bot.say({ mention: true });
  const writes = (['set', 'setIfNotExists', 'appendToList', 'subscribe'] as const).map((key) =>
    vi.spyOn(bot.state, key),
  );
  const message = { ts: '1.1', attachments: [{ from_url: 'https://example.com/', title: 'Example' }] };
  await bot.say({ mention: true });
  await bot.say({ chat: 'group', raw: { subtype: 'message_changed', hidden: true, message } });

  expect([bot.host.runs.length, writes.flatMap((write) => write.mock.calls)]).toEqual([2, []]);
});

it('remembers who wrote in the latest 1,000 threads only', async () => {
  const bot = await startBot(slack);
  for (let thread = 0; thread <= 1000; thread++) await bot.say({ mention: true });

  expect([await participants(bot, 0), await participants(bot, 1)]).toEqual([[], ['UADA']]);
});
