import { describe, expect, it, vi } from 'vitest';
import { failureOf, gate, startedChannel, throwing } from '../support/channel.js';

const withSteps = (edit, options = {}) => startedChannel({ ...options, edit: ({ outbound }) => edit(outbound) });
const texts = ({ posts }) => posts.map(({ text }) => text);
const part = (ctx, body) => ({ ...ctx.message, key: `${ctx.message.key}/${body}`, body });
async function sendWords(ctx) {
  for (const word of ctx.message.body.split(' ')) await ctx.send(part(ctx, word));
}

it('fills the context in as the steps run, and runs a last step once the post is out', async () => {
  const seen = [];
  const look = (ctx, next) => {
    seen.push([ctx.text, typeof ctx.post, adapter.posts.length]);
    return next();
  };
  const { send, adapter } = await withSteps((steps) =>
    steps.use(look).after('render', look).after('postWithTimeout', look),
  );
  await send('hi');

  expect(seen).toEqual([
    [undefined, 'undefined', 0],
    ['hi', 'undefined', 0],
    ['hi', 'function', 1],
  ]);
});

it('tells a step the target and what fits', async () => {
  const step = vi.fn();
  const { send, address, channel, clock } = await withSteps((steps) => steps.use(step));
  await send();
  const [ctx] = step.mock.calls[0];

  expect(ctx).toMatchObject({ target: { adapter: 'test', threadId: 'test:direct' }, address, channel, clock });
  expect([ctx.fits('x'.repeat(4096)), ctx.fits('x'.repeat(4097))]).toEqual([true, false]);
});

it('sends a footer that fits, and refuses one that does not', async () => {
  const { send, adapter } = await withSteps((steps) =>
    steps.after('render', (ctx, next) => {
      ctx.text += '!';
      return next();
    }),
  );
  await send('hi');

  await expect(send('x'.repeat(4096))).rejects.toThrow('limit of 4096');
  expect(texts(adapter)).toEqual(['hi!']);
});

it("keeps a step's edits off the caller's message", async () => {
  const { channel, address, adapter } = await withSteps((steps) =>
    steps.use((ctx, next) => {
      ctx.message.body += '!';
      return next();
    }),
  );
  const message = { kind: 'message', key: 'key', body: 'hi' };
  await channel.out(message, address);
  await channel.out(message, address);

  expect(texts(adapter)).toEqual(['hi!', 'hi!']);
});

describe('an error', () => {
  it('reaches the sender as it is, and not onError', async () => {
    const error = new Error('bug');
    const { send, errors } = await withSteps((steps) => steps.after('render', throwing(error)));

    await expect(send()).rejects.toBe(error);
    expect(errors).toEqual([]);
  });

  it('ends at a step that catches it', async () => {
    const { send, adapter } = await withSteps((steps) => steps.use((_, next) => next().catch(() => {})));
    adapter.fail();

    await expect(send()).resolves.toBeUndefined();
  });

  it.each([
    ['next()', (_, next) => void next()],
    ['next().then()', (_, next) => void next().then(() => {})],
    ['next().finally()', (_, next) => void next().finally(() => {})],
    ['ctx.send()', (ctx) => void ctx.send(ctx.message)],
  ])('reaches the sender from a %s that nobody awaited', async (_, step) => {
    const platform = gate();
    const { send, clock } = await withSteps((steps) => steps.use(step), {
      platform: { prepare: () => () => platform.opened },
    });
    const failure = failureOf(send());
    await clock.advance(1000);
    platform.fail(new Error('down'));

    expect(await failure).toMatchObject({ code: 'chat_request' });
  });
});

it.each([
  ['next()', (_, next) => next()],
  ['send()', (ctx) => ctx.send(ctx.message)],
])('ignores a %s that comes after its step returned, and names the step', async (call, late) => {
  const step = vi.fn();
  const { send, adapter, errors } = await withSteps((steps) => steps.use(step, 'tardy'));
  await send();
  await late(...step.mock.calls[0]);

  expect(adapter.posts).toEqual([]);
  expect(errors).toMatchObject([{ message: expect.stringContaining(`"tardy" called ${call} after`) }]);
});

it('fails a send whose step calls next() twice, and names the step', async () => {
  const { send, adapter } = await withSteps((steps) => steps.use((_, next) => next().catch(next), 'eager'));
  adapter.fail();

  await expect(send()).rejects.toThrow('step "eager" called next() twice. To send again, call ctx.send');
  expect(adapter.posts).toEqual([]);
});

describe('ctx.send', () => {
  it('runs only the later steps, each time on a fresh context', async () => {
    const seen = [];
    const look = (name) => (ctx, next) => {
      seen.push([name, ctx.message.body, ctx.text, ctx.state.last]);
      ctx.state.last = name;
      return next();
    };
    const { send, adapter } = await withSteps((steps) => steps.use(look('above')).use(sendWords).use(look('below')));
    await send('a b');

    expect(seen).toEqual([
      ['above', 'a b', undefined, undefined],
      ['below', 'a', undefined, 'above'],
      ['below', 'b', undefined, 'above'],
    ]);
    expect(texts(adapter)).toEqual(['a', 'b']);
  });

  it('repeats no part that has arrived when a step retries', async () => {
    const retry = (ctx, next) => next().catch(() => ctx.send(ctx.message));
    const failSecondPart = vi.fn((_, next) => {
      if (failSecondPart.mock.calls.length === 2) adapter.fail();
      return next();
    });
    const { send, adapter } = await withSteps((steps) => steps.use(retry).use(sendWords).use(failSecondPart));
    await send('a b c');

    expect(failSecondPart).toHaveBeenCalledTimes(5);
    expect(texts(adapter)).toEqual(['a', 'b', 'c']);
  });

  it("leaves out what the caller's record holds, and adds the rest to it", async () => {
    const { send, adapter } = await withSteps((steps) => steps.use(sendWords));
    const sent = new Set(['key-1/a']);
    await send('a b', { sent });

    expect(texts(adapter)).toEqual(['b']);
    expect([...sent]).toEqual(['key-1/a', 'key-1/b']);
  });
});

it('lets a step destructure its context', async () => {
  const { send, adapter } = await withSteps((steps) =>
    steps.use(({ message, fits, send }) => send({ ...message, body: `${fits(message.body)}` })),
  );
  await send();

  expect(texts(adapter)).toEqual(['true']);
});

it("gives a step, and a post of its own, real signals that abort with the sender's", async () => {
  const signals = [];
  const posting = gate();
  const { send } = await withSteps((steps) =>
    steps.after('prepare', (ctx, next) => {
      ctx.post = (signal) => {
        signals.push(ctx.signal, signal);
        posting.open();
        return new Promise(() => {});
      };
      return next();
    }),
  );
  const sender = new AbortController();
  const failure = failureOf(send('hi', { signal: sender.signal }));
  await posting.opened;
  sender.abort('enough');
  await failure;

  expect(signals).toEqual([expect.any(AbortSignal), expect.any(AbortSignal)]);
  expect(signals.map(({ reason }) => reason)).toEqual(['enough', 'enough']);
});

it("aborts a step's signal when a stopping channel no longer waits for the send", async () => {
  const step = vi.fn((_ctx) => new Promise<void>(() => {}));
  const { send, channel, clock } = await withSteps((steps) => steps.use(step));
  const failure = failureOf(send());
  await Promise.all([channel.stop(), clock.advance(30_000)]);

  expect(await failure).toMatchObject({ mayBeDelivered: true });
  expect(step.mock.calls[0][0].signal.aborted).toBe(true);
});
