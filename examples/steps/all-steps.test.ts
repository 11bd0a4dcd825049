import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ChatError, chat } from 'chatlane';
import { defineAgent } from 'chatlane/engine';
import { createTestBot } from 'chatlane/testing';
import { expect, it, onTestFinished, vi } from 'vitest';
import { addAllSteps } from './all-steps.js';

it('reads a file back in parts, through a rate limit, and deals with a bot and a file that is too large', async () => {
  const folder = await mkdtemp(join(tmpdir(), 'chatlane-'));
  const lines: string[] = [];
  for (const level of ['info', 'warn'] as const)
    vi.spyOn(console, level).mockImplementation((line) => lines.push(line));
  const reader = defineAgent({
    name: 'reader',
    channels: [chat.on()],
    run: async ({ input, context }) => {
      const body = await readFile(join(folder, input.message.attachments![0]!.ref as string), 'utf8');
      await context.channels.findOneOrFail('chat').emit({ body });
    },
  });
  const bot = createTestBot({ agents: [reader] });
  addAllSteps(bot.channel, folder);
  onTestFinished(async () => {
    await bot.engine.stop();
    await rm(folder, { recursive: true });
    vi.restoreAllMocks();
  });
  const pages = ['a'.repeat(4000), 'b'.repeat(4000)];

  await bot.send({ author: { isBot: true } });
  await bot.send({ attachments: [{ type: 'video', size: 6_000_000 }] });
  await expect.poll(() => bot.adapter.posts).toHaveLength(1);
  bot.adapter.fail(1, new ChatError('chat_request', 'Slow down.', { retryAfterMs: 2000, mayBeDelivered: false }));
  await bot.send({ text: '', attachments: [{ type: 'file', data: Buffer.from(pages.join('\n')) }] });
  await vi.waitFor(async () => {
    await bot.clock.advance(1000);
    expect(bot.adapter.posts).toHaveLength(3);
  }, 10_000);

  expect(await bot.replies()).toEqual(['I can read text, and files of up to 5 MB.', ...pages]);
  expect(lines.map((line) => /outcome=(\w+)/.exec(line)?.[1])).toEqual([
    'skipped',
    'refused',
    'sent',
    'accepted',
    'sent',
  ]);
});
