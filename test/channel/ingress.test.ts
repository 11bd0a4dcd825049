import { createMemoryState } from '@chat-adapter/state-memory';
import { Chat, Message } from 'chat';
import { createChatIngressAdapter, InvalidAgentDefinitionError, ValidationError } from 'chatlane';
import { createTestAdapter, intakeContext } from 'chatlane/testing';
import { describe, expect, it, vi } from 'vitest';
import { failureOf, startedChannel } from '../support/channel.js';

/** A started channel, and the Chat as its adapter sees it. */
async function handedChat() {
  const adapter = createTestAdapter();
  const initialize = vi.spyOn(adapter, 'initialize');
  const parts = await startedChannel({ adapter });
  return { ...parts, instance: initialize.mock.calls[0][0], message: intakeContext().incoming.message };
}

it("sends messages to the intake, and none to the Chat's handlers", async () => {
  const { chat, deliver, host } = await startedChannel();
  const handler = vi.fn();
  chat.onDirectMessage(handler);
  chat.onNewMention(handler);
  chat.onNewMessage(/./, handler);
  await deliver({ event: 'direct' }, { event: 'mention' });

  expect(host.runs).toHaveLength(2);
  expect(handler).not.toHaveBeenCalled();
});

it('starts no run for an action', async () => {
  const { instance, adapter, host, message } = await handedChat();
  const action = {
    actionId: 'approve',
    adapter,
    messageId: '1',
    threadId: 'test:direct',
    user: message.author,
    raw: {},
  };
  await instance.processAction(action);
  await host.clock.advance(0);

  expect(host.runs).toEqual([]);
});

it('fetches no platform history', async () => {
  const fetchMessages = vi.fn();
  const { deliver, host } = await startedChannel({ adapter: Object.assign(createTestAdapter(), { fetchMessages }) });
  await deliver();

  expect(host.runs).toHaveLength(1);
  expect(fetchMessages).not.toHaveBeenCalled();
});

describe('a hand-over', () => {
  it('may be a factory of the message', async () => {
    const { instance, adapter, host, message } = await handedChat();
    await instance.processMessage(adapter, message.threadId, async () => message);

    expect(message).toBeInstanceOf(Message);
    expect(host.runs).toHaveLength(1);
  });

  it('fails when its factory rejects', async () => {
    const { instance, adapter, errors } = await handedChat();
    const cause = new Error('profile lookup down');

    await expect(instance.processMessage(adapter, 'test:direct', () => Promise.reject(cause))).rejects.toMatchObject({
      cause,
    });
    expect(errors).toMatchObject([{ code: 'chat_intake_failed' }]);
  });

  it('may come through handleIncomingMessage', async () => {
    const { instance, adapter, host, message } = await handedChat();
    await instance.handleIncomingMessage(adapter, message.threadId, message);

    expect(host.runs).toHaveLength(1);
  });

  it.each([undefined, {}])('of %j is refused', async (message) => {
    const { instance, adapter, errors } = await handedChat();
    await instance.processMessage(adapter, 'test:direct', message);

    expect(errors).toEqual([expect.any(ValidationError)]);
  });

  it('rejects for a failed message and resolves for a refused one, so polling keeps only the first', async () => {
    const { adapter, host, clock } = await startedChannel();
    host.fail(Infinity);
    const failures = Promise.all([failureOf(adapter.receive('hi')), failureOf(adapter.receive(''))]);
    await clock.advance(3000);

    expect(await failures).toMatchObject([{ code: 'chat_intake_failed' }, undefined]);
  });
});

describe('createChatIngressAdapter', () => {
  it("keeps the adapter's name and methods, private fields included", () => {
    class Private {
      #room = 'room';
      channelIdFromThreadId() {
        return this.#room;
      }
    }
    const { channelIdFromThreadId: _, ...rest } = createTestAdapter({ name: 'own' });
    const ingress = createChatIngressAdapter(Object.assign(new Private(), rest));

    expect([ingress.name, ingress.channelIdFromThreadId('thread')]).toEqual(['own', 'room']);
  });

  it.each([undefined, {}, createTestAdapter])('refuses what is no adapter (%#)', (value) => {
    expect(() => createChatIngressAdapter(value)).toThrow(InvalidAgentDefinitionError);
  });

  it('refuses to wrap twice', () => {
    expect(() => createChatIngressAdapter(createChatIngressAdapter(createTestAdapter()))).toThrow('already wrapped');
  });

  it('refuses to initialize with no channel to take its messages', async () => {
    const adapters = { test: createChatIngressAdapter(createTestAdapter()) };
    const chat = new Chat({ userName: 'bot', adapters, state: createMemoryState(), logger: 'silent' });

    await expect(chat.initialize()).rejects.toThrow('belongs to no channel');
  });
});
