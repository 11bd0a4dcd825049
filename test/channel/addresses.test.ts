import { createMemoryState } from '@chat-adapter/state-memory';
import { Chat } from 'chat';
import { chatChannel, createChatIngressAdapter } from 'chatlane';
import { createTestAdapter } from 'chatlane/testing';
import { expect, it } from 'vitest';

it('gives each chat its own address, whichever was asked for before it', () => {
  const [a, b] = ['a', 'b'].map((name) => createChatIngressAdapter(createTestAdapter({ name })));
  const chat = new Chat({ userName: 'bot', adapters: { a, b }, state: createMemoryState(), logger: 'silent' });
  const channel = chatChannel({ chat, adapters: [a, b], allowMessage: () => true });
  const chats = [
    ['a', '1'],
    ['b', '1'],
    ['b', '2'],
    ['b', '2'],
    ['a', '1'],
  ];

  expect(chats.map(([adapter, threadId]) => channel.to({ adapter, threadId }))).toEqual(
    chats.map((chat) => `chat:${Buffer.from(JSON.stringify(chat)).toString('base64url')}`),
  );
});
