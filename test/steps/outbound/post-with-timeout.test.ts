import { ChatError, postWithTimeout } from 'chatlane';
import { outboundContext, runStep } from 'chatlane/testing';
import { describe, expect, it, vi } from 'vitest';
import { failureOf, gate, throwing } from '../../support/channel.js';

const cause = new Error('secret');

it('posts once, records the key, and only then goes on', async () => {
  const ctx = outboundContext({ post: vi.fn(async () => {}) });
  const later = vi.fn(() => ctx.sent.has('key-1'));
  await runStep(postWithTimeout(), ctx, later);

  expect(ctx.post).toHaveBeenCalledOnce();
  expect(later).toHaveReturnedWith(true);
  expect(ctx.clock.pending).toBe(0);
});

it.each([
  [true, 0],
  [false, 1],
])('asks an asynchronous record whether the key was sent (%s)', async (known, posts) => {
  const ctx = outboundContext({ post: vi.fn(), sent: { has: async () => known, add() {} } });

  expect(await runStep(postWithTimeout(), ctx)).toEqual({ calledNext: true });
  expect(ctx.post).toHaveBeenCalledTimes(posts);
});

it.each([
  ['rejects', () => Promise.reject(cause)],
  ['throws', throwing(cause)],
])('fails with chat_request when the post %s', async (_, post) => {
  const ctx = outboundContext({ post });
  const error = await failureOf(runStep(postWithTimeout(), ctx));

  expect(error).toMatchObject({ code: 'chat_request', cause, retryable: true });
  expect(error.message).not.toContain('secret');
  expect(ctx.sent).toEqual(new Set());
  expect(ctx.clock.pending).toBe(0);
});

it('keeps a chat_request that the post itself explains', async () => {
  const error = new ChatError('chat_request', 'Blocked.', { retryable: false, mayBeDelivered: false });

  await expect(runStep(postWithTimeout(), outboundContext({ post: throwing(error) }))).rejects.toBe(error);
});

it('reports a record that fails, and lets the send succeed', async () => {
  const ctx = outboundContext({ post: vi.fn(), sent: { has: () => false, add: () => Promise.reject(cause) } });

  expect(await runStep(postWithTimeout(), ctx)).toEqual({ calledNext: true });
  expect(ctx.reported).toMatchObject([{ cause }]);
});

it('posts nothing once the signal has aborted', async () => {
  const ctx = outboundContext({ post: vi.fn(), signal: AbortSignal.abort() });

  await expect(runStep(postWithTimeout(), ctx)).rejects.toMatchObject({ mayBeDelivered: false });
  expect(ctx.post).not.toHaveBeenCalled();
});

describe('a slow post', () => {
  function start(options?, signal?) {
    const platform = gate();
    const post = vi.fn((_signal) => platform.opened);
    const ctx = outboundContext({ post, signal });
    const failure = failureOf(runStep(postWithTimeout(options), ctx));
    return { ctx, platform, failure, signal: () => post.mock.calls[0][0] };
  }

  it.each([
    [undefined, 30_000],
    [50, 50],
  ])('is aborted at the deadline (timeoutMs: %s)', async (timeoutMs, deadline) => {
    const { ctx, failure, signal } = start({ timeoutMs });
    await ctx.clock.advance(deadline - 1);
    expect(signal().aborted).toBe(false);
    await ctx.clock.advance(1);

    expect(signal().aborted).toBe(true);
    expect(await failure).toMatchObject({ code: 'chat_request', mayBeDelivered: true });
    expect((await failure).message).toContain('may still be delivered');
  });

  it("is aborted with the reason of the send's signal", async () => {
    const sender = new AbortController();
    const { ctx, failure, signal } = start({}, sender.signal);
    await ctx.clock.advance(1);
    sender.abort(cause);

    expect(await failure).toMatchObject({ code: 'chat_request', mayBeDelivered: true, cause });
    expect(signal().reason).toBe(cause);
    expect(ctx.clock.pending).toBe(0);
  });

  it.each([
    ['reported and recorded when it completes', ({ platform }) => platform.open(), ['completed late'], ['key-1']],
    ['reported when it fails', ({ platform }) => platform.fail(cause), ['failed late'], []],
    ['not reported when it cancels', ({ platform, signal }) => platform.fail(signal().reason), [], []],
  ])('is %s after the deadline', async (_, end, reports, keys) => {
    const send = start();
    await send.ctx.clock.advance(30_000);
    end(send);
    await send.ctx.clock.advance(0);

    expect(send.ctx.reported.map(({ message }) => message)).toEqual(
      reports.map((part) => expect.stringContaining(part)),
    );
    expect(send.ctx.sent).toEqual(new Set(keys));
  });
});

it('says which step is missing when there is no post', async () => {
  await expect(runStep(postWithTimeout(), outboundContext())).rejects.toThrow('"prepare"');
});

it.each([0, 1.5, 2 ** 31, '30'])('refuses timeoutMs %j', (timeoutMs) => {
  expect(() => postWithTimeout({ timeoutMs })).toThrow('"timeoutMs"');
});
