import { dispatchWithRetry } from 'chatlane';
import { createTestHost, intakeContext, outboundContext, runStep } from 'chatlane/testing';
import { describe, expect, it, vi } from 'vitest';
import { startedChannel } from '../support/channel.js';

/** The context that a real channel gives its first step. */
async function realContext(side) {
  const step = vi.fn();
  const { deliver, send } = await startedChannel({ edit: (channel) => channel[side].use(step) });
  await (side === 'intake' ? deliver() : send());
  return step.mock.calls[0][0];
}

describe('intakeContext', () => {
  it("matches a real channel's context", async () => {
    const [real, ctx] = [await realContext('intake'), intakeContext()];

    expect(Object.keys(ctx)).toEqual(expect.arrayContaining(Object.keys(real)));
    expect(ctx.payload).toEqual(real.payload);
  });

  it('takes a part of a message, and keeps the other defaults', () => {
    const ctx = intakeContext({ adapter: 'slack', event: 'mention', author: { userId: 'U1' }, state: { seen: true } });

    expect(ctx.incoming).toMatchObject({
      threadId: 'slack:group',
      message: { isMention: true, author: { isMe: false } },
    });
    expect(ctx.payload.message).toMatchObject({ text: 'hello', author: { id: 'U1' } });
    expect(ctx.state).toEqual({ seen: true });
  });

  it("runs on its host's clock", () => {
    const [host, plain] = [createTestHost(), intakeContext()];

    expect(intakeContext({ host }).clock).toBe(host.clock);
    expect(plain.clock).toBe(plain.host.clock);
  });

  it('has an agent that subscribes to the channel, whatever its name', async () => {
    const ctx = intakeContext({ channel: { name: 'support' } });
    await runStep(dispatchWithRetry(), ctx);

    expect(ctx.host.runs).toMatchObject([{ channel: 'support' }]);
  });
});

describe('outboundContext', () => {
  it("matches a real channel's context", async () => {
    const [real, ctx] = [await realContext('outbound'), outboundContext()];
    const { message, target, address, maxChars } = real;
    const internal = ['lazySignal', 'onPass', 'onSplit'];
    const members = Object.keys(real.shared).filter((member) => !internal.includes(member));

    expect(Object.keys(ctx)).toEqual(expect.arrayContaining([...members, 'send', 'signal']));
    expect(ctx).toMatchObject({ message, target, address, maxChars });
  });

  it('fits texts to maxChars', () => {
    expect(['ab', 'abc'].map(outboundContext({ maxChars: 2 }).fits)).toEqual([true, false]);
  });

  it('records what a step sends and reports', async () => {
    const [ctx, error] = [outboundContext(), new Error('minor')];
    await ctx.send({ ...ctx.message, body: 'part' });
    await ctx.channel.out({ ...ctx.message, body: 'copy' });
    ctx.report(error);

    expect(ctx.sends.map(({ body }) => body)).toEqual(['part', 'copy']);
    expect(ctx.reported).toEqual([error]);
  });
});
