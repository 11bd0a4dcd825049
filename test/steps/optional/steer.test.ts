import { chat, mergeBursts, steer, summarizeHistory } from 'chatlane';
import { executionContext, runStep } from 'chatlane/testing';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { lastPrompt, modelThat, toolResults, userTexts } from '../../host/support/model.js';
import { KINDS, startBot } from '../../host/support/model-bot.js';
import { until } from '../../host/support/rig.js';
import { describeEachStore } from '../../host/support/stores.js';
import { gate } from '../../support/channel.js';

const WRAPPING = KINDS.filter(([kind]) => kind !== 'an agent with stream');
const NOT_MADE = { type: 'error-text', value: 'This call was held back, and was not made.' };
const done = (name: string) => ({ type: 'text', value: `${name} done` });

/** `release` builds, and then migrates and deploys in one step. `ship` has an approved step first. `build` waits for the test. */
async function start(toAgent, { agent, ...options }: any = {}) {
  const [building, built, calls] = [gate(), gate(), [] as string[]];
  const toolOf = (name: string) => ({
    inputSchema: z.object({}),
    trust: { guardWhenTainted: name === 'promote' },
    async execute() {
      calls.push(name);
      if (name === 'build') await (building.open(), built.opened);
      return `${name} done`;
    },
  });
  const tools = Object.fromEntries(['build', 'migrate', 'deploy', 'promote'].map((name) => [name, toolOf(name)]));
  const plans = { release: [['build'], ['migrate', 'deploy']], ship: [['promote', 'deploy']], again: [['migrate']] };
  const model = modelThat((text, step) =>
    plans[/release|ship|again/.exec(text)?.[0] ?? '']?.[step]?.map((name) => [name, {}]),
  );
  const rig = await startBot({ agent: Object.assign(toAgent({ model, tools }), agent), ...options });
  return Object.assign(rig, {
    model,
    calls,
    endings: async () => (await rig.engine.runs.list()).map(({ status, skipped }) => skipped ?? status),
    /** Sends these while `build` is under way. */
    async interrupt(first, ...later) {
      await rig.send(first);
      await building.opened;
      for (const message of later) await rig.send(message);
      built.open();
      await rig.engine.idle();
    },
  });
}

describe.each(WRAPPING)('%s', (_, toAgent) => {
  describeEachStore((newDatabase) => {
    it('makes no call after a correction, whose run goes on with both', async () => {
      const rig = await start(toAgent, { openStore: newDatabase() });
      await rig.interrupt('release', 'no, use staging');

      expect(rig.calls).toEqual(['build']);
      expect(await rig.endings()).toEqual(['steered', 'done']);
      expect(toolResults(lastPrompt(rig.model))).toEqual([done('build'), NOT_MADE, NOT_MADE]);
      expect(userTexts(lastPrompt(rig.model))).toEqual([
        'release',
        expect.stringContaining('unfinished'),
        'no, use staging',
      ]);
      expect({ texts: rig.texts(), errors: rig.errors }).toEqual({ texts: ['Done.'], errors: [] });
    });

    it('makes an approved call, and shows behind its result what overtook it', async () => {
      const rig = await start(toAgent, { openStore: newDatabase() });
      await rig.say('ship', 'no, use staging');
      await rig.restart();
      await rig.decide('approve');

      const prompt = lastPrompt(rig.model);
      expect(rig.calls).toEqual(['promote']);
      expect(toolResults(prompt)).toEqual([done('promote'), NOT_MADE]);
      expect(prompt.slice(-3).map(({ role }) => role)).toEqual(['tool', 'user', 'user']);
      expect(userTexts(prompt.slice(-2))).toEqual([
        expect.stringContaining('while you were waiting'),
        'no, use staging',
      ]);
      expect({ endings: await rig.endings(), errors: rig.errors }).toEqual({ endings: ['done', 'done'], errors: [] });
    });
  });

  it('shows it behind a denial too, also if that message waits itself', async () => {
    const rig = await start(toAgent);
    await rig.say('ship', 'ship elsewhere');
    await rig.decide('deny');

    expect(userTexts(lastPrompt(rig.model)).at(-1)).toBe('ship elsewhere');
    expect(rig.calls).toEqual([]);
  });

  it('goes on after a wait in which only another member wrote', async () => {
    const rig = await start(toAgent);
    await rig.say({ event: 'mention', text: 'ship' }, { event: 'mention', text: 'no', author: { userId: 'bo' } });
    await rig.decide('approve');

    expect(rig.calls).toEqual(['promote', 'deploy']);
  });

  it('makes an approved call though a correction is queued, and no other', async () => {
    const [correcting, corrected] = [gate(), gate()];
    const edit = ({ execution }) =>
      execution.use(async function slowResume(ctx, next) {
        if (rig.texts().length === 1 && ctx.input.message.text === 'ship') await (correcting.open(), corrected.opened);
        await next();
      });
    const rig = await start(toAgent, { edit });
    await rig.say('ship');
    const deciding = rig.decide('approve');
    await correcting.opened;
    await rig.send('no, use staging');
    corrected.open();
    await deciding;

    expect({ calls: rig.calls, endings: await rig.endings() }).toEqual({
      calls: ['promote'],
      endings: ['steered', 'done'],
    });
  });

  it('gives the last of several corrections each steered turn whole, whatever maxMessages, and no later run', async () => {
    const rig = await start(toAgent, { conversations: { maxMessages: 1 } });
    await rig.interrupt('release', 'again', 'no, use staging');
    expect(await rig.endings()).toEqual(['steered', 'steered', 'done']);
    expect(toolResults(lastPrompt(rig.model))).toEqual([done('build'), NOT_MADE, NOT_MADE, NOT_MADE]);

    await rig.say('thanks');
    expect(userTexts(lastPrompt(rig.model))).toEqual(['thanks']);
  });

  it('keeps the steered turn out of a summary, and across a merged message', async () => {
    const edit = ({ execution }) => execution.use(mergeBursts({ withinMs: 1 })).use(summarizeHistory(() => 'Summary'));
    const rig = await start(toAgent, { conversations: { maxMessages: 2 }, edit });
    let isOver = false;
    const interrupting = rig.interrupt('release', 'no,', 'use staging').then(() => (isOver = true));
    await until(() => rig.clock.advance(1).then(() => isOver));
    await interrupting;

    expect(toolResults(lastPrompt(rig.model))).toEqual([done('build'), NOT_MADE, NOT_MADE]);
  });

  it('does not ask the model again when the steered run is retried', async () => {
    let failures = 1;
    const edit = ({ execution }) =>
      execution.use(async function failOnce(_ctx, next) {
        await next();
        if (failures-- > 0) throw new Error('Again.');
      });
    const rig = await start(toAgent, { edit });
    const interrupting = rig.interrupt('release', 'no, use staging');
    await rig.backingOff(1);
    await rig.clock.advance(1000);
    await interrupting;

    expect(await rig.endings()).toEqual(['steered', 'done']);
    expect(rig.model.doGenerateCalls).toHaveLength(3);
    expect(toolResults(lastPrompt(rig.model))).toEqual([done('build'), NOT_MADE, NOT_MADE]);
  });

  const inGroup = (text: string, more = {}) => ({ event: 'mention', text, threadId: 'test:group:1', ...more });
  it.each([
    ["another member's message", inGroup('stop that', { author: { userId: 'bo' } })],
    ['a message in another thread', inGroup('hello', { threadId: 'test:group:2' })],
    ['a click', inGroup('yes', { interaction: { type: 'action', id: 'yes' } })],
    ['a reaction', inGroup('👍', { interaction: { type: 'reaction', emoji: '👍', added: true, messageId: 'm' } })],
  ])('is not steered by %s', async (_what, later) => {
    const agent = { channels: [chat.on({ interactions: ['action', 'reaction'] })] };
    const rig = await start(toAgent, { agent, channel: { groupMemory: 'channel', approvalUrl: () => '/' } });
    await rig.interrupt(inGroup('release'), later);

    expect(rig.calls).toEqual(['build', 'migrate', 'deploy']);
    expect(await rig.endings()).toEqual(['done', 'done']);
  });

  it('finds a correction behind many messages of others', async () => {
    const rig = await start(toAgent);
    const others = Array.from({ length: 25 }, () => inGroup('hm', { author: { userId: 'bo' } }));
    await rig.interrupt(inGroup('release'), ...others, inGroup('no'));

    expect(rig.calls).toEqual(['build']);
  });

  it('leaves an agent with no memory alone', async () => {
    const rig = await start(toAgent, { agent: { conversation: false } });
    await rig.interrupt('release', 'no, use staging');

    expect(rig.calls).toEqual(['build', 'migrate', 'deploy']);
  });
});

it.each([
  [{}, false],
  [{ approved: true }, true],
  [{ resumed: true as const }, true],
])('can be tested alone (%o is made: %s)', async (call, isMade) => {
  const later = { runId: 'later', receivedAt: 0, input: executionContext({ text: 'no' }).input };
  const ctx = executionContext({ turns: [], laterRuns: [later] });
  await runStep(steer(), ctx);

  expect(await ctx.callTool({ name: 'deploy', ...call })).toBe(isMade);
  expect(ctx.skipped).toBe(isMade ? undefined : 'steered');
});
