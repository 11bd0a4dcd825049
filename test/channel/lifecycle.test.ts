import { once } from 'node:events';
import { InvalidAgentDefinitionError } from 'chatlane';
import { createTestAdapter, createTestHost } from 'chatlane/testing';
import { describe, expect, it, vi } from 'vitest';
import { failureOf, gate, startedChannel, testChannel, throwing } from '../support/channel.js';

describe('start', () => {
  it('initializes the Chat and then connects; stop undoes both in reverse', async () => {
    const calls = [];
    const adapter = Object.assign(createTestAdapter(), {
      initialize: async () => calls.push('initialize'),
      disconnect: async () => calls.push('shutdown'),
    });
    const { channel } = testChannel(
      { connect: () => calls.push('connect'), disconnect: () => calls.push('disconnect') },
      adapter,
    );
    await channel.stop();
    expect(calls).toEqual([]);
    await channel.start(createTestHost());
    await Promise.all([channel.stop(), channel.stop()]);

    expect(calls).toEqual(['initialize', 'connect', 'disconnect', 'shutdown']);
  });

  it("gives connect the host's clock, and a signal that aborts at the stop", async () => {
    const connect = vi.fn();
    const { channel, clock } = await startedChannel({ connect });
    const [context] = connect.mock.calls[0];

    expect(context.clock).toBe(clock);
    expect(context.signal.aborted).toBe(false);
    await channel.stop();
    expect(context.signal.aborted).toBe(true);
  });

  it('stores a message that arrives while connecting', async () => {
    const adapter = createTestAdapter();
    const { host } = await startedChannel({ adapter, connect: () => adapter.receive() });

    expect(host.runs).toHaveLength(1);
  });

  it.each(['initialize', 'connect'])('rejects when %s fails, and works the next time', async (part) => {
    const [adapter, hooks] = [createTestAdapter(), { connect() {} }];
    vi.spyOn(part === 'connect' ? hooks : adapter, part).mockRejectedValueOnce(new Error('offline'));
    const { channel } = testChannel(hooks, adapter);

    await expect(channel.start(createTestHost())).rejects.toThrow('offline');
    expect((await channel.in(adapter.request())).status).toBe(503);
    await channel.start(createTestHost());
    expect((await channel.in(adapter.request())).status).toBe(200);
    await channel.stop();
  });

  it('refuses a second start', async () => {
    const { channel, host, deliver } = await startedChannel();

    await expect(channel.start(host)).rejects.toThrow('already started');
    expect(await deliver()).toBe(200);
  });

  it.each([undefined, { agents: [] }, { agents: [{ name: 'a b', channels: [] }], dispatch() {} }])(
    'refuses the host %j',
    async (host) => {
      await expect(testChannel().channel.start(host)).rejects.toThrow(InvalidAgentDefinitionError);
    },
  );

  it('works again after a stop, with the new host and the edited stack', async () => {
    const { channel, adapter, host: old } = await startedChannel();
    await channel.stop();
    channel.intake.remove('checkText');
    const host = createTestHost();
    await channel.start(host);
    await adapter.receive('');

    expect([old.runs.length, host.runs.length]).toEqual([0, 1]);
  });
});

describe('stop', () => {
  it('ends a connect that is under way', async () => {
    const disconnect = vi.fn();
    const { channel, adapter, errors } = testChannel({ connect: ({ signal }) => once(signal, 'abort'), disconnect });
    const host = createTestHost();
    const starting = channel.start(host);
    await host.clock.advance(0);
    await Promise.all([channel.stop(), starting]);

    expect(disconnect).toHaveBeenCalledOnce();
    expect((await channel.in(adapter.request())).status).toBe(503);
    expect(errors).toEqual([]);
  });

  it('lets a message finish its retries before disconnecting, and takes nothing new', async () => {
    const disconnect = vi.fn(() => host.runs.length);
    const { channel, adapter, host, clock, send } = await startedChannel({ disconnect });
    host.fail(2);
    const answer = channel.in(adapter.request());
    await clock.advance(0);
    const stopped = channel.stop();

    expect((await channel.in(adapter.request())).status).toBe(503);
    await expect(adapter.receive()).rejects.toMatchObject({ code: 'chat_intake_failed' });
    await expect(send()).rejects.toMatchObject({ code: 'chat_request', mayBeDelivered: false });
    await Promise.all([clock.advance(3000), stopped]);
    expect((await answer).status).toBe(200);
    expect(disconnect).toHaveReturnedWith(1);
    expect([adapter.posts, clock.pending]).toEqual([[], 0]);
  });

  it('waits for a post that is under way', async () => {
    const [post, disconnect] = [gate(), vi.fn()];
    const { channel, clock, send } = await startedChannel({
      disconnect,
      platform: { prepare: () => () => post.opened },
    });
    const sending = send();
    await clock.advance(0);
    const stopped = channel.stop();
    await clock.advance(10_000);
    expect(disconnect).not.toHaveBeenCalled();
    post.open();

    await expect(Promise.all([sending, stopped])).resolves.toEqual([undefined, undefined]);
  });

  it('gives up on a message after 30 s, fails it and aborts its signal', async () => {
    const stuck = vi.fn(() => gate().opened);
    const { channel, adapter, clock, errors } = await startedChannel({ edit: ({ intake }) => intake.use(stuck) });
    const failure = failureOf(adapter.receive());
    const stopped = channel.stop();
    await clock.advance(29_999);
    const [{ signal }] = stuck.mock.calls[0];
    expect([errors, signal.aborted]).toEqual([[], false]);
    await Promise.all([clock.advance(1), stopped]);

    expect(errors).toMatchObject([{ code: 'chat_stop_timeout' }, { code: 'chat_intake_failed' }]);
    expect(await failure).toBe(errors[1]);
    expect(signal.aborted).toBe(true);
  });

  it('gives up on a post after 30 s, and aborts its signal', async () => {
    const post = vi.fn(() => gate().opened);
    const { channel, clock, send } = await startedChannel({ timeoutMs: 600_000, platform: { prepare: () => post } });
    const failure = failureOf(send());
    await clock.advance(0);
    await Promise.all([channel.stop(), clock.advance(30_000)]);

    expect(await failure).toMatchObject({ code: 'chat_request', mayBeDelivered: true });
    expect(post.mock.calls[0][0].aborted).toBe(true);
  });

  it.each([
    ['throws', throwing(new Error('bug')), 'chat_request'],
    ['hangs', () => gate().opened, 'chat_stop_timeout'],
  ])('reports a disconnect that %s, and still shuts the Chat down', async (_, disconnect, code) => {
    const { channel, chat, clock, errors } = await startedChannel({ disconnect });
    const shutdown = vi.spyOn(chat, 'shutdown');
    await Promise.all([channel.stop(), clock.advance(30_000)]);

    expect(errors).toMatchObject([{ code, message: expect.stringContaining('disconnect()') }]);
    expect(shutdown).toHaveBeenCalledOnce();
  });
});
