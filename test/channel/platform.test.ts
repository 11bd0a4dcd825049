import { chat } from 'chatlane';
import { describe, expect, it, vi } from 'vitest';
import { failureOf, gate, startedChannel, throwing } from '../support/channel.js';

const agents = [
  { name: 'assistant', conversation: true, channels: [chat.on()] },
  { name: 'plain', channels: [chat.on()] },
];
const room = { account: 'team', chat: 'room', audience: 'room:1', text: 'hi' };

it('calls every hook on a class instance that keeps state in its fields', async () => {
  class Platform {
    calls = [];
    online() {
      return this.calls.push('online') > 0;
    }
    prepare() {
      this.calls.push('prepare');
      return async () => this.calls.push('post');
    }
    conversationTarget() {
      this.calls.push('conversationTarget');
      return room;
    }
  }
  const platform = new Platform();
  const { deliver, send, adapter } = await startedChannel({ platform, agents });
  await deliver();
  await send();

  expect(platform.calls).toEqual(['conversationTarget', 'prepare', 'online', 'post']);
  expect(adapter.posts).toEqual([]);
});

it('keeps the default for a hook that is missing', async () => {
  const { deliver, send, adapter, host } = await startedChannel({ platform: { online: () => true }, agents });
  await deliver();
  await send();

  expect(host.runs[0].conversation.audience).toBe('direct:user-1');
  expect(adapter.posts).toHaveLength(1);
});

describe('online', () => {
  it.each([false, Promise.resolve(false)])('refuses a send while it answers %s', async (offline) => {
    const { send, adapter } = await startedChannel({
      platform: { online: vi.fn(() => true).mockReturnValueOnce(offline) },
    });

    await expect(send('first')).rejects.toMatchObject({ code: 'chat_request', mayBeDelivered: false });
    await send('second');
    expect(adapter.posts).toMatchObject([{ text: 'second' }]);
  });

  it('is not asked once the channel is stopping, even for a send that began earlier', async () => {
    const [online, held] = [vi.fn(() => true), gate()];
    const edit = ({ outbound }) => outbound.use((_, next) => held.opened.then(next));
    const { channel, send } = await startedChannel({ platform: { online }, edit });
    const failure = failureOf(send());
    const stopped = channel.stop();
    held.open();
    await stopped;

    expect(await failure).toMatchObject({ code: 'chat_request', mayBeDelivered: false });
    expect(online).not.toHaveBeenCalled();
  });
});

describe('prepare', () => {
  it('gets the chat, the rendered text and the same key on a retry', async () => {
    const post = vi.fn().mockRejectedValueOnce(new Error('socket closed'));
    const prepare = vi.fn(() => post);
    const { channel, address } = await startedChannel({ platform: { prepare } });
    const send = () => channel.out({ kind: 'message', key: 'key', title: 'Title', body: '@everyone' }, address);

    await expect(send()).rejects.toMatchObject({ code: 'chat_request' });
    await send();
    const input = { adapter: 'test', threadId: 'test:direct', text: 'Title\n\n@everyone', key: 'key' };
    expect(prepare.mock.calls).toEqual([[input], [input]]);
    expect(post).toHaveBeenCalledTimes(2);
  });

  it('is not called for a wrong address or a message that does not render', async () => {
    const prepare = vi.fn();
    const { channel, send } = await startedChannel({ platform: { prepare } });

    await expect(channel.out({ kind: 'message', key: 'key', body: 'hi' }, 'wrong')).rejects.toThrow('address');
    await expect(send('x'.repeat(5000))).rejects.toThrow('limit');
    expect(prepare).not.toHaveBeenCalled();
  });

  it("gives the post a signal that aborts with the send's, and a cancelled post is not reported", async () => {
    const post = vi.fn(
      (signal) => new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason))),
    );
    const { send, clock, errors } = await startedChannel({ platform: { prepare: () => post } });
    const sender = new AbortController();
    const failure = failureOf(send('hi', { signal: sender.signal }));
    await clock.advance(0);
    sender.abort();
    await clock.advance(0);

    expect(await failure).toMatchObject({ code: 'chat_request', mayBeDelivered: true });
    expect(post.mock.calls[0][0].aborted).toBe(true);
    expect(errors).toEqual([]);
  });

  it('has a failure after the deadline reported', async () => {
    const [slow, cause] = [gate(), new Error('socket closed')];
    const { send, clock, errors } = await startedChannel({ platform: { prepare: () => () => slow.opened } });
    await Promise.all([failureOf(send()), clock.advance(30_000)]);
    slow.fail(cause);
    await clock.advance(0);

    expect(errors).toMatchObject([{ code: 'chat_request', cause }]);
  });
});

describe('conversationTarget', () => {
  it.each([room, Promise.resolve(room)])('names the conversation (%#)', async (target) => {
    const conversationTarget = vi.fn(() => target);
    const { deliver, host } = await startedChannel({ platform: { conversationTarget }, agents });
    await deliver();

    expect(host.runs[0].conversation).toEqual(room);
    expect(conversationTarget).toHaveBeenCalledExactlyOnceWith(
      expect.objectContaining({ adapter: 'test' }),
      host.runs[0].input,
    );
  });

  it.each([undefined, { ...room, chat: '' }, { ...room, audience: 7 }, { ...room, text: undefined }])(
    "refuses only that agent's run with %j",
    async (target) => {
      const { deliver, host, errors } = await startedChannel({
        platform: { conversationTarget: () => target },
        agents,
      });

      expect(await deliver()).toBe(200);
      expect(host.runs).toMatchObject([{ agent: 'plain' }]);
      expect(errors).toMatchObject([{ code: 'chat_intake_failed', message: expect.stringContaining('"assistant"') }]);
    },
  );
});

const error = new RangeError('no such room');

describe.each([
  ['throws', throwing(error)],
  ['is async and throws', () => Promise.reject(error)],
])('a hook that %s', (_, hook) => {
  it.each(['prepare', 'online'])('in %s reaches the sender as it is, and nothing goes out', async (name) => {
    const { send, adapter } = await startedChannel({ platform: { [name]: hook } });

    await expect(send()).rejects.toBe(error);
    expect(adapter.posts).toEqual([]);
  });

  it('in conversationTarget fails the message', async () => {
    const { deliver, errors } = await startedChannel({ platform: { conversationTarget: hook }, agents });

    expect(await deliver()).toBe(503);
    expect(errors).toMatchObject([{ code: 'chat_intake_failed', cause: error }]);
  });
});
