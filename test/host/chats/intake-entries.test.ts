import { acceptAttachments, chat, replyOnRefusal, stopOnRequest, ValidationError } from 'chatlane';
import { expect, it } from 'vitest';
import { gate } from '../../support/channel.js';
import { describeEachDatabase, failStatements, memoryDatabase, sqliteDatabase } from '../support/driver.js';
import { DAY, until, withoutRetries } from '../support/rig.js';
import { passTime } from '../support/time.js';
import { startDesk } from './support.js';

const video = { type: 'video' as const, name: 'leak.mp4', mimeType: 'video/mp4', size: 9e9 };
const tooLarge = (more = {}) => ({ id: 'big', text: 'my kettle leaks', attachments: [video], ...more });
const say = ({ channel, incoming }, body: string, to = channel.to(incoming), options?: object) =>
  channel.out({ kind: 'message', key: 'k', body }, to, options);

/** Answers `help` itself. */
async function help(ctx, next) {
  if (ctx.payload.message.text !== 'help') return next();
  ctx.outcome = { status: 'skipped', reason: 'help' };
  await say(ctx, 'Ask me.');
}

/** A desk with these steps behind the gate. */
async function deskWith(database: { openStore }, steps: any[], { run, ...options }: any = {}) {
  const edit = (channel) => {
    withoutRetries(channel);
    for (const step of steps) channel.intake.before('checkText', step);
  };
  const desk = await startDesk(database.openStore, run, { edit, ...options });
  return Object.assign(desk, {
    /** A step's send is recorded once it has arrived, which no webhook waits for. */
    async shows(lines: string[], address?: string) {
      await expect.poll(() => desk.lines(address), { timeout: 5000 }).toEqual(lines);
    },
    /** A stop waits for all that is being recorded. */
    settle: () => desk.restart(),
  });
}

describeEachDatabase((newDatabase) => {
  it('has a refused message and its answer between the runs, once however often it comes', async () => {
    const desk = await deskWith(newDatabase(), [replyOnRefusal('Too large.'), acceptAttachments()]);
    await desk.say(tooLarge({ id: 'first', text: '' }));
    await desk.settle();
    await desk.say('one');
    await desk.say(tooLarge());
    await desk.settle();
    await Promise.all([desk.send(tooLarge()), desk.send(tooLarge())]);
    await desk.say('two');
    await desk.settle();

    expect(await desk.lines()).toEqual([
      'person: ',
      'bot: Too large.',
      'person: one',
      'bot: Re: one',
      'person: my kettle leaks',
      'bot: Too large.',
      'person: two',
      'bot: Re: two',
    ]);
    const whole = await desk.engine.chats.transcript(desk.address);
    const common = { id: expect.any(String), at: new Date(desk.clock.now()) };
    expect(whole.filter(({ runId }) => !runId).slice(2)).toStrictEqual([
      {
        ...common,
        from: 'person',
        name: 'Test User',
        text: 'my kettle leaks',
        messageId: 'big',
        files: [{ name: 'leak.mp4', mimeType: 'video/mp4', size: 9e9 }],
      },
      { ...common, from: 'bot', text: 'Too large.' },
    ]);
    for (const [index, { id }] of whole.entries()) {
      const page = await desk.engine.chats.transcript(desk.address, { after: id, limit: 2 });
      expect(page).toEqual(whole.slice(Math.max(0, index - 2), index));
    }
  });

  it('has a stop, also one in a group that names nobody', async () => {
    const started = gate();
    const run = (_, { signal }) => (
      started.open(), new Promise((resolve) => signal.addEventListener('abort', resolve))
    );
    const desk = await deskWith(newDatabase(), [stopOnRequest()], { run });
    await desk.send({ text: 'think', event: 'mention' });
    await started.opened;
    await desk.say({ id: 's', text: '/stop', event: 'message' }, { id: 's', text: '/stop', event: 'message' });
    await desk.settle();

    expect(await desk.lines(desk.addressOf('group'))).toEqual(['person: think', 'person: /stop', 'bot: Stopped.']);
  });

  it('keeps the order of a batch, whose first message is slow to be stored', async () => {
    const slow = gate();
    const wait = async (ctx, next) => (ctx.payload.message.text === 'one' && (await slow.opened), next());
    const desk = await deskWith(newDatabase(), [wait, help], { run: () => {} });
    const delivery = desk.channel.in!(desk.adapter.request('one', tooLarge(), 'help', 'two'));
    await until(() => desk.texts().length === 1);
    slow.open();
    await delivery;

    expect((await desk.lines()).filter((line) => line.startsWith('person'))).toEqual([
      'person: one',
      'person: my kettle leaks',
      'person: help',
      'person: two',
    ]);
  });

  it('puts what a step sends before the run is stored behind its message', async () => {
    const greet = async (ctx, next) => (await say(ctx, 'One moment.'), next());
    const desk = await deskWith(newDatabase(), [greet], { run: () => {} });
    await desk.say({ id: 'a', text: 'one' }, { id: 'a', text: 'one' });

    expect(await desk.lines()).toEqual(['person: one', 'bot: One moment.']);
    expect((await desk.engine.searchRunless({ search: 'one', limit: 9 }, 99)).entries).toHaveLength(1);
  });

  it.each([
    ['refused and then accepted', [true, false]],
    ['accepted and then refused', [false, true]],
  ])('shows a message once that was %s', async (_, refusals) => {
    const left = [...refusals];
    function moody(_, next) {
      if (left.shift()) throw new ValidationError('No.');
      return next();
    }
    const desk = await deskWith(newDatabase(), [moody], { run: () => {} });
    await desk.say({ id: 'a', text: 'one' });
    await desk.say({ id: 'a', text: 'one' }, 'two');

    expect(await desk.engine.chats.transcript(desk.address)).toMatchObject([
      { id: refusals[0] ? expect.stringMatching(/^0-/) : '1-0', text: 'one', runId: expect.any(String) },
      { text: 'two' },
    ]);
  });

  it('erases them with their sender, and with a direct chat that no run tells of', async () => {
    const database = newDatabase();
    async function forward(ctx, next) {
      await say(ctx, `From ${ctx.payload.message.text}`, ctx.channel.to({ adapter: 'test', threadId: 'test:staff' }));
      await next();
    }
    const desk = await deskWith(database, [forward, replyOnRefusal('No.')]);
    const bob = { author: { userId: 'bob', fullName: 'Bob' }, event: 'mention', id: 'b', text: 'bob' };
    await desk.say(tooLarge(), tooLarge({ event: 'mention' }), tooLarge(bob));
    await desk.engine.chats.say(desk.address, 'About your kettle', { key: 'k' });
    await desk.engine.idle();
    await desk.settle();
    await desk.engine.erase({ adapter: 'test', authorId: 'user-1' });
    await desk.say(tooLarge());
    await desk.settle();

    expect((await database.dump()).join()).not.toMatch(/kettle|Test User|user-1/);
    expect(await desk.lines()).toEqual([]);
    expect(await desk.lines(desk.addressOf('group'))).toEqual(['person: bob', 'bot: No.']);
    expect(await desk.lines(desk.addressOf('staff'))).toEqual(['bot: From bob']);
  });

  it('erases a forward with its author, and leaves the chat that it was forwarded to', async () => {
    function forwards(ctx, next) {
      if (ctx.payload.message.id === 'big') ctx.payload.message.forwarded = { text: 'secret', author: { id: 'eve' } };
      return next();
    }
    const desk = await deskWith(newDatabase(), [forwards]);
    await desk.say('one');
    await desk.say(tooLarge());
    expect((await desk.lines()).at(-1)).toBe('person: my kettle leaks\n\nsecret');
    await desk.engine.erase({ adapter: 'test', authorId: 'eve' });

    expect(await desk.lines()).toEqual(['person: one', 'bot: Re: one']);
  });

  it('prunes them after retentionMs, and keeps their place when all the runs have gone before', async () => {
    const database = newDatabase();
    const desk = await deskWith(database, [help], { retentionMs: 2 * DAY });
    const pass = (ms: number) => passTime(desk.clock, ms).then(() => desk.engine.idle());
    await desk.say('one', 'two');
    await pass(DAY);
    await desk.say('help');
    await pass(1.5 * DAY);
    await desk.shows(['person: help', 'bot: Ask me.']);
    await desk.say(tooLarge(), 'three');
    const later = ['person: my kettle leaks', 'person: three', 'bot: Re: three'];
    expect(await desk.lines()).toEqual(['person: help', 'bot: Ask me.', ...later]);
    expect(await desk.engine.runs.list()).toHaveLength(1);

    await pass(DAY);
    await desk.shows(later);
    await pass(2 * DAY);
    await expect.poll(async () => (await database.dump()).filter((row) => /^(runs|messages) /.test(row))).toEqual([]);
  }, 60_000);

  it('finds them by a search, newest first', async () => {
    const desk = await deskWith(newDatabase(), [help]);
    await desk.say(tooLarge(), 'kettle', 'help', tooLarge({ id: 'next', text: 'Kettle again', event: 'mention' }));
    const search = (search: string, limit = 1) => desk.engine.searchRunless({ search, limit }, 99);

    expect((await search('"kettle",')).entries).toMatchObject([{ text: 'Kettle again' }]);
    expect((await search('kettle', 5)).entries).toMatchObject([
      { text: 'Kettle again', address: desk.addressOf('group') },
      { text: 'my kettle leaks', address: desk.address },
    ]);
    expect((await search('ask')).entries).toMatchObject([{ from: 'bot' }]);
    expect((await search('test user help')).entries).toMatchObject([{ from: 'person' }]);
  });

  it('reports a failure to record, and goes on with the chat', async () => {
    const desk = await deskWith(newDatabase(), [help]);
    const mend = failStatements(/^INSERT INTO messages \(position/);
    expect(await desk.send('help')).toBe(200);
    mend();
    // On SQLite the worker's claim may have shared the commit that failed, and waits to try again.
    await desk.clock.advance(10_000);
    await desk.say('one');

    expect(desk.texts()).toEqual(['Ask me.', 'Re: one']);
    expect(desk.errors.map(({ message }) => message)).toContain(
      `Channel "chat", adapter "test": a message could not be added to its chat's transcript.`,
    );
  });
});

it("stores nothing of strangers, the bot itself, a group's chatter, reactions or bad ids", async () => {
  const database = sqliteDatabase();
  const desk = await startDesk(database.openStore, undefined, {
    agent: { channels: [chat.on({ interactions: ['reaction', 'edit'] })] },
    channel: { allowMessage: ({ message }) => message.author.userId !== 'stranger' },
    edit({ intake }) {
      intake.remove('skipSelf').remove('validateIds');
      intake.before('allowMessage', async function turnAway(ctx, next) {
        await next();
        if (!ctx.allowed) await say(ctx, 'Go away.');
      });
      intake.before('checkText', function refuse(ctx) {
        if (ctx.payload.message.text !== 'quietly') throw new ValidationError('No.');
      });
    },
  });
  await desk.say(
    { author: { userId: 'stranger' } },
    { author: { isMe: true } },
    { author: { userId: '' } },
    { threadId: `test:direct-${'x'.repeat(300)}` },
    { event: 'message' },
    { interaction: { type: 'reaction', emoji: '👍', added: true, messageId: 'm' } },
    { interaction: { type: 'edit' } },
    'quietly',
  );

  expect(desk.texts()).toEqual(['Go away.']);
  expect(await database.query('SELECT * FROM messages')).toEqual([]);
  expect(desk.errors.join()).not.toMatch(/transcript/);
  await desk.say('refused');
  expect(await desk.lines()).toEqual(['person: refused']);
});

it('records a send once if its step keeps the record of what was sent', async () => {
  const sent = new Set<string>();
  const answer = (ctx) => say(ctx, 'Mine.', undefined, { sent });
  const desk = await deskWith(memoryDatabase(), [answer]);
  await desk.say({ id: 'a' }, { id: 'a' });

  expect(await desk.lines()).toEqual(['person: hello', 'bot: Mine.']);
});

it("has a person's files that could not be downloaded", async () => {
  const desk = await deskWith(memoryDatabase(), [
    function lose(ctx, next) {
      ctx.payload.message.missingFiles = [{ type: 'image', name: 'a.png' }];
      return next();
    },
  ]);
  await desk.say('look');

  expect((await desk.engine.chats.transcript(desk.address))[0]?.missingFiles).toEqual([
    { type: 'image', name: 'a.png' },
  ]);
});

it('has a message for which a step cancelled a run, and said nothing', async () => {
  async function hush(ctx, next) {
    const { adapter, channelId, message } = ctx.incoming;
    if (message.text !== 'hush') return next();
    await ctx.host.cancel({ key: ctx.key(), channel: 'chat', adapter, channelId, authorId: message.author.userId });
  }
  const run = (body, { channels }) => channels.findOneOrFail('chat').approve({ body });
  const desk = await deskWith(memoryDatabase(), [hush], { run });
  await desk.say('one');
  await desk.say('hush', 'hush');

  expect((await desk.lines()).filter((line) => line.startsWith('person'))).toEqual(['person: one', 'person: hush']);
});
