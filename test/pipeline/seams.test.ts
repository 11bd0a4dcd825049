import { allowMessage, chat, compose, excerpt, splitMessage } from 'chatlane';
import { createBot } from 'chatlane/bot';
import { createTestBot, intakeContext } from 'chatlane/testing';
import { describe, expect, it } from 'vitest';
import { gate, startedChannel } from '../support/channel.js';

describe('ctx.allowed', () => {
  const pass = (_, next) => next();

  it.each([
    ['in front of the gate', (intake, look) => intake.use(look), { before: false, after: true }],
    ['behind it', (intake, look) => intake.after('allowMessage', look), { before: true, after: true }],
    ['with no gate', (intake, look) => intake.remove('allowMessage').use(look), { before: true, after: true }],
    ['as the gate', (intake, look) => intake.replace('allowMessage', look), { before: false, after: true }],
    [
      'behind a replaced gate',
      (intake, look) => intake.replace('allowMessage', pass).after('allowMessage', look),
      { before: true, after: true },
    ],
    [
      'later in a group that is the gate',
      (intake, look) => intake.replace('allowMessage', compose([pass, look])),
      { before: true, after: true },
    ],
    [
      'in front of a gate that says no',
      (intake, look) => intake.use(look).replace('allowMessage', compose([pass, allowMessage(() => false)])),
      { before: false, after: false },
    ],
  ])('%s', async (_, place, expected) => {
    const seen = {};
    const look = async (ctx, next) => {
      seen.before = ctx.allowed;
      await next();
      seen.after = ctx.allowed;
    };
    await (await startedChannel({ edit: ({ intake }) => place(intake, look) })).deliver();

    expect(seen).toEqual(expected);
  });

  it('stays false while the gate decides, though a step in front calls next() late', async () => {
    let allowed;
    const late = gate<() => Promise<void>>();
    const leaveEarly = (_, next) => {
      void next();
      setImmediate(() => late.open(next));
    };
    const decide = async (ctx) => {
      void (await late.opened)();
      allowed = ctx.allowed;
    };
    const edit = ({ intake }) => intake.use(leaveEarly).replace('allowMessage', decide);
    await (await startedChannel({ edit })).deliver();

    expect(allowed).toBe(false);
  });

  it('is true in a unit test, unless that says otherwise', () => {
    expect(intakeContext().allowed).toBe(true);
    expect(intakeContext({ allowed: false }).allowed).toBe(false);
  });
});

it("says whether an agent listens, by the payload's event as it is now", () => {
  const ctx = intakeContext({ event: 'message', host: { agents: [{ name: 'a', channels: [chat.on()] }] } as never });
  expect(ctx.subscribed).toBe(false);

  ctx.payload.event = 'mention';
  expect(ctx.subscribed).toBe(true);
});

it("gives keys that survive a redelivery, the plain one being the runs'", async () => {
  const keys = [];
  const edit = ({ intake }) => intake.use(({ key }, next) => (keys.push([key(), key('mine')]), next()));
  const { deliver, host } = await startedChannel({ edit });
  for (const id of ['1', '1', '2']) await deliver({ id });

  expect(keys[1]).toEqual(keys[0]);
  expect(new Set(keys.flat()).size).toBe(4);
  expect(keys[0][0]).toBe(host.runs[0]!.idempotencyKey);
});

describe('ctx.earlier()', () => {
  /** The message "slow" is stored, and then stays in the stack until `slow` opens. */
  async function start() {
    const [slow, answers] = [gate(), {}];
    const step = async (ctx, next) => {
      const { text } = ctx.payload.message;
      if (text.startsWith('asks')) answers[text] = await ctx.earlier();
      await next();
      if (text === 'slow') await slow.opened;
    };
    const { adapter, clock } = await startedChannel({ edit: ({ intake }) => intake.use(step) });
    for (const text of ['slow', 'quick', 'asks']) void adapter.receive(text);
    await adapter.receive({ text: 'asks elsewhere', threadId: 'test:direct-2' });
    await clock.advance(0);
    return { slow, answers, clock };
  }

  it("waits until all of its chat's earlier messages have left the stack", async () => {
    const { slow, answers, clock } = await start();
    expect(answers).toEqual({ 'asks elsewhere': true });
    slow.open();
    await clock.advance(0);

    expect(answers.asks).toBe(true);
  });

  it("gives up at the webhook's timeout", async () => {
    const { slow, answers, clock } = await start();
    await clock.advance(30_000);
    slow.open();

    expect(answers.asks).toBe(false);
  });
});

it('keeps a file that a step made, for the agent to read', async () => {
  const agent = async ({ input, context }) =>
    context.reply(Buffer.from(await context.readFile(input.message.attachments[0].ref)).toString());
  const bot = createTestBot((offline) => createBot({ allowMessage: () => true, agent, ...offline }));
  bot.channel.intake.before('dispatchWithRetry', (ctx, next) => {
    ctx.payload.message.attachments = [{ type: 'file', size: 4, ref: ctx.keepFile(Buffer.from('kept')) }];
    return next();
  });
  await bot.send();

  expect(await bot.replies()).toEqual(['kept']);
  expect(() => intakeContext().keepFile(Buffer.from('x'))).toThrow('keeps no files');
});

it('splits a message with only a limit, the files first and the buttons last', () => {
  const [files, buttons] = [[{ name: 'a', data: new Uint8Array(1) }], [{ id: 'ok', label: 'OK' }]];

  expect([...splitMessage({ title: 'Hi', body: 'one two three four', files, buttons }, { maxChars: 11 })]).toEqual([
    { title: 'Hi', body: 'one two', files },
    { body: 'three four', buttons },
  ]);
});

it.each([
  [12, 'abcde… [cut]'],
  [3, '… [cut]'],
])('cuts a quote to %i characters, or to its mark', (maxChars, text) => {
  expect(excerpt({ text: 'abcdefghijklmnop' }, maxChars)).toEqual({ text });
});
