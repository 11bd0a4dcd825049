import { type ChatChannel, type ChatChannelOptions, chat, dispatchWithRetry } from 'chatlane';
import { defineAgent, Engine, type EngineOptions, type RunContext, type Store } from 'chatlane/engine';
import { createTestClock, type TestMessage } from 'chatlane/testing';
import { onTestFinished, vi } from 'vitest';
import type { Agent } from '../../../src/host/engine/agent.js';
import { testChannel } from '../../support/channel.js';

export const DAY = 24 * 60 * 60 * 1000;

export const source = (context: RunContext) => context.channels.findOneOrFail('chat');

/** An agent named `agent`, whose function gets the text and the context. */
export const agentThat = (run: (text: string, context: RunContext) => unknown, more: Partial<Agent> = {}) =>
  defineAgent({
    name: 'agent',
    channels: [chat.on()],
    run: ({ input, context }) => run(input.message.text, context),
    ...more,
  });

export const echo = agentThat((body, context) => source(context).emit({ body }));

/** Waits for I/O that is under way, never for time to pass. */
export const until = (condition: () => unknown, timeout = 30_000) => vi.waitUntil(condition, { interval: 10, timeout });

export type RigOptions = Omit<EngineOptions, 'store' | 'channels' | 'clock'> & {
  channel?: Partial<ChatChannelOptions>;
  /** Edits the stacks before the start. */
  edit?: (channel: ChatChannel) => unknown;
};

/** Makes a failed write a 503 at once. */
export const withoutRetries = (channel: ChatChannel) =>
  channel.intake.replace('dispatchWithRetry', dispatchWithRetry({ delaysMs: [] }));

/** A started engine and channel on a store, with a test clock. */
export async function startRig(openStore: () => Store, { channel: channelOptions, edit, ...options }: RigOptions) {
  const clock = createTestClock();
  const { channel, adapter, errors } = testChannel({
    approvalUrl: ({ approvalId }) => `/approvals/${approvalId}`,
    // A notice goes to the source chat, so that a test reads it among the replies.
    privateNotices: false,
    ...channelOptions,
  });
  edit?.(channel);
  const create = () =>
    new Engine({ store: openStore(), channels: [channel], clock, onError: (error) => errors.push(error), ...options });

  const rig = {
    engine: create(),
    channel,
    adapter,
    clock,
    errors,
    send: async (message: TestMessage | string = {}) => (await channel.in!(adapter.request(message))).status,
    /** Sends, and waits until all that can run has. */
    async say(...messages: (TestMessage | string)[]) {
      for (const message of messages) await rig.send(message);
      await rig.engine.idle();
    },
    texts: () => adapter.posts.map(({ text }) => text),
    statuses: async () => (await rig.engine.runs.list()).map(({ status }) => status),
    /** Waits until the first run has failed so often and is queued again. */
    backingOff: (attempts: number) =>
      until(async () => (await rig.engine.runs.list({ status: 'queued' }))[0]?.attempts === attempts),
    async advance(ms: number) {
      await clock.advance(ms);
      await rig.engine.idle();
    },
    async decide(decision: 'approve' | 'deny', choice?: { option: string }) {
      const [approval] = await rig.engine.approvals.list();
      await rig.engine.approvals[decision](approval!.id, choice);
      await rig.engine.idle();
    },
    async restart() {
      await rig.engine.stop();
      rig.engine = create();
      await rig.engine.start();
    },
  };
  await rig.engine.start();
  onTestFinished(() => rig.engine.stop());
  return rig;
}
