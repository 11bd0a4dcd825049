import { dispatchWithRetry, postWithTimeout } from 'chatlane';
import { describe, expect, it } from 'vitest';
import { failureOf, gate, startedChannel } from '../support/channel.js';

const remove = (side, step) => (channel) => channel[side].remove(step);
const replace = (side, name, step) => (channel) => channel[side].replace(name, step);

describe('intake', () => {
  it.each([
    ['skipSelf', { author: { isMe: true } }],
    ['validateIds', { id: '' }],
    ['allowMessage', { author: { userId: 'stranger' } }],
    ['checkText', { text: '', attachments: [{ type: 'image' }] }],
  ])('without %s lets in what that step kept out', async (step, message) => {
    const allowMessage = ({ message }) => message.author.userId !== 'stranger';
    const usual = await startedChannel({ allowMessage });
    const edited = await startedChannel({ allowMessage, edit: remove('intake', step) });
    await usual.deliver(message);
    await edited.deliver(message);

    expect([usual.host.runs.length, edited.host.runs.length]).toEqual([0, 1]);
  });

  it('without resolveInvoker has no invoker', async () => {
    const { deliver, host } = await startedChannel({
      resolveInvoker: () => 'owner',
      edit: remove('intake', 'resolveInvoker'),
    });
    await deliver();

    expect(host.runs[0]).not.toHaveProperty('invoker');
  });

  it('without dispatchWithRetry fails every message, since nothing stores it', async () => {
    const { deliver, host, errors } = await startedChannel({ edit: remove('intake', 'dispatchWithRetry') });

    expect(await deliver()).toBe(503);
    expect(host.runs).toEqual([]);
    expect(errors).toMatchObject([{ message: expect.stringContaining('end of the intake stack') }]);
  });

  it('retries as its replacement of dispatchWithRetry says', async () => {
    const edit = replace('intake', 'dispatchWithRetry', dispatchWithRetry({ delaysMs: [] }));
    const { deliver, host } = await startedChannel({ edit });
    host.fail(1);

    expect(await deliver()).toBe(503);
  });
});

describe('outbound', () => {
  it.each([
    ['render', 'no ctx.text'],
    ['prepare', 'no ctx.post'],
  ])('without %s says what is missing', async (step, problem) => {
    const { send } = await startedChannel({ edit: remove('outbound', step) });

    await expect(send()).rejects.toThrow(problem);
  });

  it('without online posts to a platform that is offline', async () => {
    const { send, adapter } = await startedChannel({
      platform: { online: () => false },
      edit: remove('outbound', 'online'),
    });
    await send();

    expect(adapter.posts).toHaveLength(1);
  });

  it('without postWithTimeout posts nothing', async () => {
    const { send, adapter } = await startedChannel({ edit: remove('outbound', 'postWithTimeout') });
    await send();

    expect(adapter.posts).toEqual([]);
  });

  it('posts what its replacement of render makes', async () => {
    const shout = (ctx, next) => {
      ctx.text = ctx.message.body.toUpperCase();
      return next();
    };
    const { send, adapter } = await startedChannel({ edit: replace('outbound', 'render', shout) });
    await send('hi');

    expect(adapter.posts).toMatchObject([{ text: 'HI' }]);
  });

  it('waits as long as its replacement of postWithTimeout says', async () => {
    const { send, clock } = await startedChannel({
      platform: { prepare: () => () => gate().opened },
      edit: replace('outbound', 'postWithTimeout', postWithTimeout({ timeoutMs: 5 })),
    });
    const [error] = await Promise.all([failureOf(send()), clock.advance(30_000)]);

    expect(error.message).toContain('after 5 ms');
  });
});
