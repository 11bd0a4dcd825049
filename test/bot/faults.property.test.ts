import { replyOnFailure } from 'chatlane';
import { createBot } from 'chatlane/bot';
import { createMemoryStore, defineTool } from 'chatlane/engine';
import { createTestClock } from 'chatlane/testing';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { type Answer, latest, PROVIDERS, refusal, startModel } from '../host/support/providers.js';
import { playOut } from '../host/support/time.js';
import { type Reply, startStandIn } from '../platforms/support/stand-in.js';
import { telegram } from '../platforms/support/telegram.js';

const look: Answer = { call: ['look', '{}'] };
const modelFault = fc.constantFrom<Answer>(
  look,
  ...(['length', 'filter', 'other', 'none'] as const).flatMap((finish) => [{ finish }, { ...look, finish }]),
  { text: '\n\n' },
  { ...look, text: ' ' },
  { call: ['look', '{"cut'] },
  { call: ['unknown', '{}'] },
  { status: 200, json: { broken: true } },
  refusal(400),
  refusal(402),
  refusal(429, { 'retry-after': '3' }),
  refusal(503),
);
const platformFault = fc.constantFrom<Reply>(
  telegram.rateLimited(5),
  { status: 502, json: {} },
  { status: 503, json: {} },
);
const story = fc.array(
  fc.record({
    model: fc.array(modelFault, { maxLength: 6 }),
    platform: fc.option(fc.tuple(platformFault, fc.integer({ min: 1, max: 6 }))),
    waitMs: fc.constantFrom(0, 4000, 20_000),
    restart: fc.boolean(),
  }),
  { minLength: 2, maxLength: 5 },
);

const [openAi, anthropic] = PROVIDERS;

describe.each([
  ['text', openAi!],
  ['stream', openAi!],
  ['stream', anthropic!],
] as const)('%s (%#)', (reply, provider) => {
  it('gives each message its answer, one failure notice or a later run, in order, whatever fails', async () => {
    const faults = new Map<string, Answer[]>();
    const api = await startStandIn(telegram);
    const { model, malformed } = await startModel(provider, (seen) => {
      const { text } = latest(seen);
      return faults.get(text)?.shift() ?? { text: `answer ${text}` };
    });
    const tools = { look: defineTool({ description: 'Looks.', inputSchema: z.object({}), execute: () => 'seen' }) };
    const outcomes = new Set<string>();
    let lastId = 0;

    const property = fc.asyncProperty(story, async (messages) => {
      const [store, clock, errors] = [createMemoryStore(), createTestClock(), [] as any[]];
      async function start() {
        const bot = createBot({
          adapters: [telegram.createAdapter(api)],
          allowMessage: () => true,
          agent: { model, tools, reply },
          store,
          clock,
          onError: (error) => errors.push(error),
        });
        bot.execution.replace('replyOnFailure', (ctx, next) =>
          replyOnFailure(`failed ${ctx.input.message.text}`)(ctx, next),
        );
        // It would wait inside a run, where playOut does not move the clock.
        bot.outbound.remove('retryRateLimit');
        await bot.start();
        return bot;
      }
      let bot = await start();
      const texts: string[] = [];
      async function say(answers: Answer[]) {
        const text = `${++lastId}`;
        texts.push(text);
        faults.set(text, [...answers]);
        const body = JSON.stringify(telegram.event({ id: lastId, text, chat: 'direct', from: 'person' }, api));
        const headers = telegram.sign(body, { forged: false, attempt: 0 });
        await bot.fetch(new Request('http://localhost/channels/chat/telegram', { method: 'POST', body, headers }));
      }

      try {
        for (const { model: answers, platform, waitMs, restart } of messages) {
          if (platform) api.failPosts(platform[0], { times: platform[1] });
          await say(answers);
          await playOut({ engine: bot.engine, clock }, { ms: waitMs, stepMs: 2000 });
          if (restart) bot = await bot.stop().then(start);
        }
        await say([]);
        await playOut({ engine: bot.engine, clock }, { stepMs: 5000 });

        const runs = await bot.engine.runs.list();
        const failed = runs.filter(({ status }) => status === 'failed');
        expect(api.posts.splice(0).map(({ text }) => text)).toEqual(
          runs.flatMap(({ status, skipped }, index) =>
            skipped === 'steered' ? [] : `${status === 'failed' ? 'failed' : 'answer'} ${texts[index]}`,
          ),
        );
        expect([runs.length, runs.at(-1)!.status, malformed()]).toEqual([texts.length, 'done', 0]);
        expect(errors.map(({ runId }) => runId)).toEqual(expect.arrayContaining(failed.map(({ id }) => id)));
        for (const { status, skipped } of runs) outcomes.add(skipped ?? status);
      } finally {
        await bot.stop();
      }
    });

    await fc.assert(property, { seed: 11, numRuns: 20, endOnFailure: true });
    expect(outcomes).toEqual(new Set(['done', 'failed', 'steered']));
  });
});
