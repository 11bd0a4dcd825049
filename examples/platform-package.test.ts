import { createMemoryState } from '@chat-adapter/state-memory';
import type { StateAdapter } from 'chat';
import { createChatIngressAdapter } from 'chatlane';
import { createTestAdapter, createTestHost } from 'chatlane/testing';
import { expect, it, vi } from 'vitest';
import { roomChannel } from './platform-package.js';

// The state package brings its own copy of `chat`, whose types TypeScript tells apart from ours.
const state = createMemoryState() as unknown as StateAdapter;

it('names conversations, and posts through its client while that is connected', async () => {
  const client = { connected: true, open: vi.fn(), close: vi.fn(), send: vi.fn() };
  const adapter = createTestAdapter({ name: 'room' });
  const channel = roomChannel(createChatIngressAdapter(adapter), client, { state, allowMessage: () => true });
  const host = createTestHost({ agents: [{ name: 'assistant', conversation: true, channels: [channel.on()] }] });
  const post = (threadId: string) =>
    channel.out({ kind: 'message', key: 'key-1', body: 'hi' }, channel.to({ adapter: 'room', threadId }));
  await channel.start(host);

  await adapter.receive({ event: 'mention', threadId: 'room:lobby' });
  await post('room:lobby');
  await expect(post('room:announcements')).rejects.toThrow('read-only');
  client.connected = false;
  await expect(post('room:lobby')).rejects.toThrow('offline');
  await channel.stop();

  expect(host.runs).toMatchObject([{ conversation: { account: 'team', audience: 'room:room:lobby' } }]);
  expect(client.send).toHaveBeenCalledExactlyOnceWith(
    { room: 'room:lobby', text: 'hi', id: 'key-1' },
    expect.any(AbortSignal),
  );
  expect(client.open).toHaveBeenCalledBefore(client.close);
});
