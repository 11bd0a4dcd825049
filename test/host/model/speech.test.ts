import { createAnthropic } from '@ai-sdk/anthropic';
import { extractReasoningMiddleware, tool, wrapLanguageModel } from 'ai';
import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { found, search, startClaude, text, webSearch } from '../support/claude.js';
import { KINDS, liveModel, startBot } from '../support/model-bot.js';
import { until } from '../support/rig.js';

const cites = (url: string, title: string) => ({
  citations: [{ type: 'web_search_result_location', url, title, cited_text: 'x', encrypted_index: 'x' }],
});
const turns = async (count = 20) => {
  for (let turn = 0; turn < count; turn++) await new Promise(setImmediate);
};

describe.each([
  ...KINDS,
  ['a model that does not stream', (settings) => ({ ...settings, reply: 'text' })] as (typeof KINDS)[0],
])('%s', (_, agentWith) => {
  async function searching(content) {
    const { model, provider, requests } = await startClaude(() => ({ content }));
    const rig = await startBot({ agent: agentWith({ model, tools: webSearch(provider) }) });
    await rig.say('look it up', 'thanks');
    return { answer: rig.texts()[0], remembered: requests[1]!.texts };
  }
  const pages = found([
    ['https://a.example/1', 'A [draft](x)'],
    ['https://b.example/', 'B'],
    ['javascript:alert(1)', 'C'],
  ]);

  it("parts the texts around a provider's search, keeps a cited sentence whole, and links what it cites", async () => {
    const sentence = [text('## Results\nIt is '), text('42', cites('https://b.example/', 'B')), text(' today.')];
    const { answer, remembered } = await searching([text('Let me look that up.'), search(), pages, ...sentence]);

    expect(answer).toBe('Let me look that up.\n\n## Results\nIt is 42 today.\n\n- [B](https://b.example/)');
    expect(remembered.join('')).not.toContain('b.example');
  });

  it('links all web pages that were found if none is cited, with their titles as text', async () => {
    const { answer } = await searching([search(), pages, text('42.')]);

    expect(answer).toBe('42.\n\n- [A &#91;draft\\](x)](https://a.example/1)\n- [B](https://b.example/)');
  });

  it('is done when an outbound step drops its reply, and does not remember that as said', async () => {
    const { model, requests } = await startClaude(({ question }) => ({ content: [text(`${question} answer`)] }));
    const drop = ({ message }, next) => (message.body.includes('rude') ? undefined : next());
    const rig = await startBot({ agent: agentWith({ model }), edit: ({ outbound }) => outbound.use(drop) });
    await rig.say('rude', 'kind');

    expect(rig.texts()).toEqual(['kind answer']);
    expect(requests.map(({ texts }) => texts)).toEqual([['rude'], ['rude', 'kind']]);
    expect(await rig.run()).toMatchObject({ status: 'done', attempts: 1 });
    expect((await rig.run()).timeline.map(({ type }) => type)).toEqual(['attempt', 'model']);
  });

  it('fails at once with no API key', async () => {
    vi.stubEnv('ANTHROPIC_API_KEY', undefined);
    const model = createAnthropic({ baseURL: 'http://127.0.0.1:9' })('claude-sonnet-4-5');
    const rig = await startBot({ agent: agentWith({ model }) });
    await rig.say('hello');

    expect(await rig.run()).toMatchObject({ status: 'failed', attempts: 1, error: expect.stringContaining('API key') });
  });

  it("posts no <think> behind the AI SDK's middleware", async () => {
    const claude = await startClaude(() => ({ content: [text('<think>Let me see.</think>It is 42.')] }));
    const model = wrapLanguageModel({
      model: claude.model,
      middleware: extractReasoningMiddleware({ tagName: 'think' }),
    });
    const rig = await startBot({ agent: agentWith({ model }) });
    await rig.say('hello');

    expect(rig.texts()).toEqual(['It is 42.']);
  });
});

describe.each(KINDS)('%s', (_, agentWith) => {
  it.each(['render', 'postWithTimeout'])(
    "deletes a stream's earlier text if a step before %s drops the final one",
    async (anchor) => {
      const { model, call, prompt } = liveModel();
      const drop = ({ message }, next) => (message.body.includes('rude') ? undefined : next());
      const rig = await startBot({
        agent: agentWith({ model }),
        edit: ({ outbound }) => outbound.before(anchor, drop),
      });
      await rig.send('hello');
      const { say, end } = await call(1);
      say('You are');
      await until(() => rig.texts().length > 0);
      say(' rude');
      end('stop');
      await rig.engine.idle();
      expect(rig.texts()).toEqual([]);
      await rig.send('well?');
      (await call(2)).end();

      expect(prompt(2)).toEqual(['user: hello', 'user: well?']);
    },
  );

  it('fails the attempt after two minutes of silence in its text, and waits longer for its first word', async () => {
    const { model, call } = liveModel();
    const rig = await startBot({ agent: agentWith({ model }) });
    await rig.send();
    const { say } = await call(1);
    await rig.clock.advance(200_000);
    say('One');
    await until(() => rig.texts().length > 0);
    await rig.clock.advance(119_000);
    say(' two');
    await turns();
    await rig.clock.advance(119_000);
    expect(await rig.run()).toMatchObject({ status: 'running', attempts: 0 });
    await rig.clock.advance(1000);
    await rig.backingOff(1);

    expect((await rig.run()).error).toContain('stallMs');
    expect(model.doStreamCalls[0]!.abortSignal!.aborted).toBe(true);
  });

  it('takes a slow tool for no stall', async () => {
    const { model, call } = liveModel();
    let finish: (result: string) => void;
    const execute = () => new Promise((resolve) => (finish = resolve));
    const tools = { slow: { ...tool({ inputSchema: z.object({}), execute }), trust: { guardWhenTainted: false } } };
    const rig = await startBot({ agent: agentWith({ model, tools, stallMs: 1000 }) });
    await rig.send();
    const first = await call(1);
    first.say('Wait.');
    first.enqueue({ type: 'tool-call', toolCallId: 'a', toolName: 'slow', input: '{}' });
    first.end('tool-calls');
    await until(() => finish && rig.texts().length > 0);
    await turns();
    await rig.clock.advance(60_000);
    finish!('ok');
    const second = await call(2);
    second.say('Done.');
    second.end('stop');
    await rig.engine.idle();

    expect(await rig.run()).toMatchObject({ status: 'done', attempts: 1 });
  });
});
