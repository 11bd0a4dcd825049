import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import {
  chat,
  loadThread,
  logger,
  mergeBursts,
  replyOnFailure,
  replyOnRefusal,
  showTyping,
  ValidationError,
} from 'chatlane';
import { createMemoryStore } from 'chatlane/engine';
import { tracing } from 'chatlane/otel';
import { describe, expect, it, vi } from 'vitest';
import { startDesk } from '../../host/chats/support.js';
import { until } from '../../host/support/rig.js';
import { gate, throwing } from '../../support/channel.js';

const REACTION = { interaction: { type: 'reaction', emoji: '👎', added: true, messageId: 'post-0' } } as const;
const BUSY = Object.assign(new Error('Busy.'), { status: 429, retryAfterMs: 40_000 });
const agent = { channels: [chat.on({ interactions: ['reaction'] })] };

/** A started engine with these execution steps, in this order, and spies on what it asks of the platform. */
async function deskWith(steps, options = {}) {
  const desk = await startDesk(createMemoryStore, () => {}, { agent, ...options });
  const gestures = { typing: vi.fn(async () => {}), threadMessages: vi.fn(async () => []) };
  vi.spyOn(desk.channel as any, 'actionsAt').mockReturnValue(gestures);
  await desk.use(...steps);
  return Object.assign(desk, gestures);
}

const cases = {
  'a paused chat': async (desk) => {
    await desk.engine.chats.pause(desk.address);
    await desk.send('hello');
  },
  'a reaction': (desk) => desk.send(REACTION),
};

describe.each(Object.entries(cases))('for %s', (_, arrive) => {
  it('showTyping shows nothing, though it does for the next ordinary message', async () => {
    const finish = gate();
    const slow = vi.fn(() => finish.opened);
    const desk = await deskWith([showTyping(), slow]);
    await arrive(desk);
    await desk.send({ threadId: 'test:direct-2' });
    await until(() => slow.mock.calls.length === 2);
    await desk.clock.advance(1000);
    finish.open();

    expect(desk.typing).toHaveBeenCalledOnce();
  });

  it('replyOnFailure does not apologize, and the failure reaches onError', async () => {
    const failure = new ValidationError('The forward failed.');
    const desk = await deskWith([replyOnFailure('Sorry.'), throwing(failure)]);
    await arrive(desk);
    await desk.engine.idle();

    expect(desk.texts()).toEqual([]);
    expect(desk.errors).toMatchObject([{ cause: failure }]);
  });

  it('replyOnFailure says nothing of a delay', async () => {
    const desk = await deskWith([replyOnFailure('Sorry.', { delayed: 'Soon.' }), throwing(BUSY)]);
    await arrive(desk);
    await desk.backingOff(1);

    expect(desk.texts()).toEqual([]);
  });
});

it('loadThread leaves the fetch to the first run after a pause', async () => {
  const desk = await deskWith([loadThread()]);
  await cases['a paused chat'](desk);
  await desk.engine.idle();
  expect(desk.threadMessages).not.toHaveBeenCalled();

  await desk.engine.chats.resume(desk.address);
  await desk.say('again');
  expect(desk.threadMessages).toHaveBeenCalledOnce();
});

it('mergeBursts passes each message of a paused chat on at once, with its reason', async () => {
  const forwarded: string[] = [];
  const forward = (ctx, next) => {
    forwarded.push(`${ctx.skipped}: ${ctx.input.message.text}`);
    return next();
  };
  const desk = await deskWith([mergeBursts(), forward]);
  await desk.engine.chats.pause(desk.address);
  await desk.channel.in!(desk.adapter.request('one', 'two'));
  await until(() => forwarded.length === 2, 5000).finally(() => desk.advance(1000));

  expect(forwarded).toEqual(['paused: one', 'paused: two']);
});

it('logger and tracing record the run of a paused chat as skipped', async () => {
  const log = { info: vi.fn(), warn: vi.fn(), error: vi.fn() };
  const exporter = new InMemorySpanExporter();
  const tracerProvider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  const desk = await deskWith([logger({ log }), tracing({ tracerProvider })]);
  await cases['a paused chat'](desk);
  await desk.engine.idle();

  expect(log.info.mock.calls).toMatchObject([[{ outcome: 'skipped', reason: 'paused' }, 'chatlane execution']]);
  expect(exporter.getFinishedSpans()).toMatchObject([
    { attributes: { 'chatlane.outcome': 'skipped', 'chatlane.reason': 'paused' } },
  ]);
  expect(desk.texts()).toEqual([]);
});

it('replyOnRefusal refuses a message aloud, but no reaction', async () => {
  const edit = (channel) => channel.intake.after('allowMessage', replyOnRefusal('No.'));
  const desk = await deskWith([], { edit, conversations: { authorize: () => false } });
  await desk.say(REACTION, 'hello');
  await until(() => desk.texts().length > 0);
  await desk.engine.stop();

  expect(desk.errors).toHaveLength(2);
  expect(desk.texts()).toEqual(['No.']);
});
