import { chat, InvalidAgentDefinitionError } from 'chatlane';
import { createMemoryStore, defineAgent, defineTool, Engine } from 'chatlane/engine';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { testChannel } from '../../support/channel.js';
import { echo, startRig } from '../support/rig.js';

const engineWith = (options: object) => () =>
  new Engine({ store: createMemoryStore(), agents: [echo], channels: [testChannel().channel], ...options });
const agentWith = (options: object) => () => defineAgent({ name: 'agent', channels: [], ...options } as never);
const toolWith = (options: object) => () =>
  defineTool({ description: 'A tool.', inputSchema: z.object({}), execute() {}, ...options });
const conversations = { authorize: () => true };

it.each([
  ['"store"', engineWith({ store: undefined })],
  ['"concurrency"', engineWith({ concurrency: 0 })],
  ['"runTimeoutMs"', engineWith({ runTimeoutMs: 2 ** 31 })],
  ['"maxAtempts"', engineWith({ maxAtempts: 3 })],
  ['"agents" has two named "agent"', engineWith({ agents: [echo, echo] })],
  ['not among "channels"', engineWith({ channels: [] })],
  ['"conversations.authorize"', engineWith({ agents: [{ ...echo, conversation: true }] })],
  [
    'Remove "concurrencyMaxRuns"',
    engineWith({
      conversations,
      agents: [{ ...echo, conversation: true, channels: [chat.on({ concurrencyMaxRuns: 2 })] }],
    }),
  ],
  ['"name"', agentWith({ name: 'my agent', run() {} })],
  ['or a "run" function instead', agentWith({})],
  ['"model"', agentWith({ model: 'a/b', run() {} })],
  ['"channels.0"', agentWith({ channels: ['chat'], run() {} })],
  ['"inputSchema"', toolWith({ inputSchema: { type: 'object' } })],
  ['"guardWhenTained"', toolWith({ trust: { guardWhenTained: true } })],
])('refuses a wrong definition, saying %s', (named, construct) => {
  expect(construct).toThrow(InvalidAgentDefinitionError);
  expect(construct).toThrow(named);
});

it('cannot be started twice, and can be started again after a failed start', async () => {
  let failing = false;
  const connect = () => (failing ? Promise.reject(new Error('No socket.')) : Promise.resolve());
  const store = createMemoryStore();
  const rig = await startRig(() => store, { agents: [echo], channel: { connect } });
  await expect(rig.engine.start()).rejects.toThrow('already started');

  failing = true;
  await expect(rig.restart()).rejects.toThrow('No socket.');
  failing = false;
  await rig.engine.start();
  await rig.say('hello');
  expect(rig.texts()).toEqual(['hello']);
});
