import { ValidationError } from 'chatlane';
import { createMemoryStore, Engine } from 'chatlane/engine';
import { describe, expect, it, vi } from 'vitest';
import { gate } from '../../support/channel.js';
import { hideCancellations } from '../support/driver.js';
import { agentThat, DAY, source, until } from '../support/rig.js';
import { describeEachStore } from '../support/stores.js';
import { startDesk } from './support.js';

const HOUR = DAY / 24;
const handingOver = async (text: string, { handOver, reply }) => {
  if (text === 'human') await handOver('Asked for a person');
  await reply(`Re: ${text}`);
};

describeEachStore((newDatabase) => {
  describe('a paused chat', () => {
    it('has its messages stored and remembered, and answered again once it is resumed', async () => {
      const desk = await startDesk(newDatabase());
      const since = new Date(desk.clock.now());
      await desk.engine.chats.pause(desk.address, { reason: 'Angry' });
      await desk.restart();
      await desk.say('anyone?', { text: 'elsewhere', threadId: 'test:direct-2' });
      expect(await desk.engine.chats.paused()).toEqual([
        { address: desk.address, reason: 'Angry', since, until: new Date(+since + DAY) },
      ]);
      expect(await desk.engine.runs.list({ address: desk.address })).toMatchObject([
        { status: 'done', skipped: 'paused' },
      ]);

      await desk.engine.chats.resume(desk.address);
      await desk.say('now?');
      expect(desk.texts()).toEqual(['Re: elsewhere', 'Re: anyone?', 'Re: now?']);
      expect(await desk.engine.chats.paused()).toEqual([]);
    });

    it("runs out after its time, which each of staff's messages starts again", async () => {
      const desk = await startDesk(newDatabase());
      await desk.engine.chats.pause(desk.address, { forMs: 5000 });
      await desk.say('help');
      await desk.advance(4000);
      await desk.engine.chats.say(desk.address, 'Here.', { key: '1' });
      await desk.advance(4999);
      expect(await desk.engine.chats.paused()).toHaveLength(1);
      await desk.advance(1);
      await desk.say('back');
      await desk.engine.chats.say(desk.address, 'Bye.', { key: '2' });

      expect(await desk.engine.chats.paused()).toEqual([]);
      expect({ second: desk.texts()[1], errors: desk.errors }).toEqual({ second: 'Re: back', errors: [] });
    });

    it('is reported once if it runs out with a message unanswered, also while the bot was down', async () => {
      const desk = await startDesk(newDatabase());
      await desk.engine.chats.pause(desk.address);
      await desk.engine.chats.pause(desk.addressOf('direct-silent'));
      await desk.engine.chats.say(desk.address, 'Here.', { key: '1' });
      await desk.say('my secret');
      await desk.engine.stop();
      await desk.clock.advance(DAY);
      await desk.engine.start();
      await desk.say();
      await desk.advance(60_000);

      const { id } = (await desk.engine.runs.list()).at(-1)!;
      expect(desk.errors).toMatchObject([{ runId: id, message: expect.stringContaining('pause ran out') }]);
      expect(desk.errors[0]!.message).not.toMatch(/secret|direct|user-1/);
    });
  });

  describe('handOver', () => {
    it('pauses for the runs after this one, also those that are queued, for a day', async () => {
      const queued = gate();
      const desk = await startDesk(newDatabase(), (text, context) =>
        queued.opened.then(() => handingOver(text, context)),
      );
      await desk.send('human');
      await desk.send('please');
      queued.open();
      await desk.say();
      expect(await desk.engine.chats.paused()).toMatchObject([{ address: desk.address, reason: 'Asked for a person' }]);

      await desk.engine.stop();
      await desk.clock.advance(DAY);
      await desk.engine.start();
      await desk.say('later');
      // Whether "please" is still the last message when the pause is found to have run out is a race.
      expect(desk.texts().filter((text) => text !== 'Re: please')).toEqual(['Re: human', 'Re: later']);
      expect(desk.texts().at(-1)).toBe('Re: later');
      expect(desk.histories.at(-1)).toContainEqual(expect.stringContaining('handed this chat back'));
    });

    it('acts once, though staff resume the chat before a replay', async () => {
      let failures = 1;
      const desk = await startDesk(newDatabase(), async (text, context) => {
        await context.handOver();
        if (failures-- > 0) throw new Error('Again.');
        await context.reply(text);
      });
      await desk.send();
      await desk.backingOff(1);
      expect(await desk.engine.chats.paused()).toHaveLength(1);
      await desk.engine.chats.resume(desk.address);
      await desk.advance(1000);

      expect({ paused: await desk.engine.chats.paused(), texts: desk.texts() }).toEqual({
        paused: [],
        texts: ['hello'],
      });
    });
  });

  describe('say', () => {
    it("is sent once for each key, and remembered as staff's", async () => {
      const desk = await startDesk(newDatabase());
      await desk.say('first');
      const say = () => desk.engine.chats.say(desk.address, 'I will look.', { key: 'k', by: 'Grace' });
      const [one, two] = await Promise.all([say(), say()]);
      await desk.say();
      await desk.say('thanks');

      expect([one.deduplicated, two.deduplicated].sort((a, b) => Number(a) - Number(b))).toEqual([false, true]);
      expect(desk.texts()).toEqual(['Re: first', 'I will look.', 'Re: thanks']);
      expect((await desk.engine.chats.transcript(desk.address))[2]).toMatchObject({
        from: 'staff',
        name: 'Grace',
        runId: one.runId,
      });
      expect(desk.histories.at(-1)![2]).toMatch(/^assistant: .*staff.*Grace.*\n\nI will look\.$/);
    });

    it('keeps its files and buttons through a restart and a failed send', async () => {
      const desk = await startDesk(newDatabase());
      const content = {
        title: 'Label',
        body: '**Print** it',
        format: 'markdown' as const,
        files: [{ name: 'label.pdf', mimeType: 'application/pdf', data: Buffer.from('%PDF') }],
        buttons: [{ id: 'ok', label: 'OK' }],
      };
      await desk.engine.stop();
      await desk.engine.chats.say(desk.address, content, { key: 'k' });
      desk.adapter.fail();
      await desk.restart();
      await desk.backingOff(1);
      await desk.advance(1000);

      expect(desk.adapter.posts).toMatchObject([
        { file: content.files[0] },
        { text: 'Label\n\n**Print** it', buttons: content.buttons },
      ]);
    });
  });

  describe('erasure', () => {
    it.each([true, false])(
      "takes the pause, staff's words and others' sends (with memory: %s)",
      async (conversation) => {
        const desk = await startDesk(
          newDatabase(),
          (text, context) =>
            text === 'tell' ? source(context).emit('For you', { address: desk.address }) : handingOver(text, context),
          { agent: { conversation }, channel: { untrusted: false } },
        );
        const bo = { threadId: 'test:direct-bo', author: { userId: 'bo' } };
        await desk.say('human', { ...bo, text: 'tell' }, { ...bo, text: 'human' });
        await desk.engine.chats.say(desk.address, 'Dear Ada', { key: 'k' });
        await desk.engine.trigger({
          agent: 'agent',
          address: desk.address,
          text: 'Ask Ada',
          key: 'k',
          at: desk.clock.now() + DAY,
        });
        await desk.say();
        expect(await desk.lines()).toHaveLength(4);
        await desk.engine.erase({ adapter: 'test', authorId: 'user-1' });

        expect(await desk.lines()).toEqual([]);
        expect(await desk.engine.runs.list({ address: desk.address })).toEqual([]);
        expect(await desk.engine.chats.paused()).toMatchObject([{ address: desk.addressOf('direct-bo') }]);
        expect(await desk.lines(desk.addressOf('direct-bo'))).toHaveLength(3);
      },
    );

    it('takes a pause that has outlasted their runs', async () => {
      const desk = await startDesk(newDatabase(), undefined, { retentionMs: 1000 });
      await desk.say('hi');
      await desk.engine.chats.pause(desk.address, { reason: 'Ada is upset' });
      await desk.advance(60_000);
      await until(async () => (await desk.engine.runs.list()).length === 0);
      await desk.engine.erase({ adapter: 'test', authorId: 'user-1' });

      expect(await desk.engine.chats.paused()).toEqual([]);
    });

    it('takes a notice that names them as its approver', async () => {
      const desk = await startDesk(newDatabase(), (_, context) => source(context).approve({ body: 'May I?' }), {
        channel: { approvers: () => true },
      });
      await desk.say('go');
      const [notice] = desk.adapter.posts;
      const interaction = {
        type: 'action' as const,
        id: (notice!.buttons![0] as { id: string }).id,
        messageId: desk.adapter.idOf(notice),
      };
      await desk.say({ interaction, author: { userId: 'di', fullName: 'Di Moss' } });
      expect((await desk.lines())[1]).toContain('Di Moss');
      await desk.engine.erase({ adapter: 'test', authorId: 'di' });

      expect(await desk.lines()).toEqual(['person: go']);
    });

    it('lets a run that is under way store no pause, reminder or message', async () => {
      const [began, erased, ended] = [gate(), gate(), gate()];
      const open = newDatabase();
      const desk = await startDesk(open, async (_, context) => {
        const receipt = await context.reply('Early');
        began.open();
        await erased.opened;
        await Promise.allSettled([
          context.reply('Late'),
          context.edit(receipt, 'Late'),
          context.handOver('Late'),
          context.schedule({ text: 'Late', at: desk.clock.now() + HOUR }),
        ]);
        ended.open();
      });
      await desk.send('hi');
      await began.opened;
      hideCancellations();
      await new Engine({ store: open(), agents: [], channels: [] }).erase({ adapter: 'test', authorId: 'user-1' });
      erased.open();
      await ended.opened;
      await desk.restart();

      expect(desk.texts()).toEqual(['Late', 'Late']);
      expect([await desk.lines(), await desk.engine.chats.paused(), await desk.engine.runs.list()]).toEqual([
        [],
        [],
        [],
      ]);
    });
  });
});

const memory = () => {
  const store = createMemoryStore();
  return () => store;
};

it('reports a hand-over that nobody took up, and none that staff answered', async () => {
  const desk = await startDesk(memory(), handingOver);
  await desk.say('human', { text: 'human', threadId: 'test:direct-2' });
  await desk.engine.chats.say(desk.addressOf('direct-2'), 'Here.', { key: 'k' });
  await desk.say();
  await desk.engine.stop();
  await desk.clock.advance(DAY);
  await desk.engine.start();
  await desk.say();

  expect(desk.errors).toMatchObject([{ runId: (await desk.engine.runs.list())[0]!.id }]);
});

it('keeps the beginning of a pause that is asked for again', async () => {
  const desk = await startDesk(memory());
  const since = new Date(desk.clock.now());
  await desk.engine.chats.pause(desk.address, { reason: 'Angry' });
  await desk.advance(HOUR);
  await desk.engine.chats.pause(desk.address);

  expect(await desk.engine.chats.paused()).toMatchObject([{ address: desk.address, reason: 'Angry', since }]);
});

it("passes staff's words through the outbound steps and no execution step, and remembers none that is dropped", async () => {
  const desk = await startDesk(memory(), undefined, {
    edit: ({ outbound }) =>
      outbound.use((ctx, next) => (ctx.message.body === 'drop' ? undefined : ((ctx.message.body += '!'), next()))),
  });
  const step = vi.fn((_, next) => next());
  await desk.use(step);
  await desk.say('hi');
  for (const text of ['drop', 'Hello']) await desk.engine.chats.say(desk.address, text, { key: text });
  await desk.say();
  await desk.say('bye');

  expect(desk.texts()).toEqual(['Re: hi!', 'Hello!', 'Re: bye!']);
  expect(step).toHaveBeenCalledTimes(2);
  expect(desk.histories.at(-1)).toHaveLength(3);
});

it('sends to each chat under the same key', async () => {
  const desk = await startDesk(memory());
  for (const chat of ['direct', 'direct-2']) await desk.engine.chats.say(desk.addressOf(chat), 'Hello', { key: 'k' });
  await desk.say();

  expect(desk.texts()).toEqual(['Hello', 'Hello']);
});

const ELSEWHERE = `chat:${Buffer.from('["other","other:1"]').toString('base64url')}`;

it.each([
  ['a blank text', (chats, address) => chats.say(address, ' \n', { key: 'k', agent: 'a' }), 'the text is blank'],
  ['no key', (chats, address) => chats.say(address, 'Hi', {}), '"key"'],
  ['no agent among several', (chats, address) => chats.say(address, 'Hi', { key: 'k' }), '"agent" is not one of: a, b'],
  ['a say to an unknown adapter', (chats) => chats.say(ELSEWHERE, 'Hi', { key: 'k', agent: 'a' }), 'no such adapter'],
  ['a pause on an unknown adapter', (chats) => chats.pause(ELSEWHERE), 'no such adapter'],
  ['a pause of no address', (chats) => chats.pause('test:direct'), 'no chat address'],
  ['a pause of no time', (chats, address) => chats.pause(address, { forMs: 0 }), '"forMs"'],
  ['a resume of no address', (chats) => chats.resume(undefined), 'no chat address'],
])('refuses %s, and stores nothing', async (_, call, message) => {
  const desk = await startDesk(memory(), undefined, {
    agents: ['a', 'b'].map((name) => agentThat(() => {}, { name })),
  });
  const calling = call(desk.engine.chats, desk.address);

  await expect(calling).rejects.toThrow(ValidationError);
  await expect(calling).rejects.toThrow(message);
  expect([await desk.engine.runs.list(), await desk.engine.chats.paused()]).toEqual([[], []]);
});
