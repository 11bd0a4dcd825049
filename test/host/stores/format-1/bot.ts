import { createMemoryState } from '@chat-adapter/state-memory';
import { Chat } from 'chat';
import { chat, chatChannel, createChatIngressAdapter, splitText } from 'chatlane';
import { defineAgent, defineTool, Engine, type RunContext, type Store } from 'chatlane/engine';
import { createTestAdapter, createTestClock, type TestMessage } from 'chatlane/testing';
import { z } from 'zod';
import { modelThat, toolResults, userTexts } from '../../support/model.js';

/** Too long for one post, so it goes out in two parts. */
export const LONG_PARTS = ['a', 'b'].map((letter) => letter.repeat(3000));

/** The places at which the process that wrote the dumps got stuck or threw. */
export type Point = 'between emits' | 'second part' | 'second model step' | 'inside a tool' | 'flaky' | 'broken';

const emit = (context: RunContext, body: string) => context.channels.findOneOrFail('chat').emit({ body });

/**
 * The program that wrote the dumps, and that takes them up again. It is not started.
 * `scribe`, a function, has the chats with "notes" in their id, and `clerk`, a model, those with "shop".
 */
export function formatOneBot(store: Store, { now, reach }: { now?: number; reach?: (point: Point) => unknown }) {
  const histories = new Map<string, RunContext['history']>();
  const toolCalls: string[] = [];
  const modelSteps: string[] = [];
  const errors: Error[] = [];
  const chatsWith = (word: string) => [chat.on({ filter: ({ threadId }) => threadId.includes(word) })];

  const scribe = defineAgent({
    name: 'scribe',
    conversation: true,
    channels: chatsWith('notes'),
    async run({ input, context }) {
      const { text } = input.message;
      histories.set(text, context.history);
      if (text === 'long') return emit(context, LONG_PARTS.join('\n\n'));
      if (text === 'ask') {
        const options = ['red', 'blue'].map((id) => ({ id, label: id }));
        const { option } = await context.channels.findOneOrFail('chat').approve({ body: 'Which?', options });
        return emit(context, `chose ${option}`);
      }
      if (text !== 'between emits' && text !== 'flaky' && text !== 'broken') return emit(context, `noted: ${text}`);
      await emit(context, `${text}: 1 of 2`);
      await reach?.(text);
      return emit(context, `${text}: 2 of 2`);
    },
  });

  const toolThat = (name: string, work: (number: number, context: RunContext) => Promise<unknown>, guarded = false) =>
    defineTool({
      description: name,
      inputSchema: z.object({ number: z.number() }),
      trust: { guardWhenTainted: guarded },
      async execute({ number }, { context }) {
        toolCalls.push(`${name} ${number}`);
        await work(number, context);
        return { [name]: number };
      },
    });
  // It calls the tools that a message names, one in each step: "find 7, refund 40".
  const model = modelThat((text, step) => {
    modelSteps.push(`${text}: step ${step + 1}`);
    const call = [...text.matchAll(/(find|ship|refund) (\d+)/g)][step];
    return call && [[call[1]!, { number: Number(call[2]) }]];
  });
  const generate = model.doGenerate;
  model.doGenerate = async (options) => {
    const result = await generate(options);
    const { prompt } = options;
    if (userTexts(prompt)[0] === 'find 7, find 8' && toolResults(prompt).length === 1)
      await reach?.('second model step');
    return result;
  };
  const clerk = defineAgent({
    name: 'clerk',
    conversation: true,
    channels: chatsWith('shop'),
    model,
    tools: {
      find: toolThat('find', (number, context) => emit(context, `found ${number}`)),
      refund: toolThat('refund', (number, context) => emit(context, `refunded ${number}`), true),
      ship: toolThat('ship', async (number, context) => {
        await emit(context, `packing ${number}`);
        await reach?.('inside a tool');
        await emit(context, `shipped ${number}`);
      }),
    },
  });

  const adapter = createTestAdapter();
  const post = adapter.postMessage;
  adapter.postMessage = async (threadId, message: { raw: string }) => {
    if (message.raw === LONG_PARTS[1]) await reach?.('second part');
    return post(threadId, message as never);
  };
  const ingress = createChatIngressAdapter(adapter);
  const onError = (error: Error) => errors.push(error);
  const channel = chatChannel({
    chat: new Chat({ userName: 'bot', adapters: { test: ingress }, state: createMemoryState(), logger: 'silent' }),
    adapters: [ingress],
    webhooks: ['test'],
    allowMessage: () => true,
    approvalUrl: ({ approvalId }) => `/approvals/${approvalId}`,
    onError,
  });
  channel.outbound.use(splitText());
  const engine = new Engine({
    store,
    agents: [scribe, clerk],
    channels: [channel],
    conversations: { authorize: () => true },
    clock: createTestClock(now),
    onError,
  });

  return {
    engine,
    adapter,
    model,
    histories,
    toolCalls,
    modelSteps,
    errors,
    /** Sends to the chat `test:<place>`. The id comes from the text, so the same call again is a redelivery. */
    async send(place: string, text: string, name = 'Ada') {
      const message: TestMessage = {
        id: `${place}/${text}`,
        threadId: `test:${place}`,
        event: place.startsWith('direct') ? 'direct' : 'mention',
        text,
        author: { userId: `id-${name}`, userName: name.toLowerCase(), fullName: name },
      };
      return (await channel.in!(adapter.request(message))).status;
    },
  };
}
