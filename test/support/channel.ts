import { createMemoryState } from '@chat-adapter/state-memory';
import { Chat } from 'chat';
import {
  type ChannelHost,
  type ChatChannel,
  type ChatChannelOptions,
  chatChannel,
  createChatIngressAdapter,
} from 'chatlane';
import { createTestAdapter, createTestHost, type TestAdapter, type TestMessage } from 'chatlane/testing';
import { onTestFinished } from 'vitest';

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

interface Setup extends Partial<ChatChannelOptions> {
  adapter?: TestAdapter;
  /** Default: one agent with the channel's default subscription. */
  agents?: ChannelHost['agents'];
  /** Edits the stacks before the start. */
  edit?: (channel: ChatChannel) => unknown;
}

/** The same, started on a test host and stopped when the test ends. */
export async function startedChannel({ adapter: given, agents, edit, ...options }: Setup = {}) {
  const parts = testChannel(options, given);
  const { channel, adapter } = parts;
  const host = createTestHost({ agents: agents ?? [{ name: 'agent', channels: [channel.on()] }] });
  edit?.(channel);
  await channel.start(host);
  onTestFinished(async () => {
    await Promise.all([channel.stop(), host.clock.advance(90_000)]);
  });
  const address = channel.to({ adapter: adapter.name, threadId: `${adapter.name}:direct` });

  return {
    ...parts,
    host,
    clock: host.clock,
    address,
    /** Posts a webhook and lets 3 s pass, which covers both retries. Resolves to the status. */
    async deliver(...messages: (TestMessage | string)[]) {
      const [answer] = await Promise.all([channel.in!(adapter.request(...messages)), host.clock.advance(3000)]);
      return answer.status;
    },
    send: (body = 'hello', options?: Parameters<ChatChannel['out']>[2]) =>
      channel.out({ kind: 'message', key: 'key-1', body }, address, options),
  };
}

/** A promise that the test settles. */
export function gate<T = void>() {
  let open!: (value: T) => void;
  let fail!: (error: unknown) => void;
  const opened = new Promise<T>((resolve, reject) => {
    [open, fail] = [resolve, reject];
  });
  return { opened, open, fail };
}

/** What a promise rejects with, or undefined. */
export const failureOf = (work: Promise<unknown>): Promise<any> =>
  work.then(
    () => undefined,
    (error) => error,
  );

export const throwing = (error: unknown) => (): never => {
  throw error;
};
