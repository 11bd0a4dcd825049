import { createMemoryState } from '@chat-adapter/state-memory';
import { Chat } from 'chat';
import { chat, chatChannel, createChatIngressAdapter, InvalidAgentDefinitionError } from 'chatlane';
import { createTestAdapter, createTestHost } from 'chatlane/testing';
import { describe, expect, it, vi } from 'vitest';
import { startedChannel, testChannel, throwing } from '../support/channel.js';

const agent = (name, options?) => ({ name, channels: [chat.on(options)] });

it('subscribes to the channel named chat, or to the one that is asked', () => {
  expect(chat.on()).toEqual({ channel: 'chat', id: 'chat:direct,mention', events: ['direct', 'mention'] });
  expect(testChannel({ name: 'support' }).channel.on()).toEqual({ ...chat.on(), channel: 'support' });
});

it.each([
  [{ events: ['message'] }, 'chat:message'],
  [{ adapter: 'test' }, 'chat:test:direct,mention'],
  [{ adapter: 'test', id: 'mine' }, 'mine'],
])('gives %j the id %s', (options, id) => {
  expect(testChannel().channel.on(options).id).toBe(id);
});

it.each([
  { events: [] },
  { events: ['dm'] },
  { adapter: 'slack' },
  { id: '' },
  { filter: true },
  { concurrencyMaxRuns: 0 },
  { event: 'direct' },
])('names the wrong option in %j', (options) => {
  const on = () => testChannel().channel.on(options);

  expect(on).toThrow(InvalidAgentDefinitionError);
  expect(on).toThrow(`"${Object.keys(options)[0]}`);
});

it.each([
  [undefined, ['direct', 'mention']],
  [['direct'], ['direct']],
  [['mention'], ['mention']],
  [['message'], ['message']],
])('with events %j runs for %j', async (events, expected) => {
  const { deliver, host } = await startedChannel({ agents: [agent('a', { events })] });
  for (const event of ['direct', 'mention', 'message']) await deliver({ event });

  expect(host.runs.map(({ input }) => input.event)).toEqual(expected);
});

it("ignores another channel's subscription", async () => {
  const { deliver, host } = await startedChannel({ name: 'support', agents: [agent('a')] });

  expect(await deliver()).toBe(200);
  expect(host.runs).toEqual([]);
});

it('keeps two adapters apart, on the way in and out', async () => {
  const [one, two] = ['one', 'two'].map((name) => createTestAdapter({ name }));
  const adapters = { one: createChatIngressAdapter(one), two: createChatIngressAdapter(two) };
  const channel = chatChannel({
    chat: new Chat({ userName: 'bot', adapters, state: createMemoryState(), logger: 'silent' }),
    adapters: Object.values(adapters),
    allowMessage: () => true,
    webhooks: ['two'],
  });
  const host = createTestHost({ agents: [agent('any'), agent('picky', { adapter: 'two' })] });
  await channel.start(host);
  await one.receive();
  await channel.in(two.request());
  await channel.out({ kind: 'message', key: 'key', body: 'hi' }, host.runs[2].address);

  expect((await channel.in(one.request())).status).toBe(404);
  expect(host.runs.map(({ agent, input }) => `${agent} ${input.adapter}`)).toEqual(['any one', 'any two', 'picky two']);
  expect([one.posts, two.posts]).toEqual([[], [{ threadId: 'two:direct', text: 'hi' }]]);
  await channel.stop();
});

describe('a filter', () => {
  it('decides on the payload', async () => {
    const filter = vi.fn(async ({ message }) => message.text === 'yes');
    const { deliver, host } = await startedChannel({ agents: [agent('a', { filter })] });
    await deliver('no', 'yes');

    expect(host.runs).toHaveLength(1);
    expect(filter).toHaveBeenLastCalledWith(host.runs[0].input);
  });

  it("that throws refuses only its own agent's run", async () => {
    const filter = throwing(new Error('secret'));
    const { deliver, host, errors } = await startedChannel({ agents: [agent('a', { filter }), agent('b')] });

    expect(await deliver()).toBe(200);
    expect(host.runs).toMatchObject([{ agent: 'b' }]);
    expect(errors).toMatchObject([
      { code: 'chat_intake_failed', message: expect.stringMatching(/refused for agent "a"\.$/) },
    ]);
  });
});
