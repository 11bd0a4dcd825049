import { streamText, tool } from 'ai';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { found, search, startClaude, text, thinking, use, webSearch } from '../support/claude.js';
import { KINDS, liveModel, startBot } from '../support/model-bot.js';
import { refusal } from '../support/providers.js';
import { agentThat, source, until } from '../support/rig.js';
import { describeEachStore } from '../support/stores.js';
import { playOut } from '../support/time.js';

const ok = () => ({ content: [text('ok')] });
const tools = {
  refund: tool({ inputSchema: z.object({ order: z.int() }), needsApproval: true, execute: () => 'paid' }),
};
const refunds = ({ question, results }) => ({
  content: [thinking(), question.includes('refund') && results.length === 0 ? use('refund', { order: 7 }) : text('ok')],
});
const numbers = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, index) => `${from + index}`);
const picture = (content: string) => ({ type: 'image' as const, mimeType: 'image/png', data: Buffer.from(content) });
const uploads = ({ blocks }) => blocks.flatMap(({ source }) => (source ? atob(source.data) : []));
const searches = ({ blocks }) => blocks.flatMap(({ id, tool_use_id }) => id ?? tool_use_id ?? []);

describe.each(KINDS)('%s', (kind, agentWith) => {
  /** What follows the result of a call that has waited. An agent that keeps its tools to itself cannot be shown it. */
  const meanwhile = (...texts: string[]) =>
    kind === 'an agent with stream' ? [] : [expect.stringContaining('while you were waiting'), ...texts];

  describeEachStore((newDatabase) => {
    it('remembers the question and half an answer after "stop"', async () => {
      const { model, call, prompt } = liveModel();
      const rig = await startBot({ agent: agentWith({ model }), openStore: newDatabase() });
      await rig.send('Tell a story');
      (await call(1)).say('Once upon');
      await until(() => rig.texts().length > 0);
      await rig.say('stop');
      await rig.send('Go on');
      (await call(2)).end('error');

      expect(prompt(2)).toEqual(['user: Tell a story', 'assistant: Once upon', 'user: Go on']);
    });

    it('remembers the half of an earlier attempt after a final error, and only the whole after runs.retry', async () => {
      const { model, call, prompt } = liveModel();
      const rig = await startBot({ agent: agentWith({ model }), openStore: newDatabase(), maxAttempts: 2 });
      const answer = async (number: number, words: string) => {
        const { say, end } = await call(number);
        say(words);
        end('stop');
        await rig.engine.idle();
      };
      await rig.send('Tell a story');
      const first = await call(1);
      first.say('Once upon');
      await until(() => rig.texts().length > 0);
      first.end();
      await rig.backingOff(1);
      await rig.restart();
      await rig.clock.advance(1000);
      (await call(2)).end();
      await rig.send('Well?');
      await answer(3, 'Sorry.');
      expect(prompt(3)).toEqual(['user: Tell a story', 'assistant: Once upon', 'user: Well?']);

      await rig.engine.runs.retry((await rig.run()).id);
      await answer(4, 'Once upon a time.');
      await rig.send('Thanks');
      await answer(5, 'Bye.');
      expect(prompt(5).filter((line) => /story|Once/.test(line))).toEqual([
        'user: Tell a story',
        'assistant: Once upon a time.',
      ]);
    });

    it('knows of a request that waits, and stores no note of it', async () => {
      const { model, requests } = await startClaude(refunds);
      const rig = await startBot({ agent: agentWith({ model, tools }), openStore: newDatabase() });
      await rig.say('refund my order', 'is it done?', { text: 'and mine?', threadId: 'test:direct-2' });
      expect(JSON.parse(requests[1]!.texts[0]!).waitingForApproval).toEqual([
        { text: 'refund my order', tool: 'refund', input: '{"order":7}' },
      ]);
      expect(requests[2]!.texts).toEqual(['and mine?']);
      await rig.decide('approve');
      await rig.say('thanks');

      expect(requests.at(-1)!.texts).toEqual([
        'is it done?',
        'ok',
        'refund my order',
        ...meanwhile('is it done?'),
        'ok',
        'thanks',
      ]);
    });
  });

  it.each([
    ['remembers a question that got only an apology', refusal(402), ['question', 'try again']],
    ['forgets a question that the provider refused', refusal(400), ['try again']],
    ['forgets a question that the provider filtered', { content: [], stop_reason: 'refusal' }, ['try again']],
  ])('%s', async (_, answer, texts) => {
    const { model, requests } = await startClaude(({ question }) => (question === 'question' ? answer : ok()));
    const rig = await startBot({ agent: agentWith({ model }), maxAttempts: 1 });
    await rig.say('question', 'try again');

    expect(rig.texts()).toEqual([expect.stringContaining('Sorry'), 'ok']);
    expect(requests.at(-1)!.texts).toEqual(texts);
  });

  it('lets history grow to 80 messages and cuts it back to 40, with no reasoning in it', async () => {
    const { model, requests, refused } = await startClaude(refunds);
    const rig = await startBot({ agent: agentWith({ model }) });
    await rig.say(...numbers(1, 85));

    const sizes = requests.map(({ blocks }) => blocks.length - 1);
    expect([sizes[40], sizes[41], sizes[61], sizes[62], sizes[82], sizes[83]]).toEqual([80, 40, 80, 40, 80, 40]);
    expect([...new Set(requests.map(({ texts }) => texts[0]))]).toEqual(['1', '22', '43', '64']);
    expect(refused()).toBe(0);
  });

  it('gives reasoning back behind the same prefix after an approval, though the window has slid', async () => {
    const { model, requests, refused } = await startClaude(refunds);
    let calls = 0;
    const agent = agentWith({ model, tools });
    if ('model' in agent) agent.instructions = () => `Time: ${++calls}`;
    const rig = await startBot({ agent, conversations: { maxMessages: 4 } });
    await rig.say('1', '2', 'refund it', '3', '4');
    await rig.restart();
    await rig.decide('approve');

    expect(requests.at(-1)!.blocks.map(({ type, text }) => text ?? type)).toEqual([
      '1',
      'ok',
      '2',
      'ok',
      'refund it',
      'thinking',
      'tool_use',
      'tool_result',
      ...meanwhile('3', '4'),
    ]);
    expect(refused()).toBe(0);
    expect(rig.errors).toEqual([]);
  });

  it('leaves the reasoning out if a turn of its prefix has been erased', async () => {
    const { model, requests, refused } = await startClaude(refunds);
    const rig = await startBot({ agent: agentWith({ model, tools }) });
    const from = (userId: string, text: string) => ({ text, event: 'mention' as const, author: { userId } });
    await rig.say(from('ada', 'my secret'), from('bo', 'refund it'));
    await rig.engine.erase({ adapter: 'test', authorId: 'ada' });
    await rig.decide('approve');

    expect(requests.at(-1)!.blocks.map(({ type }) => type)).toEqual(['text', 'tool_use', 'tool_result']);
    expect(refused()).toBe(0);
  });

  it('gives up its reasoning and not its history when a step has changed the prefix', async () => {
    const { model, requests } = await startClaude(refunds);
    let calls = 0;
    const stamp = (ctx, next) => ((ctx.prompt.content += ` at ${++calls}`), next());
    const rig = await startBot({ agent: agentWith({ model, tools }), edit: ({ execution }) => execution.use(stamp) });
    await rig.say('hello', 'refund it');
    await rig.decide('approve');

    expect(requests.at(-1)!.texts).toEqual(['hello at 1', 'ok', 'refund it at 3']);
    expect(rig.errors).toMatchObject([{ message: expect.stringContaining('without its earlier reasoning') }]);
  });

  it.each([
    ['the largest', 'bad and very large'],
    ['the smallest', 'bad'],
  ])('withholds only the picture that is refused, %s, and uploads it no more', async (_, bad) => {
    const { model, requests } = await startClaude((request) => (uploads(request).includes(bad) ? refusal(400) : ok()));
    const rig = await startBot({ agent: agentWith({ model }) });
    await rig.say({ attachments: [picture('good one'), picture(bad)] });
    expect(uploads(requests.at(-1)!)).toEqual(['good one']);
    const before = requests.length;
    await rig.say({ attachments: [picture('good two')] });

    expect(requests.slice(before).map(uploads)).toEqual([['good one', 'good two']]);
    expect(rig.errors).toMatchObject([{ message: expect.stringContaining('without 1 of its files') }]);
  });

  it("leaves a provider's call with no result out of later turns", async () => {
    const turns = [
      {
        content: [search('srvtoolu_1'), found([], 'srvtoolu_1'), text('So far.'), search('srvtoolu_2')],
        stop_reason: 'max_tokens',
      },
    ];
    const { model, provider, requests } = await startClaude(
      ({ question }) => turns.pop() ?? (question === 'next' ? ok() : { content: [] }),
    );
    const rig = await startBot({ agent: agentWith({ model, tools: webSearch(provider) }) });
    await rig.say('look it up', 'next');

    expect(rig.texts().filter((text) => !text.includes('finish'))).toEqual(['So far.', 'ok']);
    expect(searches(requests.at(-1)!)).toEqual(['srvtoolu_1', 'srvtoolu_1']);
  });
});

it.each<[string, (settings: any) => unknown]>([
  ...KINDS,
  ['a stream of one step', (settings) => ({ stream: ({ messages }) => streamText({ ...settings, messages }) })],
])('has %s go on after a pause', async (_, agentWith) => {
  const turns = [
    { content: [text('Searching.'), search()], stop_reason: 'pause_turn' },
    { content: [found([]), text('Nothing.')] },
  ];
  const { model, provider, requests } = await startClaude(() => turns.shift() ?? ok());
  const rig = await startBot({ agent: agentWith({ model, tools: webSearch(provider) }) });
  await rig.say('look it up', 'next');

  expect(rig.texts()).toEqual(['Searching.', 'Nothing.', 'ok']);
  expect(requests.map(searches)).toEqual([[], ['srvtoolu_1'], ['srvtoolu_1', 'srvtoolu_1']]);
});

describe('a bot', () => {
  const seen = (context) => context.history.map(({ content }) => content);

  it("shows a run in a direct chat its own thread's turns and those outside any thread", async () => {
    const histories: string[][] = [];
    const rig = await startBot({
      agent: agentThat((_, context) => histories.push(seen(context)), { conversation: true }),
    });
    const inThread = (thread: string, text: string) => ({ text, threadId: `test:direct:${thread}` });
    await rig.say(inThread('', 'outside'), inThread('1', 'first'), inThread('2', 'second'));
    await rig.say(inThread('1', 'yes'), inThread('', 'again'));

    expect(histories.slice(2)).toEqual([['outside'], ['outside', 'first'], ['outside']]);
  });

  it.each([
    ['in this chat', undefined, [{ text: 'ask', question: 'Deploy?' }]],
    ['elsewhere', { adapter: 'test', threadId: 'test:owners' }, [{ text: 'ask' }]],
  ])("notes a question that was asked %s, and brings its run's taint", async (_, defaultAddress, noted) => {
    const runs: { history: string[]; taint: readonly string[] }[] = [];
    const run = (text, context) =>
      text === 'ask'
        ? source(context).approve({ body: 'Deploy?' }, { address: rig.bot.channel.defaultAddress })
        : runs.push({ history: seen(context), taint: context.taint });
    const rig = await startBot({
      agent: agentThat(run, { conversation: true }),
      channel: { untrusted: false, approvers: () => true, defaultAddress },
      edit: ({ execution }) =>
        execution.use((ctx, next) => (ctx.input.message.text === 'ask' && ctx.addTaint('web'), next())),
    });
    await rig.say('ask', 'done?');

    expect(runs[0]!.history.map((note) => JSON.parse(note).waitingForApproval)).toEqual([noted]);
    expect(runs[0]!.taint).toEqual(['web']);
  });

  it("notes no request of a direct chat's other thread", async () => {
    const { model, requests } = await startClaude(refunds);
    const rig = await startBot({ agent: { model, tools } });
    await rig.say({ text: 'refund it', threadId: 'test:direct:1' }, { text: 'yes', threadId: 'test:direct:2' });

    expect(requests[1]!.texts).toEqual(['yes']);
  });

  it('keeps the taint of the turns that a resumed run is shown, though they have left the window', async () => {
    const { model } = await startClaude(refunds);
    const taints: string[][] = [];
    const refund = { ...tools.refund, execute: (_, { context }) => taints.push(context.taint) };
    const rig = await startBot({
      agent: { model, tools: { refund } },
      channel: { untrusted: false, approvalUrl: () => '/page' },
      conversations: { maxMessages: 2 },
      edit: ({ execution }) =>
        execution.after('loadMemory', function forget(ctx, next) {
          const { text } = ctx.input.message;
          if (text === 'read the web') ctx.addTaint('web');
          return text === 'clean' ? ctx.memory.save({ messages: [ctx.prompt, ctx.prompt], taint: [] }) : next();
        }),
    });
    await rig.say('read the web', 'refund it', 'clean');
    await rig.decide('approve');

    expect(taints).toEqual([['web']]);
  });

  it('does not deliver its notice of a delay after the answer', async () => {
    let away = true;
    const { model } = await startClaude(() => (away ? refusal(503) : ok()));
    const rig = await startBot({ agent: { model } });
    rig.adapter.fail(Infinity, Object.assign(new Error('away'), { status: 502 }));
    await rig.send();
    await playOut(rig, { ms: 120_000, stepMs: 20_000 });
    away = false;
    rig.adapter.fail(0);
    await playOut(rig, { stepMs: 20_000 });

    expect(rig.texts()).toEqual(['ok']);
    expect(await rig.run()).toMatchObject({ status: 'done' });
  });
});
