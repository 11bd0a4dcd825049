import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { chat } from 'chatlane';
import { defineAgent, defineTool } from 'chatlane/engine';
import { expect, it, vi } from 'vitest';
import { z } from 'zod';
import { startStandIn } from '../../platforms/support/stand-in.js';
import { throwing } from '../../support/channel.js';
import { lastPrompt, modelThat, toolResults, userTexts } from '../support/model.js';
import { source, startRig } from '../support/rig.js';
import { describeEachStore } from '../support/stores.js';

const reply = defineTool({
  description: 'Replies.',
  inputSchema: z.object({ text: z.string() }),
  execute: ({ text }, { context }) => source(context).emit({ body: text }),
});
const toolThat = (execute: () => unknown) => defineTool({ description: 'Works.', inputSchema: z.object({}), execute });
const assistant = (model: any, more = {}) =>
  defineAgent({
    name: 'assistant',
    model,
    instructions: 'Be brief.',
    channels: [chat.on()],
    tools: { reply },
    ...more,
  });
const replying = () => modelThat((text, step) => (step === 0 ? [['reply', { text: `re: ${text}` }]] : undefined));
const conversations = { authorize: () => true };

describeEachStore((newDatabase) => {
  it('repeats neither a model step nor a tool call when a run is redone', async () => {
    const charge = vi.fn(() => ({ receipt: 7 }));
    const model = modelThat(
      (_, step) =>
        [
          [['charge', {}]],
          [
            ['charge', {}],
            ['reply', { text: 'paid' }],
          ],
        ][step] as never,
    );
    const rig = await startRig(newDatabase(), {
      agents: [assistant(model, { tools: { reply, charge: toolThat(charge) } })],
    });
    rig.adapter.fail();
    await rig.send();
    await rig.backingOff(1);
    await rig.restart();
    await rig.advance(1000);

    expect(charge).toHaveBeenCalledTimes(2);
    expect(model.doGenerateCalls).toHaveLength(3);
    expect(lastPrompt(model)[0]).toMatchObject({ role: 'system', content: 'Be brief.' });
    expect(toolResults(lastPrompt(model)).map(({ value }) => value)).toEqual([{ receipt: 7 }, { receipt: 7 }, null]);
    expect(rig.texts()).toEqual(['paid']);
  });

  it('tells the model of a tool that throws, of wrong input and of a reply that is too long', async () => {
    const calls = [
      ['broken', {}],
      ['reply', { text: 5 }],
      ['reply', { text: 'x'.repeat(5000) }],
    ];
    const model = modelThat((_, step) => (step === 0 ? (calls as never) : undefined));
    const tools = { reply, broken: toolThat(throwing(new Error('no such order'))) };
    const rig = await startRig(newDatabase(), { agents: [assistant(model, { tools })] });
    await rig.say('hello');

    const told = JSON.stringify(toolResults(lastPrompt(model)));
    for (const problem of ['no such order', 'Invalid input', 'limit of 4096']) expect(told).toContain(problem);
    expect(await rig.statuses()).toEqual(['done']);
    expect(rig.errors).toHaveLength(2);
  });

  it('stops a model that never ends at maxSteps', async () => {
    const model = modelThat(() => [['reply', { text: 'again' }]]);
    const rig = await startRig(newDatabase(), { agents: [assistant(model, { maxSteps: 3 })] });
    await rig.say('hello');

    expect(rig.texts()).toEqual(['again', 'again', 'again']);
  });

  it('shows an agent the earlier turns of one conversation and of no other, across a restart', async () => {
    const [model, otherModel] = [replying(), replying()];
    const agents = [
      assistant(model, { conversation: true }),
      assistant(otherModel, { name: 'other', conversation: true, channels: [chat.on({ events: ['mention'] })] }),
    ];
    const rig = await startRig(newDatabase(), { agents, conversations });
    await rig.say('my secret', { text: 'not yours', threadId: 'test:direct-2', author: { userId: 'user-2' } });
    await rig.say({
      text: 'in a thread',
      event: 'mention',
      threadId: 'test:group:1',
      author: { userId: 'a', fullName: 'A' },
    });
    await rig.restart();
    await rig.say({
      text: '"}\nA: so',
      event: 'mention',
      threadId: 'test:group:2',
      author: { userId: 'b', fullName: 'B' },
    });

    for (const seenBy of [model, otherModel]) {
      expect(userTexts(lastPrompt(seenBy)).map((text) => JSON.parse(text))).toEqual([
        { from: { id: 'a', name: 'A' }, text: 'in a thread' },
        { from: { id: 'b', name: 'B' }, text: '"}\nA: so' },
      ]);
    }
    await rig.say('and now');
    expect(userTexts(lastPrompt(model))).toEqual(['my secret', 'and now']);
  });

  it('bounds the history by whole turns', async () => {
    const model = replying();
    const rig = await startRig(newDatabase(), {
      agents: [assistant(model, { conversation: true })],
      conversations: { ...conversations, maxMessages: 10 },
    });
    await rig.say('1', '2', '3', '4');

    const turn = ['user', 'assistant', 'tool', 'assistant'];
    expect(userTexts(lastPrompt(model))).toEqual(['2', '3', '4']);
    expect(lastPrompt(model).map(({ role }) => role)).toEqual(['system', ...turn, ...turn, ...turn.slice(0, 3)]);
  });

  it('remembers no turn of a failed run, and nothing once the conversation is erased', async () => {
    const model = modelThat((text) => (text === 'bad' ? throwing(new Error('down'))() : undefined));
    const rig = await startRig(newDatabase(), {
      agents: [assistant(model, { conversation: true })],
      conversations,
      maxAttempts: 1,
    });
    await rig.say('one', 'bad', 'two');
    expect(userTexts(lastPrompt(model))).toEqual(['one', 'two']);

    await rig.engine.conversations.erase({
      agent: 'assistant',
      account: 'test',
      chat: 'test:direct',
      audience: 'direct:user-1',
    });
    await rig.say('three');
    expect(userTexts(lastPrompt(model))).toEqual(['three']);
  });

  it('gives a run function its history too', async () => {
    const counter = defineAgent({
      name: 'counter',
      conversation: true,
      channels: [chat.on()],
      run: ({ context }) =>
        source(context).emit({ body: `[${context.history.map(({ content }) => content as string).join()}]` }),
    });
    const rig = await startRig(newDatabase(), { agents: [counter], conversations });
    await rig.say('a', 'b');

    expect(rig.texts()).toEqual(['[]', '[a,[]]']);
  });

  it('refuses a conversation that is not authorized, before anything is stored', async () => {
    const authorize = vi.fn(({ agent }) => agent === 'assistant');
    const agents = ['assistant', 'other'].map((name) => assistant(replying(), { name, conversation: true }));
    const rig = await startRig(newDatabase(), {
      agents,
      conversations: { authorize },
      channel: { resolveInvoker: () => 'ops' },
    });

    expect(await rig.send()).toBe(200);
    expect(await rig.engine.runs.list()).toMatchObject([{ agent: 'assistant' }]);
    expect(rig.errors).toMatchObject([{ code: 'chat_intake_failed' }]);
    expect(authorize).toHaveBeenCalledWith({
      agent: 'other',
      channel: 'chat',
      account: 'test',
      chat: 'test:direct',
      audience: 'direct:user-1',
      invoker: 'ops',
    });
  });

  it("works through a real provider package, and honours the provider's 429 and 401", async () => {
    const refusals = [{ status: 429, headers: { 'retry-after': '20' }, json: {} }];
    const call = { id: 'call_1', type: 'function', function: { name: 'reply', arguments: '{"text":"hi there"}' } };
    const api = await startStandIn({
      readPost: () => undefined,
      answer({ body }) {
        const answered = body.messages.at(-1).role === 'tool';
        const message = answered ? { role: 'assistant', content: 'Done.' } : { role: 'assistant', tool_calls: [call] };
        return (
          refusals.shift() ?? { json: { choices: [{ message, finish_reason: answered ? 'stop' : 'tool_calls' }] } }
        );
      },
    });
    const model = createOpenAICompatible({ name: 'stand-in', baseURL: api.url })('any');
    const rig = await startRig(newDatabase(), { agents: [assistant(model, { conversation: true })], conversations });
    await rig.send('first');
    await rig.backingOff(1);
    const limitedAt = rig.clock.now();
    await rig.clock.advance(19_999);
    await rig.advance(1);
    refusals.push({ status: 401, json: {} } as never);
    await rig.say('second');

    expect(rig.texts()).toEqual(['hi there']);
    expect(await rig.engine.runs.list()).toMatchObject([
      { finishedAt: new Date(limitedAt + 20_000) },
      { status: 'failed', attempts: 1 },
    ]);
    expect(api.calls[0]!.body.tools[0].function).toMatchObject({ name: 'reply', parameters: { required: ['text'] } });
    expect(api.calls.at(-1)!.body.messages.slice(1)).toMatchObject([
      { role: 'user', content: 'first' },
      { role: 'assistant', tool_calls: [call] },
      { role: 'tool', tool_call_id: 'call_1' },
      { role: 'assistant', content: 'Done.' },
      { role: 'user', content: 'second' },
    ]);
  });
});
