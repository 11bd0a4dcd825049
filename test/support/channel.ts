import { createMemoryState } from '@chat-adapter/state-memory';
import { Chat } from 'chat';
import { type ChatChannelOptions, chatChannel, createChatIngressAdapter } from 'chatlane';
import { createTestAdapter } from 'chatlane/testing';

/** A channel on the real Chat and the test adapter, not yet started. */
export function testChannel(options: Partial<ChatChannelOptions> = {}, adapter = createTestAdapter()) {
  const ingress = createChatIngressAdapter(adapter);
  const chat = new Chat({
    userName: 'bot',
    adapters: { [ingress.name]: ingress },
    state: createMemoryState(),
    logger: 'silent',
  });
  const errors: Error[] = [];
  const channel = chatChannel({
    chat,
    adapters: [ingress],
    allowMessage: () => true,
    webhooks: [ingress.name],
    onError: (error) => errors.push(error),
    ...options,
  });
  return { channel, adapter, chat, errors };
}
