import { tool } from 'ai';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { startClaude, type Turn, text, thinking, use } from '../host/support/claude.js';
import { KINDS, startBot } from '../host/support/model-bot.js';
import { refusal } from '../host/support/providers.js';
import { describeEachStore } from '../host/support/stores.js';
import { playOut } from '../host/support/time.js';

const step = fc.record({
  says: fc.boolean(),
  calls: fc.array(fc.record({ sends: fc.integer({ min: 0, max: 2 }), edits: fc.boolean() }), {
    minLength: 1,
    maxLength: 2,
  }),
  modelFaults: fc.array(fc.constantFrom<Turn>(refusal(503), refusal(429), refusal(402), 'drop'), { maxLength: 1 }),
});
const story = fc.record({
  steps: fc.array(step, { minLength: 1, maxLength: 3 }),
  /** What the platform answers to each post and edit in turn. A 403 fails the run, and the owner retries it. */
  platform: fc.array(fc.constantFrom(200, 200, 502, 429, 403), { minLength: 2, maxLength: 10 }),
  restarts: fc.array(fc.boolean(), { minLength: 3, maxLength: 3 }),
});

describe.each(KINDS)('%s', (_, agentWith) => {
  describeEachStore((newDatabase) => {
    it('makes each tool call once and delivers each send once, whatever fails', { timeout: 120_000 }, async () => {
      let now: typeof story extends fc.Arbitrary<infer Story> ? Story : never;
      const made: string[] = [];
      const { model, refused } = await startClaude(({ results }) => {
        let [index, left] = [0, results.length];
        while (left > 0) left -= now.steps[index++]!.calls.length;
        const { says, calls, modelFaults } = now.steps[index] ?? {};
        if (!calls) return { content: [text('done')] };
        const uses = calls.map((call, at) => use('pay', { id: `${index}.${at}`, ...call }));
        return modelFaults!.pop() ?? { content: [thinking(), ...(says ? [text(`${index} says`)] : []), ...uses] };
      });
      const pay = tool({
        inputSchema: z.object({ id: z.string(), sends: z.int(), edits: z.boolean() }),
        async execute({ id, sends, edits }, { context }: any) {
          made.push(id);
          for (let send = 0; send < sends; send++) {
            const receipt = await context.reply(edits ? 'paying' : `${id} sends ${send}`);
            if (edits) await context.edit(receipt, `${id} sends ${send}`);
          }
          return 'paid';
        },
      });
      const rig = await startBot({
        agent: agentWith({ model, tools: { pay: { ...pay, trust: { guardWhenTainted: false } } } }),
        openStore: newDatabase(),
        edit({ outbound, execution }) {
          // The first would wait inside a run, where playOut does not move the clock.
          outbound.remove('retryRateLimit');
          execution.remove('replyOnFailure');
          outbound.before('postWithTimeout', (ctx, next) => {
            const { post } = ctx;
            ctx.post = (signal) => {
              const status = now.platform.shift() ?? 200;
              return status === 200 ? post(signal) : Promise.reject(Object.assign(new Error('refused'), { status }));
            };
            return next();
          });
        },
      });
      let [chats, retried] = [0, 0];

      const property = fc.asyncProperty(story, async (given) => {
        now = structuredClone(given);
        await rig.send({ threadId: `test:direct-${++chats}` });
        for (let run; (run = await rig.run(chats - 1)).status !== 'done'; ) {
          if (run.status === 'failed') await rig.engine.runs.retry(run.id).then(() => retried++);
          await playOut(rig, { ms: 1, stepMs: 60_000 });
          if (now.restarts.pop()) await rig.restart();
        }

        const ids = given.steps.flatMap(({ calls }, index) => calls.map((_, at) => `${index}.${at}`));
        const said = given.steps.flatMap(({ says, calls }, index) => [
          ...(says ? [`${index} says`] : []),
          ...calls.flatMap(({ sends }, at) =>
            Array.from({ length: sends }, (_, send) => `${index}.${at} sends ${send}`),
          ),
        ]);
        const posts = rig.adapter.posts.splice(0).map(({ text }) => text);
        expect(made.splice(0)).toEqual(ids);
        expect((await rig.run(chats - 1)).timeline.filter(({ type }) => type === 'tool')).toHaveLength(ids.length);
        expect(posts.toSorted()).toEqual([...said, 'done'].sort());
        // The AI SDK runs a step's tools side by side, so only each tool's own sends have an order.
        for (const id of ids) {
          const own = (text: string) => text.startsWith(id) || text.startsWith(`${id[0]} `) || text === 'done';
          expect(posts.filter(own)).toEqual([...said, 'done'].filter(own));
        }
      });

      await fc.assert(property, { seed: 20, numRuns: 12, endOnFailure: true });
      expect(retried).toBeGreaterThan(0);
      expect(refused()).toBe(0);
    });
  });
});
