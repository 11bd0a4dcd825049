import type { ChatInstance } from 'chat';
import type { ChatAdapter } from '../channel/ingress.js';
import { createFaults } from './faults.js';
import { channelIdOf, type TestMessage, toMessage } from './message.js';

export interface TestAdapter extends ChatAdapter {
  readonly userName: string;
  /** Threads whose channel starts with `direct`, such as `test:direct-2`, are direct chats. */
  isDM(threadId: string): boolean;
  /** What was posted, in order. */
  readonly posts: { threadId: string; text: string }[];
  /** Makes the next posts throw. `Infinity` keeps them failing, and 0 ends that. */
  fail(times?: number, error?: unknown): void;
  /** A webhook for `channel.in`. A message with no id gets a new one. */
  request(...messages: (TestMessage | string)[]): { request: Request; subpath: string };
  /** Hands a message over with no webhook, as polling does. Rejects if the message failed. */
  receive(message?: TestMessage | string): Promise<void>;
}

/** A chat platform in memory. Wrap it with `createChatIngressAdapter`, like any adapter. */
export function createTestAdapter({ name = 'test', userName = 'bot' } = {}): TestAdapter {
  const posts: TestAdapter['posts'] = [];
  const faults = createFaults('adapter');
  // A request carries only a number, since attachments hold functions and bytes.
  const webhooks: TestMessage[][] = [];
  let chat: ChatInstance | undefined;
  let lastId = 0;

  const withId = (input: TestMessage | string): TestMessage => {
    const message = typeof input === 'string' ? { text: input } : input;
    return { ...message, id: message.id ?? `message-${++lastId}` };
  };
  const handOver = (input: TestMessage) => {
    if (!chat) throw new Error('The test adapter is not initialized. Start its channel first.');
    const message = toMessage(input, { adapter: name, id: '' });
    return chat.processMessage(adapter as never, message.threadId, message);
  };

  const adapter: TestAdapter = {
    name,
    userName,
    posts,
    fail: faults.fail,
    channelIdFromThreadId: channelIdOf,
    isDM: (threadId) => threadId.startsWith(`${name}:direct`),
    async initialize(instance: ChatInstance) {
      chat = instance;
    },
    request(...messages) {
      const body = String(webhooks.push((messages.length > 0 ? messages : [{}]).map(withId)) - 1);
      return { request: new Request('http://localhost/', { method: 'POST', body }), subpath: name };
    },
    receive: async (message = {}) => handOver(withId(message)),
    async handleWebhook(request) {
      const messages = webhooks[Number.parseInt(await request.text(), 10)];
      if (!messages) return new Response('Not made by adapter.request()', { status: 401 });
      for (const message of messages) void handOver(message);
      return new Response('OK');
    },
    async postMessage(threadId, { raw }: { raw: string }) {
      faults.check();
      return { id: `post-${posts.push({ threadId, text: raw })}`, threadId, raw };
    },
  };
  return adapter;
}
