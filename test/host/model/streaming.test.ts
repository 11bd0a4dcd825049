import { chat } from 'chatlane';
import { createMemoryStore, defineAgent, defineTool } from 'chatlane/engine';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { liveModel } from '../support/model-bot.js';
import { latest, PROVIDERS, startModel } from '../support/providers.js';
import { startRig, until } from '../support/rig.js';
import { describeEachStore } from '../support/stores.js';

const conversations = { authorize: () => true };
const assistant = (model: any, execute: () => unknown = () => 'seen') =>
  defineAgent({
    name: 'agent',
    channels: [chat.on()],
    conversation: true,
    reply: 'stream',
    model,
    tools: { look: defineTool({ description: 'Looks.', inputSchema: z.object({}), execute }) },
  });

describe.each(PROVIDERS)('$name', (provider) => {
  it('shows the text before a tool call before the tool runs, and remembers the final texts', async () => {
    const { model, prompts } = await startModel(provider, (seen) =>
      latest(seen).results.length > 0 ? { text: 'It is **here**.' } : { text: 'Let me look.', call: ['look', '{}'] },
    );
    const before: string[][] = [];
    const rig = await startRig(createMemoryStore, {
      agents: [assistant(model, () => before.push(rig.texts()))],
      conversations,
    });
    await rig.say('one', 'two');

    expect([before[0], rig.texts().slice(0, 2), rig.errors]).toEqual([
      ['Let me look.'],
      ['Let me look.', 'It is **here**.'],
      [],
    ]);
    expect(prompts[2]!.flatMap(({ texts }) => texts)).toEqual(['one', 'Let me look.', 'It is **here**.', 'two']);
  });
});

describeEachStore((newDatabase) => {
  it.each([
    ['stops short', () => {}],
    ['ends in an error', ({ enqueue }) => enqueue({ type: 'error', error: { type: 'overloaded_error' } })],
  ])('continues the message of a stream that %s, though the retry calls a tool first', async (_, breakOff) => {
    const { model, call } = liveModel();
    const rig = await startRig(newDatabase(), { agents: [assistant(model)], conversations });
    await rig.send();
    const first = await call(1);
    first.say('Half of');
    await until(() => rig.texts().length > 0);
    breakOff(first);
    first.end();
    await rig.backingOff(1);
    await rig.restart();
    await rig.clock.advance(1000);
    const second = await call(2);
    second.enqueue({ type: 'tool-call', toolCallId: 'a', toolName: 'look', input: '{}' });
    second.end('tool-calls');
    const third = await call(3);
    third.say('All of it');
    third.end('stop');
    await rig.engine.idle();

    expect([rig.texts(), rig.errors]).toEqual([['All of it'], []]);
  });
});

it('asks the model nothing twice when the final edit is retried', async () => {
  const { model, call } = liveModel();
  const rig = await startRig(createMemoryStore, { agents: [assistant(model)], conversations });
  await rig.send();
  const { say, end } = await call(1);
  say('One');
  await until(() => rig.texts().length > 0);
  rig.adapter.fail();
  say(' two');
  end('stop');
  await rig.backingOff(1);
  await rig.advance(1000);

  expect([rig.texts(), model.doStreamCalls.length]).toEqual([['One two'], 1]);
});
