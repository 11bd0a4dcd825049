import { chat } from 'chatlane';
import { createMemoryStore, Engine } from 'chatlane/engine';
import { describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { gate } from '../../support/channel.js';
import { lastPrompt, modelThat, toolResults } from '../support/model.js';
import { KINDS, liveModel, startBot } from '../support/model-bot.js';
import { DAY, source, until } from '../support/rig.js';
import { describeEachStore } from '../support/stores.js';
import { passTime } from '../support/time.js';
import { startDesk } from './support.js';

const away = () => Object.assign(new Error('away'), { status: 503 });
const endings = async ({ engine }) =>
  (await engine.runs.list()).map(({ input, status, skipped }) => `${input.message.text}: ${skipped ?? status}`);

describeEachStore((newDatabase) => {
  describe('a pause', () => {
    it.each(['this process', 'another'])('silences a run that has begun, when %s asks for it', async (who) => {
      const [began, thought] = [gate(), gate()];
      const open = newDatabase();
      const desk = await startDesk(open, async (text, { reply }) => {
        if (text !== 'refund?') return;
        await reply('One moment.');
        began.open();
        await thought.opened;
        await reply('We give no refunds.');
      });
      await desk.send('refund?');
      await began.opened;
      const { chats } =
        who === 'another' ? new Engine({ store: open(), agents: [], channels: [], clock: desk.clock }) : desk.engine;
      await chats.pause(desk.address);
      thought.open();
      await desk.engine.chats.say(desk.address, 'You get a refund.', { key: 'k' });
      await desk.say();
      await desk.engine.chats.resume(desk.address);
      await desk.say('thanks');

      expect(desk.texts()).toEqual(['One moment.', 'You get a refund.']);
      expect(await endings(desk)).toEqual(['refund?: paused', 'You get a refund.: done', 'thanks: done']);
      expect(desk.histories.at(-1)).toEqual([
        'user: refund?',
        'assistant: One moment.',
        expect.stringMatching(/staff.*You get a refund/s),
        expect.stringContaining('handed this chat back'),
      ]);
      expect(desk.errors).toEqual([]);
    });

    it('lets no work begin once another process has asked for it', async () => {
      const [began, paused, pay] = [gate(), gate(), vi.fn()];
      const open = newDatabase();
      const desk = await startDesk(open, (_, { once }) => (began.open(), paused.opened.then(() => once('pay', pay))));
      await desk.send();
      await began.opened;
      await new Engine({ store: open(), agents: [], channels: [], clock: desk.clock }).chats.pause(desk.address);
      paused.open();
      await desk.say();

      expect(pay).not.toHaveBeenCalled();
    });

    it('ends a run that waits out an outage, and one that is retried by the owner', async () => {
      let error: Error | undefined = Object.assign(new Error('wrong'), { retryable: false });
      const desk = await startDesk(newDatabase(), async (text, { reply }) => {
        await reply(`Looking at ${text}`);
        if (error) throw error;
        await reply('Found it.');
      });
      await desk.say('one');
      error = away();
      await desk.send('two');
      await desk.backingOff(1);
      error = undefined;
      await desk.engine.chats.pause(desk.address);
      await desk.engine.runs.retry((await desk.engine.runs.list())[0]!.id);
      await desk.say();
      expect(await endings(desk)).toEqual(['one: paused', 'two: paused']);
      expect(desk.texts()).toEqual(['Looking at one', 'Looking at two']);

      await desk.engine.chats.resume(desk.address);
      await desk.say();
      expect(desk.texts().slice(2)).toEqual(['Found it.']);
      expect(desk.histories.at(-1)!.slice(0, 2)).toEqual(['user: one', 'assistant: Looking at one']);
    });

    it('lets a run go on that waited for an approval, but not into a later pause', async () => {
      const slow = gate();
      const desk = await startDesk(newDatabase(), async (_, context) => {
        await source(context).approve({ body: 'May I?' });
        await context.reply('Approved.');
        await slow.opened;
        await context.reply('Late.');
      });
      await desk.say('ask');
      await desk.engine.chats.pause(desk.address);
      await desk.engine.approvals.approve((await desk.engine.approvals.list())[0]!.id);
      await until(() => desk.texts().includes('Approved.'));
      await desk.engine.chats.resume(desk.address);
      await desk.engine.chats.pause(desk.address);
      slow.open();
      await desk.say();

      expect(desk.texts().slice(1)).toEqual(['Approved.']);
    });

    it.each(['resumed', 'over'])('holds reminders and triggers until it is %s, through a restart', async (how) => {
      const [began, slow] = [gate(), gate()];
      const desk = await startDesk(newDatabase(), async (text, { reply, schedule }) => {
        if (text === 'remind') return schedule({ at: desk.clock.now() + 1000, text: 'due' });
        if (text === 'begun') await reply('Half.').then(() => (began.open(), slow.opened));
        await reply(`Re: ${text}`);
      });
      const trigger = (text: string) => desk.engine.trigger({ agent: 'agent', address: desk.address, text, key: text });
      await desk.say('remind');
      await trigger('begun');
      await began.opened;
      await desk.engine.chats.pause(desk.address, { forMs: 5000 });
      slow.open();
      await trigger('new');
      await desk.advance(4000);
      await desk.engine.chats.say(desk.address, 'Here.', { key: 'k' });
      await desk.restart();
      await desk.advance(4000);
      expect(desk.texts()).toEqual(['Half.', 'Here.']);
      expect(await desk.engine.stats()).toMatchObject({ queued: 0, waiting: 0 });
      const sender = { channel: 'chat', adapter: 'test', channelId: 'test:direct', authorId: 'user-1' };
      expect(await desk.engine.cancel({ key: 'stop', ...sender })).toMatchObject({ cancelled: 0 });

      await (how === 'resumed' ? desk.engine.chats.resume(desk.address) : desk.clock.advance(1000));
      await desk.say();
      expect(desk.texts().slice(2)).toEqual(['Re: begun', 'Re: new', 'Re: due']);
    });
  });

  describe("staff's words", () => {
    it('wait for no run of the bot, though those hold every place', async () => {
      const slow = gate();
      const desk = await startDesk(newDatabase(), () => slow.opened, { concurrency: 2 });
      await desk.send('hangs');
      for (let n = 0; n < 5; n++)
        await desk.engine.trigger({
          agent: 'agent',
          address: desk.addressOf(`direct-${n}`),
          text: 'News',
          key: `${n}`,
        });
      await until(() => desk.histories.length === 2);
      desk.adapter.fail();
      for (const text of ['One', 'Two']) await desk.engine.chats.say(desk.address, text, { key: text });
      await until(async () => (await desk.engine.runs.list()).at(-2)!.attempts === 1);
      await desk.clock.advance(1000);
      await until(() => desk.texts().length === 2);

      expect({ texts: desk.texts(), begun: desk.histories.length }).toEqual({ texts: ['One', 'Two'], begun: 2 });
      slow.open();
    });

    it('are remembered though a run rewrites the memory meanwhile', async () => {
      const [began, slow] = [gate(), gate()];
      const desk = await startDesk(newDatabase());
      await desk.use(async ({ memory, input }, next) => {
        if (input.message.text !== 'fold') return next();
        memory!.replace(await memory!.load());
        began.open();
        await slow.opened;
      });
      await desk.send('fold');
      await began.opened;
      await desk.engine.chats.say(desk.address, 'Here.', { key: 'k' });
      await until(async () => (await desk.statuses())[1] === 'done');
      slow.open();
      await desk.say('and?');

      expect(desk.histories.at(-1)).toEqual([expect.stringContaining('Here.')]);
    });

    it('are remembered in a chat that has no run left, there alone, and erased with its person', async () => {
      const open = newDatabase();
      const desk = await startDesk(open, undefined, { retentionMs: 1000 });
      await desk.say('hi');
      await desk.advance(60_000);
      await until(async () => (await desk.engine.runs.list()).length === 0);
      await desk.engine.chats.say(desk.address, 'Your parcel is found.', { key: 'k' });
      await desk.say();
      await desk.say({ text: 'other', threadId: 'test:direct-2', author: { userId: 'bo' } });
      await desk.say('great');
      expect(desk.histories.slice(1)).toEqual([
        [],
        ['user: hi', 'assistant: Re: hi', expect.stringContaining('Your parcel is found.')],
      ]);

      expect(await desk.engine.erase({ adapter: 'test', authorId: 'user-1' })).toMatchObject({ turns: 3 });
    });

    it.each(['erase', 'conversations.erase'])('go with %s before any run has read them', async (call) => {
      const desk = await startDesk(newDatabase());
      await desk.say('hi');
      await desk.engine.chats.say(desk.address, 'Dear Ada', { key: 'k' });
      await desk.say();
      const { conversation } = (await desk.engine.runs.list())[0]!;
      if (call === 'erase') await desk.engine.erase({ adapter: 'test', authorId: 'user-1' });
      else await desk.engine.conversations.erase({ agent: 'agent', ...conversation! });
      await desk.say('again');

      expect(desk.histories.at(-1)).toEqual([]);
    });

    it("are not among the bot's answers, and one that has failed can be dismissed", async () => {
      const desk = await startDesk(newDatabase());
      await desk.say('hi');
      desk.adapter.fail(1, Object.assign(new Error('refused'), { status: 400, retryable: false }));
      const { runId } = await desk.engine.chats.say(desk.address, 'Wrong.', { key: '1' });
      await desk.engine.chats.say(desk.address, 'Right.', { key: '2' });
      await desk.say();
      expect(await desk.engine.stats()).toMatchObject({ failed: 1 });
      await desk.engine.runs.cancel(runId);

      await expect(desk.engine.runs.retry(runId)).rejects.toThrow('no failed run');
      await expect(desk.engine.runs.cancel(runId)).rejects.toThrow('no queued');
      expect(await desk.engine.runs.get(runId)).toMatchObject({ status: 'done', skipped: 'cancelled' });
      expect(await desk.engine.stats()).toMatchObject({ failed: 0 });
      expect((await desk.engine.overview()).hours.at(-1)).toMatchObject({ answered: 1, skipped: 0, failed: 0 });
    });
  });

  describe('when a pause ends', () => {
    it.each(['resumed', 'over'])('and is %s, only the last message is answered, under its own id', async (how) => {
      const desk = await startDesk(newDatabase());
      await desk.engine.chats.pause(desk.address);
      await desk.say('anyone?', 'hello?');
      const ids = (await desk.engine.runs.list()).map(({ id }) => id);
      await (how === 'resumed' ? desk.engine.chats.resume(desk.address) : passTime(desk.clock, DAY));
      await desk.say();

      expect(desk.texts()).toEqual(['Re: hello?']);
      expect(desk.histories).toEqual([['user: anyone?', expect.stringContaining('handed this chat back')]]);
      expect(await desk.engine.runs.list()).toMatchObject([{ id: ids[0], skipped: 'paused' }, { id: ids[1] }]);
      expect(await endings(desk)).toEqual(['anyone?: paused', 'hello?: done']);
    });

    it.each([false, true])('a run that it had silenced ends later (staff have answered: %s)', async (answered) => {
      const [began, slow] = [gate(), gate()];
      const book = vi.fn(() => (began.open(), slow.opened));
      const desk = await startDesk(newDatabase(), async (text, { once, reply }) => {
        if (text === 'book') await once('book', book);
        await reply(`Re: ${text}`);
      });
      await desk.send('book');
      await began.opened;
      await desk.engine.chats.pause(desk.address);
      await desk.send('well?');
      if (answered) await desk.engine.chats.say(desk.address, 'Booked.', { key: 'k' });
      await desk.engine.chats.resume(desk.address);
      slow.open();
      await desk.say();

      expect(desk.texts()).toEqual([answered ? 'Booked.' : 'Re: well?']);
      expect((await desk.engine.overview()).hours.at(-1)).toMatchObject({ skipped: answered ? 2 : 1 });
      expect(book).toHaveBeenCalledOnce();
    });
  });
});

const memory = () => {
  const store = createMemoryStore();
  return () => store;
};

it("answers each member of a group's last message", async () => {
  const desk = await startDesk(memory());
  const from = (userId: string, text: string) => ({
    text,
    event: 'mention' as const,
    author: { userId },
  });
  await desk.engine.chats.pause(desk.addressOf('group'));
  await desk.say(from('ada', 'a1'), from('bo', 'b1'), from('ada', 'a2'));
  await desk.engine.chats.resume(desk.addressOf('group'));
  await desk.say();

  expect(desk.texts()).toEqual(['Re: b1', 'Re: a2']);
});

it("takes neither a reaction nor staff's failed words for an answer", async () => {
  const desk = await startDesk(memory(), undefined, { agent: { channels: [chat.on({ interactions: ['reaction'] })] } });
  await desk.engine.chats.pause(desk.address);
  await desk.say('anyone?', { interaction: { type: 'reaction', emoji: '👀', added: true, messageId: 'm' } });
  desk.adapter.fail(1, Object.assign(new Error('refused'), { status: 400 }));
  await desk.engine.chats.say(desk.address, 'Here.', { key: 'k' });
  await desk.say();
  expect(await desk.statuses()).toEqual(['done', 'done', 'failed']);
  await desk.engine.chats.resume(desk.address);
  await desk.say();

  expect(desk.texts()).toEqual(['Re: anyone?']);
});

it('lets a run go on that was approved just before the pause', async () => {
  const desk = await startDesk(memory(), (_, context) =>
    source(context)
      .approve({ body: 'May I?' })
      .then(() => context.reply('Approved.')),
  );
  await desk.say('ask');
  await desk.engine.stop();
  await desk.decide('approve');
  await desk.engine.chats.pause(desk.address);
  await desk.restart();
  await desk.say();

  expect(desk.texts().at(-1)).toBe('Approved.');
});

it('keeps a message skipped whose step has waited for an approval from one pause into the next', async () => {
  const desk = await startDesk(memory());
  await desk.use(async function askFirst(ctx, next) {
    await source(ctx).approve({ body: 'Forward it?' });
    await next();
  });
  await desk.engine.chats.pause(desk.address);
  await desk.say('hi');
  await desk.engine.chats.resume(desk.address);
  await desk.engine.chats.pause(desk.address);
  await desk.decide('approve');

  expect(await endings(desk)).toEqual(['hi: paused']);
});

it('keeps what a step sent in the pause apart from what it sends when the message is answered', async () => {
  const desk = await startDesk(memory());
  await desk.use(async function greet({ skipped, reply }, next) {
    await reply(skipped ? 'Staff will answer.' : 'Hello.');
    await next();
  });
  await desk.engine.chats.pause(desk.address);
  await desk.say('hi');
  await desk.engine.chats.resume(desk.address);
  await desk.say();

  expect(desk.texts()).toEqual(['Staff will answer.', 'Hello.', 'Re: hi']);
});

it('does not count the pause as part of an outage', async () => {
  let failures = 2;
  const desk = await startDesk(memory(), (_, { reply }) => (failures-- > 0 ? Promise.reject(away()) : reply('Back.')), {
    outageMs: 5000,
  });
  await desk.send();
  await desk.backingOff(1);
  await desk.engine.chats.pause(desk.address);
  await desk.say();
  await desk.advance(10_000);
  await desk.engine.chats.resume(desk.address);
  await until(() => failures === 0).then(() => desk.backingOff(1));
  await desk.advance(2000);

  expect(desk.texts()).toEqual(['Back.']);
});

it('begins no work beside the work that it lets finish', async () => {
  const [began, paused, slow] = [gate(), gate(), gate()];
  const [second, signals] = [vi.fn(), [] as boolean[]];
  const desk = await startDesk(memory(), (_, context) =>
    Promise.all([
      context.once('first', () => (began.open(), slow.opened.then(() => signals.push(context.signal.aborted)))),
      paused.opened.then(() => context.once('second', second)),
    ]),
  );
  await desk.send();
  await began.opened;
  await desk.engine.chats.pause(desk.address);
  paused.open();
  await desk.engine.stats();
  await new Promise(setImmediate);
  slow.open();
  await desk.say();

  expect(signals).toEqual([false]);
  expect(second).not.toHaveBeenCalled();
});

describe.each(KINDS)('%s', (_, toAgent) => {
  const addressOf = ({ bot }) => bot.channel.to({ adapter: 'test', threadId: 'test:direct' });

  it('finishes the tool that is under way, calls no other, and goes on from there after the pause', async () => {
    const [began, slow] = [gate(), gate()];
    const calls: string[] = [];
    const tools = {
      book: {
        inputSchema: z.object({}),
        async execute(_input, { abortSignal, context }) {
          began.open();
          await slow.opened;
          await context.reply('Booked.');
          calls.push(abortSignal.aborted ? 'aborted' : 'book');
          return 'room 7';
        },
      },
      pay: { inputSchema: z.object({}), execute: () => calls.push('pay') },
    };
    const model = modelThat((_text, step) => (step === 0 ? [['book', {}]] : step === 1 ? [['pay', {}]] : undefined));
    const rig = await startBot({ agent: toAgent({ model, tools }), channel: { untrusted: false } });
    await rig.send('a room');
    await began.opened;
    await rig.engine.chats.pause(addressOf(rig));
    slow.open();
    await rig.engine.idle();
    expect({ calls, texts: rig.texts() }).toEqual({ calls: ['book'], texts: [] });
    expect(await rig.run()).toMatchObject({ status: 'done', skipped: 'paused' });

    await rig.engine.chats.resume(addressOf(rig));
    await rig.engine.idle();
    expect({ calls, texts: rig.texts() }).toEqual({ calls: ['book', 'pay'], texts: ['Booked.', 'Done.'] });
    expect(rig.errors).toEqual([]);
  });

  it('remembers the result of that tool if staff have answered', async () => {
    const [began, slow] = [gate(), gate()];
    const tools = {
      book: { inputSchema: z.object({}), execute: () => (began.open(), slow.opened.then(() => 'room 7')) },
    };
    const model = modelThat((text, step) => (text === 'a room' && step === 0 ? [['book', {}]] : undefined));
    const rig = await startBot({ agent: toAgent({ model, tools }), channel: { untrusted: false } });
    await rig.send('a room');
    await began.opened;
    await rig.engine.chats.pause(addressOf(rig));
    await rig.engine.chats.say(addressOf(rig), 'I will see to it.', { key: 'k' });
    await until(() => rig.texts().length === 1);
    slow.open();
    await rig.engine.idle();
    await rig.engine.chats.resume(addressOf(rig));
    await rig.say('which room?');

    expect(toolResults(lastPrompt(model))).toEqual([{ type: 'text', value: 'room 7' }]);
    expect(JSON.stringify(lastPrompt(model))).toMatch(/a room.*room 7.*I will see to it.*handed this chat back/);
  });

  it('stops a stream, and finishes that message after the pause', async () => {
    const { model, call } = liveModel();
    const rig = await startBot({ agent: toAgent({ model }) });
    await rig.send('refund?');
    (await call(1)).say('We give');
    await until(() => rig.texts().length === 1);
    await rig.engine.chats.pause(addressOf(rig));
    await rig.engine.idle();
    expect(rig.texts()).toEqual(['We give']);

    await rig.engine.chats.resume(addressOf(rig));
    const again = await call(2);
    again.say('We give refunds.');
    again.end('stop');
    await rig.engine.idle();
    expect({ texts: rig.texts(), errors: rig.errors }).toEqual({ texts: ['We give refunds.'], errors: [] });
  });
});
