import { dynamicTool, jsonSchema, tool } from 'ai';
import { chat } from 'chatlane';
import { createMemoryStore, defineAgent } from 'chatlane/engine';
import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { lastPrompt, modelThat, toolResults } from '../support/model.js';
import { startRig } from '../support/rig.js';
import { startStacked } from '../support/stacked.js';

const assistant = (model: any, more = {}) =>
  defineAgent({ name: 'assistant', model, channels: [chat.on()], reply: 'text', ...more });
const calling = () => modelThat((text, step) => (step === 0 ? [['act', { amount: Number(text) }]] : undefined));
const inputSchema = z.object({ amount: z.number() });
const trusted = { guardWhenTainted: false };
const store = () => {
  const memory = createMemoryStore();
  return () => memory;
};

it("sends the model's text, and asks the model nothing twice when the send is retried", async () => {
  const model = modelThat(() => undefined);
  const usages: unknown[] = [];
  const rig = await startStacked(store(), { agents: [assistant(model)] }, (execution) =>
    execution.use((ctx, next) => next().finally(() => usages.push(ctx.usage))),
  );
  rig.adapter.fail();
  await rig.send();
  await rig.backingOff(1);
  await rig.advance(1000);

  expect(rig.texts()).toEqual(['Done.']);
  expect(model.doGenerateCalls).toHaveLength(1);
  expect(usages).toEqual([
    { inputTokens: 1, outputTokens: 1, totalTokens: 2 },
    { inputTokens: 0, outputTokens: 0, totalTokens: 0 },
  ]);
});

it('passes on modelOptions, instructions made from the context, and an edited history', async () => {
  const model = modelThat(() => undefined);
  const agent = assistant(model, {
    modelOptions: { temperature: 0.2, providerOptions: { acme: { effort: 'low' } } },
    instructions: async ({ input, state }) => `${input.message.author.name} is on ${state.plan}.`,
  });
  const rig = await startStacked(store(), { agents: [agent] }, (execution) =>
    execution.before('respond', (ctx, next) => {
      Object.assign(ctx.state, { plan: 'gold' });
      ctx.history = [{ role: 'user', content: 'earlier' }];
      return next();
    }),
  );
  await rig.say('hello');

  expect(model.doGenerateCalls).toMatchObject([{ temperature: 0.2, providerOptions: { acme: { effort: 'low' } } }]);
  expect(lastPrompt(model)).toMatchObject([
    { content: 'Test User is on gold.' },
    { content: [{ text: 'earlier' }] },
    { content: [{ text: 'hello' }] },
  ]);
});

it.each(['tools', 'messages', 'prepareStep', 'stopWhen', 'maxRetries', 'abortSignal'])(
  'refuses modelOptions.%s',
  (name) => {
    expect(() => assistant('a/b', { modelOptions: { [name]: 1 } })).toThrow(`"modelOptions.${name}": not allowed`);
  },
);

describe('a tool of the AI SDK', () => {
  it.each([
    ['tool()', (execute) => tool({ inputSchema, execute })],
    ["dynamicTool(), as MCP's are", (execute) => dynamicTool({ inputSchema: jsonSchema({ type: 'object' }), execute })],
  ])('from %s waits for the owner in a tainted run', async (_, make) => {
    const execute = vi.fn(async () => 'ok');
    const rig = await startRig(store(), { agents: [assistant(calling(), { tools: { act: make(execute) } })] });
    await rig.say('5');
    expect(execute).not.toHaveBeenCalled();
    await rig.decide('approve');

    expect(execute.mock.calls).toMatchObject([[{ amount: 5 }, { toolCallId: 'call-0', abortSignal: {} }]]);
  });

  it('runs unasked if its trust says so, and its last value goes through toModelOutput', async () => {
    const model = calling();
    const act = tool({
      inputSchema,
      async *execute({ amount }) {
        yield new Set([0]);
        yield new Set([amount]);
      },
      toModelOutput: ({ output }) => ({ type: 'text', value: `has ${[...output].join()}` }),
    });
    const rig = await startRig(store(), { agents: [assistant(model, { tools: { act: { ...act, trust: trusted } } })] });
    await rig.say('5');

    expect(toolResults(lastPrompt(model))).toEqual([{ type: 'text', value: 'has 5' }]);
  });

  it('asks when needsApproval says so, and a denial stands though it then says otherwise', async () => {
    let limit = 10;
    const execute = vi.fn();
    const act = tool({ inputSchema, execute, needsApproval: ({ amount }) => amount > limit });
    const rig = await startRig(store(), {
      agents: [assistant(calling(), { tools: { act } })],
      channel: { untrusted: false },
    });
    await rig.say('5', '50');
    limit = 100;
    await rig.decide('deny');

    expect(execute.mock.calls.map(([input]) => input)).toEqual([{ amount: 5 }]);
  });

  it('is refused if it cannot be run, or runs at its provider where it cannot be guarded', () => {
    const search = { type: 'provider', id: 'acme.search', args: {}, inputSchema };

    expect(() => assistant('a/b', { tools: { act: tool({ inputSchema }) } })).toThrow('"execute"');
    expect(() => assistant('a/b', { tools: { search } })).toThrow('guardWhenTainted: false');
    expect(() => assistant('a/b', { tools: { search: { ...search, trust: trusted } } })).not.toThrow();
  });
});
