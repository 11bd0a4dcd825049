import { chat, stopOnRequest, ValidationError } from 'chatlane';
import { createMemoryStore, defineAgent, defineTool } from 'chatlane/engine';
import { expect, it, vi } from 'vitest';
import { z } from 'zod';
import { gate } from '../../support/channel.js';
import { lastPrompt, modelThat, toolResults, userTexts } from '../support/model.js';
import { DAY, until } from '../support/rig.js';
import { describeEachStore } from '../support/stores.js';
import { startDesk } from './support.js';

const START = Date.UTC(2030, 0, 1);

/** "in 5" asks for a reminder in so many seconds. */
async function reminding(text: string, { schedule, reply }) {
  const seconds = /^in (\d+)/.exec(text)?.[1];
  if (seconds) await schedule({ at: START + Number(seconds) * 1000, text: `note ${seconds}` });
  else await reply(`Re: ${text}`);
}

describeEachStore((newDatabase) => {
  it('holds nothing up until it is due, and then runs once, after a restart too', async () => {
    const desk = await startDesk(newDatabase(), reminding, {
      edit: ({ intake }) => intake.after('allowMessage', stopOnRequest()),
    });
    const later: unknown[] = [];
    await desk.use(async (ctx, next) => {
      await next();
      later.push(...(await ctx.laterRuns()));
    });
    await desk.say('in 5');
    await desk.say('stop');
    expect(await desk.engine.runs.list({ status: 'queued' })).toMatchObject([{ dueAt: new Date(START + 5000) }]);
    expect(await desk.engine.stats()).toMatchObject({ queued: 0, oldestQueuedMs: 0 });
    expect(later).toEqual([]);

    await desk.restart();
    await desk.advance(4999);
    expect(desk.texts()).toEqual(['Re: stop']);
    await desk.advance(1);
    await desk.advance(60_000);
    expect(await desk.lines()).toEqual(['person: in 5', 'person: stop', 'bot: Re: stop', 'bot: Re: note 5']);
    expect((await desk.engine.runs.list()).at(-1)).not.toHaveProperty('dueAt');
  });

  it("joins the back of its chat's queue, in the order of the times", async () => {
    const slow = gate();
    const desk = await startDesk(newDatabase(), async (text, context) => {
      if (text === 'slow') await slow.opened;
      await reminding(text, context);
    });
    await desk.say('in 3', 'in 1', 'in 2');
    await desk.engine.stop();
    await desk.engine.start();
    await desk.send('slow');
    await desk.send('queued');
    await desk.clock.advance(3000);
    await until(async () => (await desk.engine.stats()).queued === 4);
    await desk.send('last');
    slow.open();
    await desk.say();

    expect(desk.texts()).toEqual(['slow', 'queued', 'note 1', 'note 2', 'note 3', 'last'].map((text) => `Re: ${text}`));
  });

  it('keeps that order among those that fell due while the bot was down, and through a pause', async () => {
    const desk = await startDesk(newDatabase(), reminding);
    const seconds = [6, 2, 5, 1, 4, 3];
    await desk.say(...seconds.map((second) => `in ${second}`));
    await desk.engine.chats.pause(desk.address);
    await desk.engine.stop();
    await desk.clock.advance(6000);
    await desk.engine.start();
    await desk.say();
    expect(desk.texts()).toEqual([]);
    await desk.engine.chats.resume(desk.address);
    await desk.say();

    expect(desk.texts()).toEqual([1, 2, 3, 4, 5, 6].map((second) => `Re: note ${second}`));
  });

  it('is ended by runs.cancel, which lets no other run past its turn', async () => {
    const slow = gate();
    const desk = await startDesk(newDatabase(), async (text, context) => {
      if (text === 'slow') await slow.opened;
      await reminding(text, context);
    });
    await desk.say('in 5');
    const [{ id }] = (await desk.engine.runs.list({ status: 'queued' })) as any;
    await desk.send('slow');
    await desk.send('next');
    await desk.engine.runs.cancel(id);
    await desk.clock.advance(5000);
    slow.open();
    await desk.say();

    expect(desk.texts()).toEqual(['Re: slow', 'Re: next']);
    expect(await desk.engine.runs.get(id)).toMatchObject({ status: 'done', skipped: 'cancelled' });
  });

  it('is scheduled once by a replay that comes up with another time', async () => {
    const ids: string[] = [];
    const desk = await startDesk(newDatabase(), async (text, { schedule }) => {
      if (text === 'note') return;
      ids.push((await schedule({ at: new Date(desk.clock.now() + 5000), text: 'note' })).runId);
      if (ids.length === 1) throw new Error('Again.');
    });
    await desk.send();
    await desk.backingOff(1);
    await desk.advance(1000);

    expect(await desk.engine.runs.list({ status: 'queued' })).toMatchObject([
      { id: ids[1], dueAt: new Date(START + 5000) },
    ]);
  });

  it("keeps its run's author, invoker, meta and taint, and is erased with that person", async () => {
    const desk = await startDesk(newDatabase(), reminding, {
      channel: { resolveInvoker: () => ({ role: 'customer' }) },
      edit: ({ intake }) => intake.use((ctx, next) => ((ctx.meta.language = 'de'), next())),
    });
    await desk.use((ctx, next) => (ctx.addTaint('web'), next()));
    await desk.say({ text: 'in 5', event: 'mention' });

    expect(await desk.engine.runs.list({ status: 'queued' })).toMatchObject([
      {
        invoker: { role: 'customer' },
        meta: { language: 'de' },
        taint: ['channel:chat', 'web'],
        input: { scheduled: true, event: 'mention', message: { id: '', text: 'note 5', author: { id: 'user-1' } } },
      },
    ]);
    expect(await desk.engine.erase({ adapter: 'test', authorId: 'user-1' })).toMatchObject({ runs: 2 });
    await desk.advance(5000);
    expect(desk.texts()).toEqual([]);
  });

  it('takes 100 for a chat, however many are asked for at once', async () => {
    const desk = await startDesk(newDatabase());
    const trigger = (key: number, address = desk.address) =>
      desk.engine.trigger({ agent: 'agent', address, text: 'x', key: `${key}`, at: START + DAY });
    const outcomes = await Promise.allSettled(Array.from({ length: 105 }, (_, key) => trigger(key)));

    expect(outcomes.filter(({ status }) => status === 'rejected')).toEqual(
      Array(5).fill({ status: 'rejected', reason: new ValidationError('A chat can have at most 100 scheduled runs.') }),
    );
    expect(await trigger(outcomes.findIndex(({ status }) => status === 'fulfilled'))).toMatchObject({
      deduplicated: true,
    });
    expect(await trigger(200, desk.addressOf('direct-2'))).toMatchObject({ deduplicated: false });
  });

  it('takes a time and meta from a trigger, and runs one of the past at once', async () => {
    const desk = await startDesk(newDatabase(), (text, { reply, meta }) => reply(`${text} ${meta.language as string}`));
    const trigger = (text: string, at: Date | number) =>
      desk.engine.trigger({ agent: 'agent', address: desk.address, text, key: text, at, meta: { language: 'de' } });
    await trigger('later', new Date(START + 500));
    await trigger('past', 0);
    await desk.say();
    expect(desk.texts()).toEqual(['past de']);
    await desk.advance(500);

    expect(desk.texts()).toEqual(['past de', 'later de']);
  });
});

const memory = () => {
  const store = createMemoryStore();
  return () => store;
};

it('has authorize asked again when it is due', async () => {
  const authorize = vi.fn(() => true);
  const desk = await startDesk(memory(), reminding, { conversations: { authorize } });
  await desk.say('in 5');
  authorize.mockReturnValue(false);
  await desk.advance(5000);

  expect(authorize.mock.calls[1]).toEqual(authorize.mock.calls[0]);
  expect((await desk.engine.runs.list())[1]).toMatchObject({ status: 'done', skipped: 'unauthorized' });
  expect(desk.texts()).toEqual([]);
  expect(desk.errors).toMatchObject([{ message: expect.stringContaining('authorize') }]);
});

it('is stopped by its person once it has begun', async () => {
  const began = gate();
  const desk = await startDesk(
    memory(),
    (text, context) => (text.startsWith('note') ? new Promise(() => began.open()) : reminding(text, context)),
    { edit: ({ intake }) => intake.after('allowMessage', stopOnRequest()) },
  );
  await desk.say('in 5');
  await desk.clock.advance(5000);
  await began.opened;
  await desk.say('stop');

  expect(await desk.engine.runs.list()).toMatchObject([{}, { skipped: 'cancelled' }]);
});

it("is read by a model as its own note, and a tool's wrong time is told to it", async () => {
  const model = modelThat((text, step) =>
    text === 'remind me' && step < 2
      ? [['remind', { at: step === 0 ? '2029-01-01T09:00:00Z' : '2030-01-01T00:00:05Z' }]]
      : undefined,
  );
  const remind = defineTool({
    description: 'Sets a reminder.',
    inputSchema: z.object({ at: z.string() }),
    execute: ({ at }, { context }) => context.schedule({ at: new Date(at), text: 'Water the plants' }),
  });
  const agents = [
    defineAgent({ name: 'agent', channels: [chat.on()], conversation: true, model, tools: { remind }, reply: 'text' }),
  ];
  const desk = await startDesk(memory(), undefined, { agents });
  await desk.say('remind me');
  expect(toolResults(lastPrompt(model))[0].value).toBe(
    'schedule: "at" is in the past. It is now 2030-01-01T00:00:00.000Z.',
  );
  await desk.advance(5000);

  expect(userTexts(lastPrompt(model)).map((text) => text.slice(0, 30))).toEqual([
    'remind me',
    '{"yourNote":"Water the plants"',
  ]);
  expect(desk.texts()).toEqual(['Done.', 'Done.']);
});

it.each([
  [{ at: new Date(Number.NaN) }, '"at": expected a Date'],
  [{ at: '2030-01-02' }, '"at": expected a Date'],
  [{ at: Infinity }, '"at": expected a Date'],
  [{ at: START + 367 * DAY }, 'at most a year ahead'],
  [{ text: ' ' }, '"text": expected a text'],
])('refuses %j, from a run and from a trigger', async (wrong, message) => {
  const wanted = { at: START + 1000, text: 'note', ...wrong } as never as { at: number; text: string };
  const desk = await startDesk(memory(), (_, { schedule }) => schedule(wanted));
  await desk.say('go');

  await expect(desk.engine.trigger({ agent: 'agent', address: desk.address, key: 'k', ...wanted })).rejects.toThrow(
    message,
  );
  expect(await desk.engine.runs.list()).toMatchObject([
    { status: 'failed', attempts: 1, error: expect.stringContaining(message) },
  ]);
});
