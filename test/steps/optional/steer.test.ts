import { setImmediate } from 'node:timers/promises';
import { chat, mergeBursts, steer, summarizeHistory } from 'chatlane';
import { createMemoryStore } from 'chatlane/engine';
import { executionContext, runStep } from 'chatlane/testing';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { startClaude, text, thinking, use } from '../../host/support/claude.js';
import { lastPrompt, modelThat, toolResults, userTexts } from '../../host/support/model.js';
import { KINDS, startBot } from '../../host/support/model-bot.js';
import { source, until } from '../../host/support/rig.js';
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
    async execute(_input, { context }) {
      if (name === 'confirm') for (const body of ['Sure?', 'Really?']) await source(context).approve({ body });
      if (name === 'where') await context.ask({ body: 'Where?' });
      calls.push(name);
      if (name === 'build') await (building.open(), built.opened);
      return `${name} done`;
    },
  });
  const plans = {
    release: [['build'], ['migrate', 'deploy']],
    ship: [['promote', 'deploy']],
    again: [['migrate']],
    where: [['where']],
    check: [['confirm', 'deploy']],
    // What it does once it has been shown this.
    'only promote': [['migrate'], ['promote']],
  };
  const tools = Object.fromEntries(
    Object.values(plans)
      .flat(2)
      .map((name) => [name, toolOf(name)]),
  );
  const model = modelThat((text, step) => {
    const isShown = userTexts(lastPrompt(model)).some((text) => text?.includes('while you were waiting'));
    const plan = text === 'only promote' ? isShown && text : /release|ship|again|check|where$/.exec(text)?.[0];
    return plans[plan || '']?.[step]?.map((name) => [name, {}]);
  });
  const rig = await startBot({ agent: Object.assign(toAgent({ model, tools }), agent), ...options });
  return Object.assign(rig, {
    model,
    calls,
    building,
    built,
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
    await rig.say('ship', 'ship there');
    await rig.decide('deny');

    expect(userTexts(lastPrompt(rig.model)).at(-1)).toBe('ship there');
    expect(rig.calls).toEqual([]);
  });

  describeEachStore((newDatabase) => {
    it('shows it also while that message waits for an answer', async () => {
      const rig = await start(toAgent, { openStore: newDatabase() });
      await rig.say('ship', 'no, ask me where');
      await rig.decide('approve');

      expect(rig.calls).toEqual(['promote']);
      expect(userTexts(lastPrompt(rig.model))).toContain('no, ask me where');
    });
  });

  it('goes on after a wait in which only another member wrote', async () => {
    const rig = await start(toAgent);
    await rig.say({ event: 'mention', text: 'ship' }, { event: 'mention', text: 'no', author: { userId: 'bo' } });
    await rig.decide('approve');

    expect(rig.calls).toEqual(['promote', 'deploy']);
  });

  it('goes on after a wait in which the sender wrote only outside its thread', async () => {
    const rig = await start(toAgent);
    await rig.say({ text: 'ship', threadId: 'test:direct:1' }, 'no');
    await rig.decide('approve');

    expect(rig.calls).toEqual(['promote', 'deploy']);
  });

  it('ends without a failure when it is steered in its last step', async () => {
    const rig = await start(toAgent, { agent: toAgent === WRAPPING[0]![1] && { maxSteps: 2 } });
    await rig.interrupt('release', 'no');

    expect({ texts: rig.texts(), errors: rig.errors }).toEqual({ texts: ['Done.'], errors: [] });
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
    const edit = ({ execution }) =>
      execution.use(mergeBursts({ withinMs: 1 }), 'merge').use(
        summarizeHistory(() => 'Summary'),
        'summarize',
      );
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

  it.each([
    ['a click', inGroup('yes', { interaction: { type: 'action', id: 'yes' } })],
    ['a reaction', inGroup('👍', { interaction: { type: 'reaction', emoji: '👍', added: true, messageId: 'm' } })],
    ["another member's message", inGroup('hm', { author: { userId: 'bo' } })],
  ])('gives the correction the steered turn, though %s is answered first', async (_what, between) => {
    const rig = await start(toAgent, {
      agent: { channels: [chat.on({ interactions: ['action', 'reaction'] })] },
      conversations: { maxMessages: 1 },
      edit: ({ execution }) => execution.use(summarizeHistory(() => 'Summary')),
    });
    await rig.interrupt(inGroup('release'), between, inGroup('no'));

    expect(await rig.endings()).toEqual(['steered', 'done', 'done']);
    expect(toolResults(lastPrompt(rig.model))).toEqual([done('build'), NOT_MADE, NOT_MADE]);
  });

  it('keeps the steered turn while others finish theirs, with no summary', async () => {
    const rig = await start(toAgent, { conversations: { maxMessages: 1 } });
    const bo = (text: string) => inGroup(text, { author: { userId: 'bo' } });
    await rig.interrupt(inGroup('release'), bo('again'), bo('or not'), inGroup('no'));

    expect(await rig.endings()).toEqual(['steered', 'steered', 'done', 'done']);
    expect(toolResults(lastPrompt(rig.model))).toEqual([done('build'), NOT_MADE, NOT_MADE]);
  });

  it('lets a steered turn go whose correction was never answered, once the chat has moved on', async () => {
    const edit = ({ execution }) =>
      execution.use(async function ignoreNo(ctx, next) {
        if (ctx.input.message.text !== 'no') await next();
      });
    const rig = await start(toAgent, { conversations: { maxMessages: 1 }, edit });
    await rig.interrupt(inGroup('release'), inGroup('no'));
    await rig.say(inGroup('hm', { author: { userId: 'bo' } }));

    expect(userTexts(lastPrompt(rig.model))).toEqual([expect.stringContaining('hm')]);
  });

  it('leaves the run of a click alone', async () => {
    const rig = await start(toAgent, { agent: { channels: [chat.on({ interactions: ['action'] })] } });
    await rig.interrupt({ interaction: { type: 'action', id: 'release', value: 'release' } }, 'no');

    expect(rig.calls).toEqual(['build', 'migrate', 'deploy']);
  });

  it.each([
    ['is not steered by a reminder that falls due', [], [done('build'), done('migrate'), done('deploy')]],
    [
      'gives the correction the steered turn, though a reminder comes first',
      ['no'],
      [done('build'), NOT_MADE, NOT_MADE],
    ],
  ])('%s', async (_name, later, results) => {
    const edit = ({ execution }) =>
      execution.use(async function remind(ctx, next) {
        if (ctx.input.message.text === 'release') await ctx.schedule({ at: ctx.clock.now() + 1, text: 'due' });
        await next();
      });
    const rig = await start(toAgent, { edit, conversations: { maxMessages: later.length > 0 ? 1 : 80 } });
    await rig.send('release');
    await rig.building.opened;
    await rig.clock.advance(1);
    await until(async () => (await rig.engine.runs.list({ status: 'queued' })).length === 1);
    for (const text of later) await rig.send(text);
    rig.built.open();
    await rig.engine.idle();

    expect(await rig.endings()).toEqual(later.length > 0 ? ['steered', 'done', 'done'] : ['done', 'done']);
    expect(toolResults(lastPrompt(rig.model))).toEqual(results);
  });

  it('records that the agent was ended before any call that was held back, however slow that write is', async () => {
    const [store, kinds] = [createMemoryStore(), [] as string[]];
    const record = store.record.bind(store);
    store.record = async (runId, adapter, entry) => {
      if (entry.kind === 'ended') await setImmediate();
      if (/^(ended|tool)$/.test(entry.kind)) kinds.push(entry.kind);
      return record(runId, adapter, entry);
    };
    const rig = await start(toAgent, { openStore: () => store });
    await rig.interrupt('release', 'no');

    expect(kinds).toEqual(['tool', 'ended', 'tool', 'tool']);
  });

  it('adds its note from any place in the stack', async () => {
    const rig = await start(toAgent, { edit: ({ execution }) => execution.remove('steer').use(steer()) });
    await rig.interrupt('release', 'no');

    expect(userTexts(lastPrompt(rig.model))).toEqual(['release', expect.stringContaining('unfinished'), 'no']);
  });

  it('lets a tool finish that has waited twice by itself, and shows all that overtook it', async () => {
    const rig = await start(toAgent);
    await rig.say('check', 'no, use staging');
    await rig.decide('approve');
    await rig.say('in Europe');
    await rig.decide('approve');

    expect(rig.calls).toEqual(['confirm']);
    expect(userTexts(lastPrompt(rig.model).slice(-2))).toEqual(['no, use staging', 'in Europe']);
  });

  it("makes no call before it has shown what overtook a step's wait", async () => {
    const edit = ({ execution }) =>
      execution.use(async function askFirst(ctx, next) {
        if (ctx.input.message.text === 'again') await source(ctx).approve({ body: 'Sure?' });
        await next();
      });
    const rig = await start(toAgent, { edit });
    await rig.say('again', 'no, use staging');
    await rig.decide('approve');

    expect(rig.calls).toEqual([]);
    expect(userTexts(lastPrompt(rig.model)).at(-1)).toBe('no, use staging');
  });

  it('shows each message once over two waits, none from before the request, and remembers them', async () => {
    const rig = await start(toAgent);
    await rig.say('hello', 'ship', 'wait', 'only promote');
    await rig.decide('approve');
    await rig.say('enough');
    await rig.decide('approve');
    await rig.say('thanks');

    const [texts, note] = [userTexts(lastPrompt(rig.model)), expect.stringContaining('while you were waiting')];
    expect(rig.calls).toEqual(['promote', 'migrate', 'promote']);
    expect(texts.slice(texts.indexOf('ship'))).toEqual([
      'ship',
      note,
      'wait',
      'only promote',
      note,
      'enough',
      'thanks',
    ]);
  });

  it('takes on the taint of what overtook it, and shows its files, when its window has neither', async () => {
    const taints: string[][] = [];
    const keepAll = (ctx, next) => (ctx.memory.keepAll(), next());
    const edit = ({ execution }) =>
      execution.use(async function fetchPage(ctx, next) {
        if (ctx.input.message.text === 'only promote') ctx.addTaint('web');
        await next().finally(() => taints.push(ctx.taint));
      });
    const rig = await start(toAgent, { conversations: { maxMessages: 1 }, edit: (bot) => edit(bot).use(keepAll) });
    const attachments = [{ type: 'image' as const, mimeType: 'image/png', data: Buffer.from('picture') }];
    await rig.say('ship', { text: 'see this', attachments }, 'only promote');
    await rig.decide('approve');
    await rig.decide('approve');

    expect(taints.slice(-2)).toEqual([expect.arrayContaining(['web']), expect.arrayContaining(['web'])]);
    expect(lastPrompt(rig.model).flatMap(({ content }): unknown => content)).toContainEqual(
      expect.objectContaining({ type: 'file' }),
    );
  });

  it('shows a group nothing of a command that overtook it', async () => {
    const rig = await start(toAgent, { agent: { channels: [chat.on({ interactions: ['command'] })] } });
    await rig.say(
      inGroup('ship'),
      inGroup('/key secret', { interaction: { type: 'command', name: 'key', args: 'secret' } }),
    );
    await rig.decide('approve');
    await rig.say(inGroup('hm', { author: { userId: 'bo' } }));

    expect(await rig.endings()).toEqual(['done', 'done', 'done']);
    expect(JSON.stringify(lastPrompt(rig.model))).not.toContain('secret');
  });

  it.each([
    ['as it came', undefined, 'their words'],
    ['reworded, which erasure could not take out', 'Their words are wrong', 'cannot be repeated'],
    ['reworded, in a message that waits itself', 'Their words say to ship', 'cannot be repeated'],
  ])('holds its calls back for a message with a quote %s', async (_how, content, shown) => {
    const edit = ({ intake, execution }) => {
      intake.before('dispatchWithRetry', function quote(ctx, next) {
        if (ctx.incoming.message.text === 'no')
          ctx.payload.message.replyTo = { text: 'their words', author: { id: 'bo' } };
        return next();
      });
      execution.use(function reword(ctx, next) {
        if (content && ctx.input.message.text === 'no') ctx.prompt = { role: 'user', content };
        return next();
      });
    };
    const rig = await start(toAgent, { edit });
    await rig.say('ship', 'no');
    await rig.decide('approve');

    expect(rig.calls).toEqual(['promote']);
    expect(userTexts(lastPrompt(rig.model)).at(-1)).toContain(shown);
  });

  /** Two requests that have both waited are approved together. `onPromote` runs in each approved call. */
  async function approveTwo(onPromote?: (rig) => unknown) {
    const claude = await startClaude(({ question, results }) => ({
      content: [
        thinking(),
        question.startsWith('{') || results.length > 1 ? text('ok') : use(results.length ? 'deploy' : 'promote'),
      ],
    }));
    const toolOf = (guardWhenTainted: boolean) => ({
      inputSchema: z.object({}),
      trust: { guardWhenTainted },
      execute: async () => (guardWhenTainted && (await onPromote?.(rig)), 'ok'),
    });
    const tools = { promote: toolOf(true), deploy: toolOf(false) };
    const rig = await startBot({ agent: toAgent({ model: claude.model, tools }) });
    await rig.say('ship one', 'ship two');
    await rig.bot.stop();
    for (const { id } of await rig.engine.approvals.list()) await rig.engine.approvals.approve(id);
    await rig.restart();
    await rig.engine.idle();
    return { ...claude, rig };
  }

  it('is shown a later run that has waited too and is approved with it, and is not steered by that', async () => {
    const { rig, requests, refused } = await approveTwo();

    const resumed = requests.find(({ texts }) => texts[1]?.includes('while you were waiting'));
    expect(resumed?.texts).toEqual(['ship one', expect.anything(), 'ship two']);
    expect((await rig.engine.runs.list()).map(({ skipped }) => skipped)).toEqual([undefined, undefined]);
    expect({ refused: refused(), errors: rig.errors }).toEqual({ refused: 0, errors: [] });
  });

  it('leaves its request to a later run that has waited too, whose model has reasoned without it', async () => {
    const { rig, requests, refused } = await approveTwo(({ adapter }) =>
      adapter.receive({ id: 'third', text: 'wait' }),
    );

    const second = requests.findLast(({ question }) => question === 'ship two');
    expect(second?.texts.slice(0, 1)).toEqual(['ship one']);
    expect(second?.texts).toContainEqual(expect.stringContaining('unfinished'));
    expect({ refused: refused(), errors: rig.errors }).toEqual({ refused: 0, errors: [] });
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
