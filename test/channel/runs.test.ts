import { chat, ValidationError } from 'chatlane';
import { describe, expect, it, vi } from 'vitest';
import { startedChannel } from '../support/channel.js';

// Hosts keep these values. A change would turn every redelivery into a second run, and orphan stored addresses.
it('dispatches a run in the stored format', async () => {
  const { deliver, host } = await startedChannel();
  const dispatch = vi.spyOn(host, 'dispatch');
  await deliver({ id: '42', text: 'hi', threadId: 'test:direct:7' });

  expect(dispatch.mock.calls[0][0]).toStrictEqual({
    agent: 'agent',
    channel: 'chat',
    subscriptionId: 'chat:direct,mention',
    address: 'chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Q6NyJd',
    idempotencyKey: '1dbed36afe0db9733074e24453d9700566ea5c29c8e0b48f9ce8fbec9c69300b',
    concurrency: { key: 'chat:chat:WyJ0ZXN0IiwidGVzdDpkaXJlY3Q6NyJd', maxRuns: 1 },
    taint: ['channel:chat'],
    input: {
      adapter: 'test',
      event: 'direct',
      threadId: 'test:direct:7',
      channelId: 'test:direct',
      message: {
        id: '42',
        text: 'hi',
        author: { id: 'user-1', name: 'Test User' },
        sentAt: '2030-01-01T00:00:00.000Z',
      },
    },
  });
});

it('falls back to the user name, and leaves out a name or date that is missing', async () => {
  const { deliver, host } = await startedChannel();
  await deliver(
    { author: { fullName: '' } },
    { id: '2', author: { fullName: '', userName: '' }, sentAt: new Date(Number.NaN) },
  );

  expect(host.runs[0].input.message.author.name).toBe('user');
  expect(host.runs[1].input.message).toStrictEqual({ id: '2', text: 'hello', author: { id: 'user-1' } });
});

it('gives each chat a concurrency key of its own', async () => {
  const { deliver, host } = await startedChannel({
    agents: [{ name: 'a', channels: [chat.on({ concurrencyMaxRuns: 3 })] }],
  });
  await deliver({}, { author: { userId: 'user-2' } });
  await deliver({ threadId: 'test:direct-2' });
  const [first, second, elsewhere] = host.runs.map(({ concurrency }) => concurrency);

  expect(first.maxRuns).toBe(3);
  expect(second).toEqual(first);
  expect(elsewhere.key).not.toBe(first.key);
});

it.each([
  [{ name: 'support' }, ['channel:support']],
  [{ untrusted: false }, []],
])('with %j taints every run %j', async (options, taint) => {
  const channels = [{ ...chat.on(), channel: options.name ?? 'chat' }];
  const agents = [true, false].map((conversation) => ({ name: `${conversation}`, conversation, channels }));
  const { deliver, host } = await startedChannel({ ...options, agents });
  await deliver();

  expect(host.runs.map((run) => run.taint)).toEqual([taint, taint]);
});

describe('an agent with conversation', () => {
  const agents = [{ name: 'assistant', conversation: true, channels: [chat.on()] }];

  it("has the author's memory in a direct chat, and no concurrency key", async () => {
    const { deliver, host } = await startedChannel({ agents });
    await deliver('hi');

    expect(host.runs[0].conversation).toEqual({
      account: 'test',
      chat: 'test:direct',
      audience: 'direct:user-1',
      text: 'hi',
    });
    expect(host.runs[0]).not.toHaveProperty('concurrency');
  });

  it('has one memory per group, whatever the thread or author, under the account alias', async () => {
    const { deliver, host } = await startedChannel({ agents, account: 'team' });
    await deliver(
      { event: 'mention', threadId: 'test:room:1' },
      { event: 'mention', threadId: 'test:room:2', author: { userId: 'user-2' } },
    );
    const group = { account: 'team', chat: 'test:room', audience: 'group:test:room', text: 'hello' };

    expect(host.runs.map(({ conversation }) => conversation)).toEqual([group, group]);
  });

  it("gets the adapter's answer and one report when the host denies the conversation", async () => {
    const { deliver, host, errors } = await startedChannel({ agents });
    const cause = new ValidationError('Denied.');
    host.fail(1, cause);

    expect(await deliver()).toBe(200);
    expect(host.runs).toEqual([]);
    expect(errors).toMatchObject([{ code: 'chat_intake_failed', cause }]);
  });
});
