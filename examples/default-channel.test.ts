import { createMemoryState } from '@chat-adapter/state-memory';
import type { StateAdapter } from 'chat';
import { createChatIngressAdapter } from 'chatlane';
import { createTestAdapter } from 'chatlane/testing';
import { expect, it } from 'vitest';
import { createEchoBot } from './default-channel.js';

// The state package brings its own copy of `chat`, whose types TypeScript tells apart from ours.
const state = createMemoryState() as unknown as StateAdapter;

it('echoes an allowed user once, and ignores a stranger', async () => {
  const adapter = createTestAdapter();
  const { channel, engine } = createEchoBot(createChatIngressAdapter(adapter), state, ['ada']);
  await engine.start();

  const hello = { id: '1', text: 'hello', author: { userId: 'ada' } };
  for (const message of [hello, hello, { text: 'let me in' }]) await channel.in?.(adapter.request(message));
  await engine.idle();
  await engine.stop();

  expect(adapter.posts).toEqual([{ threadId: 'test:direct', text: 'hello' }]);
});
