import { createMemoryState } from '@chat-adapter/state-memory';
import { Chat, type StateAdapter } from 'chat';
import { chatChannel, createChatIngressAdapter, type RunRequest } from 'chatlane';
import { createTestAdapter } from 'chatlane/testing';
import { expect, it } from 'vitest';
import { type Queue, queueHost, work } from './own-queue.js';

// The state package brings its own copy of `chat`, whose types TypeScript tells apart from ours.
const state = createMemoryState() as unknown as StateAdapter;

it('queues a redelivered message once, and the worker replies', async () => {
  const adapter = createTestAdapter();
  const test = createChatIngressAdapter(adapter);
  const chat = new Chat({ userName: 'bot', adapters: { test }, state, logger: 'silent' });
  const channel = chatChannel({ chat, adapters: [test], allowMessage: () => true });
  const jobs: { id: string; job: RunRequest }[] = [];
  const queue: Queue = { add: async (id, job) => !jobs.some((old) => old.id === id) && jobs.push({ id, job }) > 0 };
  await channel.start(queueHost(channel, queue));

  await adapter.receive({ id: '1', text: 'hello' });
  await adapter.receive({ id: '1', text: 'hello' });
  for (const { id, job } of jobs) await work(channel, id, job);
  await channel.stop();

  expect(adapter.posts).toEqual([{ threadId: 'test:direct', text: 'hello' }]);
});
