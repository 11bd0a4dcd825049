import { createMemoryState } from '@chat-adapter/state-memory';
import { Chat } from 'chat';
import { chatChannel, createChatIngressAdapter, InvalidAgentDefinitionError } from 'chatlane';
import { createTestAdapter } from 'chatlane/testing';
import { describe, expect, it } from 'vitest';
import { testChannel } from '../support/channel.js';

const chatOf = (adapters) => new Chat({ userName: 'bot', adapters, state: createMemoryState(), logger: 'silent' });
const wrap = () => createChatIngressAdapter(createTestAdapter());
const allowMessage = () => true;

it('needs only a Chat, its adapters and allowMessage', () => {
  const test = wrap();
  const channel = chatChannel({ chat: chatOf({ test }), adapters: [test], allowMessage });

  expect(channel).toMatchObject({ name: 'chat', untrusted: true, defaultAddress: undefined });
  expect(channel).not.toHaveProperty('in');
});

it('has no in with an empty list of webhooks', () => {
  expect(testChannel({ webhooks: [] }).channel).not.toHaveProperty('in');
});

it.each([{ name: 'Team_2-eu' }, { name: 'x'.repeat(64) }, { history: 0 }, { platform: {} }])('takes %j', (options) => {
  expect(() => testChannel(options)).not.toThrow();
});

it.each([
  ['chat', undefined],
  ['chat', {}],
  ['adapters', []],
  ['adapters', ['secret']],
  ['allowMessage', undefined],
  ['allowMessage', true],
  ['resolveInvoker', 'secret'],
  ['name', ''],
  ['name', 'secret name'],
  ['name', 'secret\n'],
  ['name', 'x'.repeat(65)],
  ['webhooks', 'test'],
  ['webhooks', ['slack']],
  ['untrusted', 'false'],
  ['account', ''],
  ['defaultAddress', 'secret'],
  ['defaultAddress', { adapter: 'slack', threadId: 'secret' }],
  ['connect', {}],
  ['disconnect', {}],
  ['approvalUrl', 'https://secret.example'],
  ['history', 10],
  ['timeoutMs', 0],
  ['timeoutMs', Number.NaN],
  ['timeoutMs', 2 ** 31],
  ['onError', console],
  ['platform', null],
  ['platform', []],
  ['platform', () => {}],
  ['platform', { online: true }],
  ['platform', { onLine: () => true }],
  ['allowMesage', () => true],
])('fails at construction on a wrong %s, names it and quotes no value (%#)', (option, value) => {
  const build = () => testChannel({ [option]: value });

  expect(build).toThrow(InvalidAgentDefinitionError);
  expect(build).toThrow(new RegExp(`^chatChannel: (?!.*secret).*"${option}`));
});

it('refuses a call with no options', () => {
  expect(() => chatChannel()).toThrow(InvalidAgentDefinitionError);
});

describe('the Chat and its adapters', () => {
  it('refuses an adapter that is not wrapped', () => {
    const test = createTestAdapter();

    expect(() => chatChannel({ chat: chatOf({ test }), adapters: [test], allowMessage })).toThrow(
      '"test" is not wrapped',
    );
  });

  it.each([
    ['under another name', (test) => ({ other: test })],
    ['as another wrapper', () => ({ test: wrap() })],
    ['unwrapped', () => ({ test: createTestAdapter() })],
  ])('refuses an adapter that the Chat holds %s', (_, registered) => {
    const test = wrap();

    expect(() => chatChannel({ chat: chatOf(registered(test)), adapters: [test], allowMessage })).toThrow(
      'not registered',
    );
  });

  it('refuses an adapter that is listed twice', () => {
    const test = wrap();

    expect(() => chatChannel({ chat: chatOf({ test }), adapters: [test, test], allowMessage })).toThrow('twice');
  });

  it("refuses another channel's Chat, and another channel's adapter", () => {
    const test = wrap();
    const other = createChatIngressAdapter(createTestAdapter({ name: 'other' }));
    const chat = chatOf({ test, other });
    chatChannel({ chat, adapters: [test], allowMessage });

    expect(() => chatChannel({ chat, adapters: [other], allowMessage })).toThrow('another channel');
    expect(() => chatChannel({ chat: chatOf({ test }), adapters: [test], allowMessage })).toThrow('another channel');
  });

  it('leaves the Chat free after a construction that failed', () => {
    const test = wrap();
    const options = { chat: chatOf({ test }), adapters: [test], allowMessage };

    expect(() => chatChannel({ ...options, defaultAddress: 'wrong' })).toThrow('defaultAddress');
    expect(chatChannel(options).name).toBe('chat');
  });
});
