import { createMemoryState } from '@chat-adapter/state-memory';
import { Chat } from 'chat';
import { chat, chatChannel, createChatIngressAdapter } from 'chatlane';
import { Engine, type RunContext, type Store } from 'chatlane/engine';
import { createTestAdapter, createTestClock, type TestMessage } from 'chatlane/testing';

const addressOf = (place: string) =>
  `chat:${Buffer.from(JSON.stringify(['test', `test:${place}`])).toString('base64url')}`;

/**
 * The program that wrote the dumps, and that takes them up again. It is not started. `reach` is where it gets stuck
 * or throws, and what that returns goes into the text.
 */
export function rareBot(store: Store, now?: number, reach: (point: string) => unknown = () => 'last') {
  const errors: Error[] = [];
  const source = ({ channels }: RunContext) => channels.findOneOrFail('chat');

  // A message's first word picks one of these, which gets the second.
  const scripts: Record<string, (context: RunContext, word: string) => Promise<unknown>> = {
    note: ({ reply }, word) => reply(`Noted ${word}.`),
    async hang({ reply }, word) {
      await reach('hang');
      await reply(`Got past ${word}.`);
    },
    async reword({ reply }) {
      await reply(`The ${String(await reach('take'))} take.`);
      await reach('fail');
    },
    async break({ reply }) {
      async function* halves() {
        yield 'A start';
        await reach('break');
        yield ' and an end.';
      }
      await reply(halves());
    },
    async ask(context, word) {
      const { approved } = await source(context).approve({ body: `Buy ${word}?`, expiresInMs: 3_600_000 });
      await context.reply(`${approved ? 'Bought' : 'Left'} ${word}.`);
    },
    async insist(context) {
      const { approved } = await source(context).approve({ body: 'Quick?', expiresInMs: 1 });
      if (!approved) throw Object.assign(new Error('Too late.'), { retryable: false });
    },
    tell: (context, place) => source(context).emit({ body: 'Psst.' }, { address: addressOf(place) }),
    async owe({ once, reply, edit }) {
      await once('a "#~1" name', async () => {
        const receipt = await reply('Owed draft.');
        await edit(receipt, 'Owed final.');
        await reply('Owed extra.');
      });
    },
    async amend({ edit }, id) {
      await edit(
        { channel: 'chat', address: addressOf('direct-amend'), ids: [id] },
        `Amended ${String(await reach('amend'))}.`,
      );
    },
  };

  const adapter = createTestAdapter();
  const ingress = createChatIngressAdapter(adapter);
  const channel = chatChannel({
    chat: new Chat({ userName: 'bot', adapters: { test: ingress }, state: createMemoryState(), logger: 'silent' }),
    adapters: [ingress],
    allowMessage: () => true,
    webhooks: ['test'],
    defaultAddress: addressOf('direct-owner'),
    approvers: ({ message }) => message.author.userId === 'id-Dinah',
    texts: { awaitingApproval: 'Asking the owner.' },
  });
  const agent = (name: string, concurrencyMaxRuns: number) => ({
    name,
    channels: [
      chat.on({ concurrencyMaxRuns, filter: ({ threadId }) => threadId.includes('pair') === (name === 'pair') }),
    ],
    run({ input, context }: { input: { message: { text: string } }; context: RunContext }) {
      const [script, word] = input.message.text.split(' ');
      return scripts[script!]!(context, word!);
    },
  });
  const clock = createTestClock(now);
  const agents = [agent('single', 1), agent('pair', 2)];
  const engine = new Engine({ store, agents, channels: [channel], clock, onError: (error) => errors.push(error) });

  async function send(name: string, place: string, text: string, more: TestMessage = {}) {
    const author = { userId: `id-${name}`, fullName: name };
    const message = { id: `${place}/${text}`, threadId: `test:${place}`, event: 'direct' as const, text, author };
    await channel.in!(adapter.request({ ...message, ...more }));
  }
  const postsIn = (place: string) => adapter.posts.filter(({ threadId }) => threadId === `test:${place}`);

  return {
    engine,
    adapter,
    clock,
    errors,
    send,
    postsIn,
    addressOf,
    texts: (place: string) => postsIn(place).map(({ text }) => text),
    runOf: async (text: string) => (await engine.runs.list()).find(({ input }) => input.message.text === text)!,
    /** Has the amending script edit a post, in a run with no taint. */
    amend: (key: string, id: string) =>
      engine.trigger({ agent: 'single', address: addressOf('direct-amend'), text: `amend ${id}`, key }),
    approveIn(place: string) {
      const notice = postsIn(place).find(({ buttons }) => buttons)!;
      const { id } = notice.buttons![0] as { id: string };
      return send('Dinah', place, `click ${id}`, {
        interaction: { type: 'action', id, messageId: adapter.idOf(notice) },
      });
    },
  };
}
