import { createMemoryState } from '@chat-adapter/state-memory';
import { Chat, type ChatInstance, Message } from 'chat';
import { chat, chatChannel, createChatIngressAdapter } from 'chatlane';
import { defineAgent } from 'chatlane/engine';

export const createChat = (adapter: { name: string }) =>
  new Chat({
    userName: 'bot',
    adapters: { [adapter.name]: adapter as never },
    state: createMemoryState() as never,
    concurrency: 'concurrent',
    logger: 'silent',
  });

type Adapter = Parameters<typeof createChatIngressAdapter>[0];

/** For a stand-in that has no rate limit. */
export const unpaced = (adapter: Adapter) => createChatIngressAdapter(adapter, { profile: { rate: false } });

export function defaultChannel(adapter: Adapter) {
  const ingress = createChatIngressAdapter(adapter);
  return chatChannel({
    chat: createChat(ingress),
    adapters: [ingress],
    webhooks: [adapter.name],
    allowMessage: () => true,
  });
}

/** An adapter that does nothing but hand over direct messages. */
export function trivialAdapter() {
  let instance: ChatInstance;
  const adapter = {
    name: 'trivial',
    userName: 'bot',
    initialize: async (chat: ChatInstance) => void (instance = chat),
    handleWebhook: async () => new Response(),
    postMessage: async () => ({}),
    isDM: () => true,
    channelIdFromThreadId: (threadId: string) => threadId,
    receive: (message: Message) => instance.processMessage(adapter as never, message.threadId, message),
  };
  return adapter;
}

export const directMessage = (id: number | string, chat: number) =>
  new Message({
    id: `${id}`,
    threadId: `trivial:${chat}`,
    text: 'Where is my order? It should have come on Monday.',
    formatted: { type: 'root', children: [] },
    raw: {},
    author: { userId: `user-${chat}`, userName: 'ada', fullName: 'Ada', isBot: false, isMe: false },
    metadata: { dateSent: new Date(), edited: false },
    attachments: [],
  });

/** A host that only counts. */
export function noOpHost() {
  const host = {
    count: 0,
    agents: [{ name: 'agent', channels: [chat.on()] }],
    dispatch: async () => ({ runId: `${++host.count}`, deduplicated: false }),
  };
  return host;
}

export const agentThat = (run: () => unknown) => defineAgent({ name: 'agent', channels: [chat.on()], run });

/** What a channel dispatches for a message. */
export const runRequest = (key: string, chat: number) => ({
  agent: 'agent',
  channel: 'chat',
  subscriptionId: 'chat:direct,mention',
  input: {
    adapter: 'telegram',
    event: 'direct' as const,
    threadId: `telegram:${chat}`,
    channelId: `telegram:${chat}`,
    message: { id: key.slice(0, 8), text: 'Where is my order?', author: { id: `${chat}`, name: 'Ada' } },
  },
  address: `chat:${Buffer.from(`["telegram","telegram:${chat}"]`).toString('base64url')}`,
  idempotencyKey: key,
  taint: ['channel:chat'],
  concurrency: { key: `chat:${chat}`, maxRuns: 1 },
});

/** For a store that is only being filled. */
export const NO_HOOKS = { wake() {}, cancelled() {}, setAlarm() {}, report: console.error };
