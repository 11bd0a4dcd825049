import { Chat, type StateAdapter } from 'chat';
import type { Bot } from '../bot/index.js';
import { type ChatChannel, chatChannel } from '../channel/chat-channel.js';
import { createChatIngressAdapter } from '../channel/ingress.js';
import type { ChatChannelOptions } from '../channel/options.js';
import { InvalidAgentDefinitionError } from '../core/errors.js';
import { Engine } from '../host/engine/engine.js';
import type { EngineOptions } from '../host/engine/options.js';
import { createMemoryStore } from '../host/stores/memory.js';
import type { Store } from '../host/stores/store.js';
import { createTestAdapter, type TestAdapter } from './adapter.js';
import { createTestClock, type TestClock } from './clock.js';
import { createFaults } from './faults.js';
import type { TestMessage } from './message.js';
import { watchRetries } from './retries.js';

export interface TestBot {
  /** Edit its stacks before the first `send`. */
  readonly channel: ChatChannel;
  readonly engine: Engine;
  readonly adapter: TestAdapter;
  readonly clock: TestClock;
  /** What the channel and the engine reported. */
  readonly errors: Error[];
  /** Delivers a message by webhook, and resolves to the answer. The first one starts the bot. */
  send(message?: TestMessage | string): Promise<Response>;
  /** Makes the next writes of a run fail. `Infinity` keeps them failing, and 0 ends that. */
  failStore(times?: number, error?: unknown): void;
  /**
   * The texts posted so far, once no run is queued or running. Move the clock if one awaits a retry:
   * when nothing else has been left to do for a second, it rejects with the error that the run failed with.
   */
  replies(): Promise<string[]>;
}

type TestBotOptions = Omit<EngineOptions, 'store' | 'channels' | 'clock' | 'onError'> & {
  /** Options for the channel, which by default allows everyone. */
  channel?: Partial<Omit<ChatChannelOptions, 'chat' | 'adapters' | 'webhooks' | 'onError'>>;
};

/** The options of `createBot` that take a bot offline. */
export interface OfflineOptions {
  adapters: [TestAdapter];
  store: Store;
  state: undefined;
  clock: TestClock;
  onError: (error: Error) => void;
}

type Subject = Pick<Bot, 'channel' | 'engine'> & Partial<Pick<Bot, 'check'>>;

/**
 * A whole bot in memory: the real channel and engine, on a test adapter and a test clock.
 * Give it an engine's options, or a function that makes a bot of your own. It opens no port.
 *
 * @example createTestBot((offline) => createBot({ ...options, ...offline }));
 */
export function createTestBot(options: TestBotOptions | ((offline: OfflineOptions) => Bot)): TestBot {
  const adapter = createTestAdapter();
  const clock = createTestClock();
  const errors: Error[] = [];
  const onError = (error: Error) => void errors.push(error);

  const faults = createFaults('store');
  const memory = createMemoryStore();
  const retries = watchRetries(memory, clock);
  const store: Store = {
    ...memory,
    async add(run) {
      faults.check();
      return memory.add(run);
    },
    settle: retries.settle,
  };
  const offline: OfflineOptions = { adapters: [adapter], store, state: undefined, clock, onError };
  const { channel, engine, check } = typeof options === 'function' ? own(options, offline) : plain(options, offline);
  let started: Promise<void> | undefined;

  return {
    channel,
    engine,
    adapter,
    clock,
    errors,
    failStore: faults.fail,
    async send(message = {}) {
      started ??= check ? check().then(() => engine.start()) : engine.start();
      await started;
      return (channel as Required<ChatChannel>).in(adapter.request(message));
    },
    async replies() {
      await retries.rejectIfStuck(engine.idle());
      return adapter.posts.map(({ text }) => text);
    },
  };
}

function own(create: (offline: OfflineOptions) => Bot, offline: OfflineOptions): Subject {
  const bot = create(offline);
  try {
    bot.channel.on({ adapter: offline.adapters[0].name });
  } catch (cause) {
    // Starting it would reach the real platforms.
    throw new InvalidAgentDefinitionError(
      'createTestBot: the bot is not offline. Spread the argument last: (offline) => createBot({ …, ...offline }).',
      { cause },
    );
  }
  return bot;
}

function plain({ channel: channelOptions, ...engineOptions }: TestBotOptions, offline: OfflineOptions): Subject {
  const { adapters, store, clock, onError } = offline;
  const ingress = createChatIngressAdapter(adapters[0]);
  // Nothing here keeps anything in the Chat's state.
  const state = { async connect() {}, async disconnect() {} } as StateAdapter;
  const channel = chatChannel({
    chat: new Chat({ userName: ingress.userName, adapters: { [ingress.name]: ingress }, state, logger: 'silent' }),
    adapters: [ingress],
    webhooks: [ingress.name],
    allowMessage: () => true,
    approvalUrl: ({ approvalId }) => `http://localhost/approvals/${approvalId}`,
    onError,
    ...channelOptions,
  });
  const engine = new Engine({ ...engineOptions, store, channels: [channel], clock, onError });
  return { channel, engine };
}
