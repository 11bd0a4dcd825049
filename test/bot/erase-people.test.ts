import type { ChatInstance } from 'chat';
import { summarizeHistory } from 'chatlane';
import { createTestAdapter } from 'chatlane/testing';
import { describe, expect, it } from 'vitest';
import { describeEachDatabase } from '../host/support/driver.js';
import { startBot } from '../host/support/model-bot.js';
import { DAY, source } from '../host/support/rig.js';
import { gate } from '../support/channel.js';

const ADA = { adapter: 'test', authorId: 'ada' };
const from = (userId: string, text: string) => ({ author: { userId }, text, event: 'mention' as const });

describeEachDatabase((newDatabase) => {
  async function start(options: object) {
    const { openStore, dump } = newDatabase();
    const rig = await startBot({ openStore, ...options });
    return Object.assign(rig, { traces: async () => (await dump()).filter((row) => /secret|Lovelace/.test(row)) });
  }

  it.each(['test:direct', 'test:direct:topic'])(
    'erases what was said and scheduled in %s before its person first wrote',
    async (threadId) => {
      const rig = await start({ agent: ({ input, context }) => context.reply(`Re: ${input.message.text}`) });
      const [address, elsewhere] = [threadId, 'test:direct-2'].map((id) =>
        rig.bot.channel.to({ adapter: 'test', threadId: id }),
      );
      const at = rig.clock.now() + 60_000;
      await rig.engine.chats.say(address!, 'A secret offer', { key: '1' });
      await rig.engine.trigger({ agent: 'assistant', address: address!, text: 'a secret reminder', key: '2', at });
      await rig.engine.trigger({ agent: 'assistant', address: elsewhere!, text: 'a public reminder', key: '3', at });
      await rig.say({ author: { userId: 'ada' }, text: 'hello' });

      expect(await rig.engine.erase(ADA)).toMatchObject({ runs: 3 });
      await rig.clock.advance(60_000);
      await rig.engine.idle();
      expect(rig.texts().slice(2)).toEqual(['Re: a public reminder']);
      expect(await rig.engine.chats.transcript(address!)).toEqual([]);
      expect(await rig.traces()).toEqual([]);
    },
  );

  describe.each([
    ['replyTo', 'as it is'],
    ['forwarded', 'as it is'],
    ['replyTo', 'reworded'],
    ['replyTo', 'too long to be noted whole'],
  ])("when Bo's message has Ada's as its %s, with the prompt %s, erasing Ada", (field, prompt) => {
    /** Each of Bo's messages quotes Ada. `seen` is all that the agent was last given for a text. */
    async function startQuoting({ act, edit, ...options }: any = {}) {
      const seen = new Map<string, string>();
      const quote = {
        text: 'secret '.repeat(prompt.startsWith('too long') ? 400 : 1),
        author: { id: 'ada', name: 'Lovelace' },
      };
      const rig = await start({
        agent: {
          conversation: true,
          async run({ input, context }) {
            const { text } = input.message;
            seen.set(text, JSON.stringify([input, context.history]));
            await act?.(text, context);
            if (text.startsWith('ask')) await source(context).approve({ body: 'May I?' });
            await context.reply(`Re: ${text}`);
          },
        },
        edit(bot) {
          bot.intake.after('includeQuotes', function quoteAda({ payload: { message } }, next) {
            if (message.author.id === 'bo') message[field] = quote;
            return next();
          });
          bot.execution.use(function reword(ctx, next) {
            const { text, replyTo } = ctx.input.message;
            if (prompt === 'reworded' && replyTo) ctx.prompt.content = `${text}, in answer to ${replyTo.text}`;
            return next();
          });
          edit?.(bot);
        },
        ...options,
      });
      return Object.assign(rig, { seen });
    }

    it('takes the copy from his run and from memory', async () => {
      const rig = await startQuoting();
      await rig.say(from('bo', 'I agree'), from('cy', 'before'));
      expect(rig.seen.get('before')).toContain('secret');

      await rig.engine.erase(ADA);
      await rig.say(from('cy', 'after'));
      expect(await rig.traces()).toEqual([]);
      expect((await rig.run()).input.message).toMatchObject({ text: 'I agree' });
      expect(rig.seen.get('after')).toContain('Re: before');
      // A quote cannot be taken out of a step's wording, so then his whole turn goes.
      expect(rig.seen.get('after')!.includes('Re: I agree')).toBe(prompt !== 'reworded');
    });

    it.each(['approved', 'cancelled'])(
      'takes it from his waiting run, and from one that was told of that, once %s',
      async (end) => {
        const rig = await startQuoting();
        await rig.say(from('bo', 'ask one'), from('cy', 'ask two'));
        expect(rig.seen.get('ask one')).toContain('secret');

        await rig.engine.erase(ADA);
        expect(await rig.traces()).toEqual([]);
        rig.seen.clear();
        await rig.say(from('cy', 'meanwhile'));
        for (const { id, runId } of await rig.engine.approvals.list())
          await (end === 'approved' ? rig.engine.approvals.approve(id) : rig.engine.runs.cancel(runId));
        await rig.say(from('cy', 'after'));

        expect(rig.seen.size).toBe(end === 'approved' ? 4 : 2);
        expect([...rig.seen.values()].join()).not.toContain('secret');
        expect(await rig.traces()).toEqual([]);
      },
    );

    it.each(['I agree', 'ask'])('keeps his run that is under way from storing it again: %s', async (text) => {
      const [began, erased] = [gate(), gate()];
      const rig = await startQuoting({ act: () => (began.open(), erased.opened) });
      await rig.send(from('bo', text));
      await began.opened;
      await rig.engine.erase(ADA);
      erased.open();
      await rig.engine.idle();

      expect(await rig.run()).toMatchObject({ status: text === 'ask' ? 'waiting' : 'done' });
      expect(await rig.traces()).toEqual([]);
    });

    it('takes a summary that has folded it', async () => {
      const fold = summarizeHistory(({ summary = '', messages }) => summary + JSON.stringify(messages));
      const rig = await startQuoting({
        conversations: { maxMessages: 4 },
        edit: ({ execution }) => execution.use(fold),
      });
      await rig.say(from('bo', 'I agree'), ...['one', 'two', 'three', 'before'].map((text) => from('cy', text)));
      expect(rig.seen.get('before')).toMatch(/earlierConversation.*secret/);

      await rig.engine.erase(ADA);
      await rig.say(from('cy', 'after'));
      expect(await rig.traces()).toEqual([]);
      expect(rig.seen.get('after')).toContain('Re: before');
      expect(rig.seen.get('after')).not.toContain('secret');
    });
  });

  it("leaves an approver's name and cached state to someone with the same id on another platform", async () => {
    const [site, phone] = [createTestAdapter({ name: 'site' }), createTestAdapter({ name: 'phone' })];
    let chat!: ChatInstance;
    const initialize = phone.initialize.bind(phone);
    phone.initialize = (given) => initialize((chat = given));
    const rig = await start({
      adapters: [site, phone],
      channel: { approvers: () => true },
      agent: ({ context }) => source(context).approve({ body: 'May I?' }),
    });
    await phone.receive(from('bo', 'go'));
    await rig.engine.idle();
    const { id } = phone.posts[0]!.buttons![0] as { id: string };
    const author = { userId: '31', fullName: 'Lovelace' };
    await phone.receive({ event: 'mention', author, interaction: { type: 'action', id, messageId: 'post-1' } });
    await rig.engine.idle();
    await chat.getState().set('phone:user:31', { name: 'Lovelace' }, DAY);
    const known = async () => ({
      approver: (await rig.engine.approvals.history())[0]!.by?.name,
      verdict: JSON.stringify(await rig.engine.chats.transcript((await rig.run()).address)).includes('Lovelace'),
      cached: await chat.getState().get('phone:user:31'),
    });

    await rig.engine.erase({ adapter: 'site', authorId: '31' });
    expect(await known()).toEqual({ approver: 'Lovelace', verdict: true, cached: { name: 'Lovelace' } });
    await rig.engine.erase({ adapter: 'phone', authorId: '31' });
    expect(await known()).toEqual({ approver: '(erased)', verdict: false, cached: null });
    expect(await rig.traces()).toEqual([]);
  });
});
