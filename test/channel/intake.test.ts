import { chat, ValidationError } from 'chatlane';
import { describe, expect, it, vi } from 'vitest';
import { startedChannel, throwing } from '../support/channel.js';

const agents = ['a', 'b'].map((name) => ({ name, channels: [chat.on()] }));

describe('the order of the checks', () => {
  // Each message is wrong in every later way too, so only the first check may show.
  it.each([
    ['own message', { author: { isMe: true, userId: 'stranger' }, id: '', text: '' }, [], []],
    ['ids', { author: { userId: 'stranger' }, id: '', text: '' }, [], ['message id']],
    ['allowMessage', { author: { userId: 'stranger' }, text: '' }, ['allow'], []],
    ['text', { text: '' }, ['allow'], ['no text']],
    ['attachments', { text: 'What is this?', attachments: [{ type: 'image' }] }, ['allow'], ['attachments']],
  ])('stops at: %s', async (_, message, hooks, refusals) => {
    const { deliver, calls, errors, host } = await traced();

    expect(await deliver(message)).toBe(200);
    expect(calls).toEqual(hooks);
    expect(errors.map((error) => error instanceof ValidationError && error.message)).toEqual(
      refusals.map((part) => expect.stringContaining(part)),
    );
    expect(host.runs).toEqual([]);
  });

  it('asks for a conversation last, once for each agent that has one', async () => {
    const { deliver, calls } = await traced();
    await deliver();

    expect(calls).toEqual(['allow', 'invoker', 'conversation', 'conversation']);
  });

  async function traced() {
    const calls = [];
    const parts = await startedChannel({
      agents: [...agents.map((agent) => ({ ...agent, conversation: true })), { name: 'plain', channels: [chat.on()] }],
      allowMessage: ({ message }) => calls.push('allow') && message.author.userId !== 'stranger',
      resolveInvoker: () => calls.push('invoker'),
      platform: { conversationTarget: () => void calls.push('conversation') },
    });
    return { ...parts, calls };
  }
});

it("gives the hooks the chat and the SDK's message, and every run the invoker", async () => {
  const allowMessage = vi.fn(() => true);
  const resolveInvoker = async ({ adapter, message }) => `${adapter}/${message.author.userId}`;
  const { deliver, host } = await startedChannel({ agents, allowMessage, resolveInvoker });
  await deliver({ event: 'mention', threadId: 'test:room:7' });

  expect(allowMessage).toHaveBeenCalledExactlyOnceWith({
    adapter: 'test',
    threadId: 'test:room:7',
    channelId: 'test:room',
    event: 'mention',
    message: expect.objectContaining({ text: 'hello', raw: expect.anything() }),
  });
  expect(host.runs.map(({ invoker }) => invoker)).toEqual(['test/user-1', 'test/user-1']);
});

describe.each(['allowMessage', 'resolveInvoker'])('when %s throws', (hook) => {
  it('answers 503, and the redelivery is stored', async () => {
    const cause = new Error('database down');
    const { deliver, host, errors } = await startedChannel({ [hook]: vi.fn(() => true).mockRejectedValueOnce(cause) });

    expect([await deliver({ id: '1' }), await deliver({ id: '1' })]).toEqual([503, 200]);
    expect(errors).toMatchObject([{ code: 'chat_intake_failed', cause }]);
    expect(host.runs).toHaveLength(1);
  });

  it('a ValidationError, refuses the message', async () => {
    const error = new ValidationError('Unknown account.');
    const { deliver, errors } = await startedChannel({ [hook]: throwing(error) });

    expect(await deliver()).toBe(200);
    expect(errors).toEqual([error]);
  });
});

it.each([
  { threadId: 'test:direct-secret\n' },
  { threadId: `test:direct-${'secret'.repeat(40)}` },
  { id: 'secret\0' },
  { author: { userId: 'secret'.repeat(200) } },
])('refuses malformed ids, and quotes neither them nor the text (%#)', async (message) => {
  const { deliver, errors } = await startedChannel();

  expect(await deliver({ ...message, text: 'secret' })).toBe(200);
  expect(errors).toEqual([expect.any(ValidationError)]);
  expect(errors[0].stack).not.toContain('secret');
});

it('refuses a thread id that the adapter cannot read, and drops its error', async () => {
  const { deliver, adapter, errors } = await startedChannel();
  adapter.channelIdFromThreadId = throwing(new Error('Invalid thread: secret'));

  expect(await deliver()).toBe(200);
  expect(errors).toEqual([expect.any(ValidationError)]);
  expect(errors[0].stack).not.toContain('secret');
});

describe('storing', () => {
  it('makes one run per agent of a message that comes three times', async () => {
    const { deliver, host, errors } = await startedChannel({ agents });

    expect([await deliver({ id: '1' }, { id: '1' }), await deliver({ id: '1' })]).toEqual([200, 200]);
    expect(host.runs.map(({ agent }) => agent)).toEqual(['a', 'b']);
    expect(errors).toEqual([]);
  });

  it("retries on the host's clock, and reports nothing if that works", async () => {
    const { deliver, host, clock, errors } = await startedChannel();
    const [start, times, { dispatch }] = [clock.now(), [], host];
    host.dispatch = (run) => {
      times.push(clock.now() - start);
      return dispatch(run);
    };
    host.fail(2);

    expect(await deliver()).toBe(200);
    expect(times).toEqual([0, 1000, 3000]);
    expect(errors).toEqual([]);
  });

  it('reports an outage once, with the channel, the adapter and the agents', async () => {
    const { deliver, host, errors } = await startedChannel({ agents });
    host.fail(Infinity);
    await deliver('secret');

    expect(errors).toMatchObject([
      {
        code: 'chat_intake_failed',
        message: 'Channel "chat", adapter "test": a message could not be stored for agent "a", "b".',
      },
    ]);
  });

  it('makes one run per agent when the store is down for 4 s and the platform redelivers', async () => {
    const { deliver, host, clock } = await startedChannel({ agents });
    host.fail(Infinity);
    clock.setTimeout(() => host.fail(0), 4000);

    expect([await deliver({ id: '1' }), await deliver({ id: '1' })]).toEqual([503, 200]);
    expect(host.runs.map(({ agent }) => agent)).toEqual(['a', 'b']);
  });

  it('acknowledges no redelivery that comes while a doomed first attempt is retrying', async () => {
    const { channel, adapter, host, clock } = await startedChannel();
    host.fail(Infinity);
    const first = channel.in(adapter.request({ id: '1' }));
    await clock.advance(1500);
    const second = channel.in(adapter.request({ id: '1' }));
    await clock.advance(10_000);

    expect([(await first).status, (await second).status]).toEqual([503, 503]);
  });
});
