import { tool as sdkTool, ToolLoopAgent } from 'ai';
import type { ChatInstance } from 'chat';
import { chat, createChatIngressAdapter, loadThread, summarizeHistory } from 'chatlane';
import { type BotOptions, createBot } from 'chatlane/bot';
import { defineTool, type Engine, type RunContext, type Store } from 'chatlane/engine';
import { createTestAdapter, createTestClock, type TestMessage } from 'chatlane/testing';
import { z } from 'zod';
import { modelThat } from '../../support/model.js';

/** The places at which the process that wrote the dumps got stuck, waited or threw. */
export type Point = 'stream' | 'edit' | 'read' | 'ship' | 'outage' | 'intake' | `${'essay' | 'saga'}, part 2`;

export const REMINDER_AT = Date.UTC(2030, 0, 1, 1);
export const INVOICE = { name: 'invoice.bin', data: Buffer.from('\x00\xffinvoice bytes', 'latin1') };
/** Too long for one post, so a reply with all three goes out in three parts. */
export const partsOf = (title: string) => [1, 2, 3].map((part) => `${title}, part ${part}: ${'x'.repeat(2100)}`);

export const person = (name: string) => ({ id: `id-${name}`, name });
/** What others had said in each thread before the bot was mentioned. */
export const THREAD = [
  { text: 'The lamp came broken.', author: person('Boris') },
  { text: 'Mine works.', author: person('Cyril') },
];
export const QUOTE = { text: 'The teapot leaks.', author: person('Quinn') };

const isThread = (threadId: string) => threadId.split(':').length > 2;
const agentOf = (threadId: string) =>
  threadId.includes('shop') ? 'clerk' : threadId.includes('parcel') ? 'courier' : 'scribe';

/** Calls the tools that a message names, one in each step: "find 2, refund 40". */
function callingModel(onStep: (step: string) => void) {
  const model = modelThat((text, step) => {
    const calls = [...text.matchAll(/(find|refund|track|ship) (\d+)/g)];
    onStep(`${calls.map(([call]) => call).join(', ')}: step ${step + 1}`);
    const call = calls[step];
    return call && [[call[1]!, { number: Number(call[2]) }]];
  });
  // The AI SDK's own loop takes a text only between a start and an end.
  const { doStream } = model;
  model.doStream = async (options) => {
    const framing = new TransformStream({
      transform(part, parts) {
        if (part.type === 'text-delta') parts.enqueue({ type: 'text-start', id: part.id });
        parts.enqueue(part);
        if (part.type === 'text-delta') parts.enqueue({ type: 'text-end', id: part.id });
      },
    });
    return { stream: (await doStream(options)).stream.pipeThrough(framing) };
  };
  return model;
}

interface Options {
  telegram: BotOptions['adapters'][number];
  now?: number;
  reach?: (point: Point) => unknown;
}

/**
 * The program that wrote the dumps, and that takes them up again. It is not started. `clerk`, a model, has the chats
 * with "shop" in their id, `courier`, an agent of the AI SDK, those with "parcel", and `scribe`, a function, the rest.
 */
export function formatThreeBot(store: Store, { telegram, now, reach }: Options) {
  /** Each `once`, model step, tool call, summary and fetch of a thread that was carried out. */
  const work: string[] = [];
  const errors: Error[] = [];
  /** What `scribe` remembered as it got each text. */
  const histories = new Map<string, RunContext['history']>();

  // A message's first word picks one of these, which gets the other words.
  const scripts: Record<string, (context: RunContext, words: string) => Promise<unknown>> = {
    note: ({ reply }, words) => reply(`Noted ${words}.`),
    write: ({ reply }, title) => reply(partsOf(title).join('\n\n')),
    async stream({ reply }, words) {
      async function* halves() {
        yield `Half of ${words}`;
        await reach?.('stream');
        yield ' and the rest.';
      }
      await reply(halves());
    },
    async correct({ reply, edit }, words) {
      await edit(await reply(`Wrong ${words}.`), `Right ${words}.`);
    },
    async edit({ react, reply, edit }, words) {
      await react('👍');
      const receipt = await edit(await reply(`First ${words}.`), `Second ${words}.`);
      await reach?.('edit');
      await edit(receipt, `Final ${words}.`);
    },
    async pay({ once, reply }, what) {
      await once('pay', async () => {
        work.push(`pay ${what}`);
        await reply(`Paid ${what}.`);
        await reply({ body: `Invoice for ${what}.`, files: [INVOICE] });
      });
      await reply(`Settled ${what}.`);
    },
    async ask({ channels, reply }, what) {
      const { approved } = await channels.findOneOrFail('chat').approve({ body: `Buy ${what}?` });
      await reply(`${approved ? 'Bought' : 'Left'} ${what}.`);
    },
    async read({ history, input, readFile, reply }) {
      await reach?.('read');
      const files = [...history.flatMap(({ files = [] }) => files), ...(input.message.attachments ?? [])];
      const contents = await Promise.all(files.map(({ ref }) => readFile(ref)));
      await reply(`Read ${contents.map((data) => Buffer.from(data).toString('hex')).join(' and ')}.`);
    },
    async check({ reply }, what) {
      await reply(`Checking ${what}.`);
      await reach?.('outage');
      await reply(`Checked ${what}.`);
    },
    async escalate({ handOver, reply }, reason) {
      await handOver(reason);
      await reply('Staff will answer.');
    },
    async remind({ schedule, reply }, what) {
      await schedule({ at: REMINDER_AT, text: `note ${what}` });
      await reply('I will remind you.');
    },
  };

  const inputSchema = z.object({ number: z.number() });
  const clerkTool = (name: string, guardWhenTainted: boolean) =>
    defineTool({
      description: name,
      inputSchema,
      trust: { guardWhenTainted },
      async execute({ number }, { context }) {
        work.push(`${name} ${number}`);
        await context.reply(`Did ${name} ${number}.`);
        return { [name]: number };
      },
    });
  const courierTool = (name: string) =>
    sdkTool({
      inputSchema,
      async execute({ number }) {
        work.push(`${name} ${number}`);
        if (name === 'ship') await reach?.('ship');
        return { [name]: number };
      },
    });
  const model = callingModel((step) => work.push(step));
  const courier = new ToolLoopAgent({ model, tools: { track: courierTool('track'), ship: courierTool('ship') } });
  const named = (name: string) => ({
    name,
    conversation: true,
    channels: [chat.on({ filter: ({ threadId }) => agentOf(threadId) === name })],
  });

  const adapter = createTestAdapter();
  const { postMessage, initialize } = adapter;
  adapter.postMessage = async (threadId, message: { raw: string }) => {
    const point = /^\w+, part 2/.exec(message.raw)?.[0];
    if (point) await reach?.(point as Point);
    return postMessage(threadId, message as never);
  };
  let sdk: ChatInstance;
  adapter.initialize = (instance: ChatInstance) => initialize((sdk = instance) as never);
  const profile = {
    readQuotes: ({ text }: { text: string }, threadId: string) => ({
      ...(isThread(threadId) && { thread: 'reply' as const }),
      ...(text.startsWith('same here') && { replyTo: QUOTE }),
    }),
    async history(threadId: string) {
      if (!isThread(threadId)) return [];
      work.push(`fetch ${threadId}`);
      return THREAD.map((message, index) => ({ id: `${index}`, ...message, fromBot: false }));
    },
  };

  const clock = createTestClock(now);
  const bot = createBot({
    adapters: [createChatIngressAdapter(adapter, { profile }), telegram],
    allowMessage: () => true,
    agents: [
      {
        ...named('scribe'),
        run({ input: { message }, context }) {
          histories.set(message.text, context.history);
          const [script, ...words] = message.text.split(' ');
          return scripts[script!]!(context, words.join(' '));
        },
      },
      { ...named('clerk'), model, tools: { find: clerkTool('find', false), refund: clerkTool('refund', true) } },
      { ...named('courier'), stream: ({ messages, abortSignal }) => courier.stream({ messages, abortSignal }) },
    ],
    channel: { approvers: ({ message }) => message.author.userId === 'id-Dinah', webhooks: ['test'], pace: false },
    conversations: { maxMessages: 12 },
    store,
    clock,
    onError: (error) => errors.push(error),
  });
  bot.intake.after('allowMessage', async function putAside({ incoming }, next) {
    if (incoming.message.text === 'note tulips') await reach?.('intake');
    await next();
  });
  bot.execution.use(loadThread());
  bot.execution.use(
    summarizeHistory(({ summary, messages }) => {
      work.push('summarize');
      const said = messages.filter(({ role }) => role === 'user').map(({ content }) => content as string);
      return [summary ?? 'So far:', ...said].join(' ');
    }),
  );
  bot.execution.use(async function countTickets(ctx, next) {
    if (ctx.input.message.text.startsWith('note ticket')) {
      const count = ((await ctx.values.get<number>('tickets')) ?? 0) + 1;
      await ctx.values.set('tickets', count, 24 * 60 * 60 * 1000);
      await ctx.reply(`You are number ${count}.`);
    }
    await next();
  });

  /** Sends to `test:<place>`. The id comes from the text, so the same call again is a redelivery. */
  async function send(name: string, place: string, text: string, more: TestMessage = {}) {
    const message: TestMessage = {
      id: `${place}/${text}`,
      threadId: `test:${place}`,
      event: place.startsWith('direct') ? 'direct' : 'mention',
      text,
      author: { userId: `id-${name}`, userName: name.toLowerCase(), fullName: name },
      ...more,
    };
    return (await bot.channel.in!(adapter.request(message))).status;
  }
  const postsIn = (place: string) => adapter.posts.filter(({ threadId }) => threadId === `test:${place}`);

  return {
    bot,
    engine: bot.engine,
    adapter,
    clock,
    model,
    work,
    errors,
    histories,
    send,
    postsIn,
    /** The Chat SDK's state, as an adapter gets it. The bot has to be started. */
    state: () => sdk.getState(),
    addressOf: (place: string) => bot.channel.to({ adapter: 'test', threadId: `test:${place}` }),
    runOf: async (text: string) => (await bot.engine.runs.list()).find(({ input }) => input.message.text === text)!,
    /** Dinah, the approver, clicks a button of the chat's open notice. */
    click(place: string, label: 'Approve' | 'Deny', notice = postsIn(place).find(({ buttons }) => buttons)!) {
      const { id } = notice.buttons!.find((button) => button.label === label) as { id: string };
      const interaction = { type: 'action' as const, id, messageId: adapter.idOf(notice) };
      return send('Dinah', place, 'click', { interaction });
    },
  };
}

/** All that the public API shows of a store, as JSON. */
export async function readAll(engine: Engine) {
  const runs = await engine.runs.list();
  const transcripts: Record<string, unknown> = {};
  for (const { input, address } of runs) {
    // An entry's id is only a cursor, and differs between the stores.
    transcripts[input.threadId] ??= (await engine.chats.transcript(address)).map((entry) => ({
      ...entry,
      id: undefined,
    }));
  }
  const all = {
    runs,
    details: await Promise.all(runs.map(({ id }) => engine.runs.get(id))),
    transcripts,
    paused: await engine.chats.paused(),
    approvals: await engine.approvals.list(),
    decided: await engine.approvals.history(),
    stats: await engine.stats(),
  };
  return JSON.parse(JSON.stringify(all));
}
