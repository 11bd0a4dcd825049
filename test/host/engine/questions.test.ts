import { chat, loadThread, mergeBursts, transcribeVoice, ValidationError } from 'chatlane';
import { createTestAdapter } from 'chatlane/testing';
import { describe, expect, it, vi } from 'vitest';
import { gate } from '../../support/channel.js';
import { OWNER_TOKEN } from '../support/app.js';
import { read, signIn } from '../support/console.js';
import { describeEachDatabase, recordStatements } from '../support/driver.js';
import { startBot } from '../support/model-bot.js';
import { asksWhere, clickOn, endings, REGIONS, startAsked, WHERE } from '../support/questions.js';
import { DAY, source, until } from '../support/rig.js';
import { describeEachStore } from '../support/stores.js';
import { passTime } from '../support/time.js';

const BOB = { userId: 'bob' };
const CLICKED = 'Got {"text":"Europe","option":"eu"}';
const TYPED = 'Got {"text":"2","option":"us"}';
const addressOf = (rig) => rig.bot.channel.to({ adapter: 'test', threadId: 'test:direct' });
const questionIdOf = (click) => /\w{32}/.exec(click.interaction.id)![0];
const closed = (text: string) => ({ threadId: 'test:direct', text: `Where?\n\n${text}` });
/** For a question that is edited outside an attempt. */
const untilClosed = (rig) => until(() => !rig.adapter.posts[0].buttons);
const using = (step) => (bot) => bot.execution.use(step, 'own');

describeEachStore((newDatabase) => {
  it('fills in a form of three questions by text, click and number, with a restart at each', async () => {
    const histories: unknown[] = [];
    async function run({ input, context }) {
      if (input.message.text !== 'sign up') return void histories.push(context.history);
      const name = await context.ask({ body: 'Name?' });
      const home = await context.ask({ body: 'Home?', options: REGIONS });
      const backup = await context.once('backup', () => context.ask({ body: 'Backup?', options: REGIONS }));
      await context.reply(JSON.stringify([name, home, backup]));
    }
    const rig = await startBot({ agent: { run, conversation: true }, openStore: newDatabase() });
    await rig.say('sign up');
    expect(await rig.engine.approvals.list()).toEqual([]);
    await rig.restart();
    await rig.say('Ada');
    await rig.restart();
    await rig.say(clickOn(rig, 'Europe'));
    await rig.restart();
    await rig.say('2', 'thanks');

    const result = JSON.stringify([{ text: 'Ada' }, { text: 'Europe', option: 'eu' }, { text: '2', option: 'us' }]);
    expect(rig.adapter.posts).toEqual(
      ['Name?', 'Home?\n\nAnswered: Europe', 'Backup?\n\nAnswered: America', result].map((text) => ({
        threadId: 'test:direct',
        text,
      })),
    );
    expect(await endings(rig)).toEqual(['done', 'answered', 'answered', 'done']);
    expect((histories[0] as any[]).map(({ role, content }) => `${role}: ${content}`)).toEqual([
      'user: sign up',
      'assistant: Name?',
      'user: Ada',
      'assistant: Home?\n\n1. Europe\n2. America',
      'user: Europe',
      'assistant: Backup?\n\n1. Europe\n2. America',
      'user: 2',
      `assistant: ${result}`,
    ]);
    expect(await rig.engine.approvals.history()).toEqual([]);
    expect(rig.errors).toEqual([]);
  });

  it("is none of the owner's approvals", async () => {
    const approvers = () => true;
    const rig = await startAsked({
      openStore: newDatabase(),
      channel: { approvers },
      http: { port: 0, ownerToken: OWNER_TOKEN },
    });
    const { approvals, runs } = rig.engine;
    const click = clickOn(rig, 'Europe');
    const id = questionIdOf(click);
    const owner = await signIn(rig.bot.url);

    expect(await approvals.list()).toEqual([]);
    expect(await approvals.count(10)).toBe(0);
    expect(await approvals.get(id)).toBeUndefined();
    await expect(approvals.approve(id, { option: 'eu' })).rejects.toThrow('No approval has this id');
    await expect(approvals.deny(id)).rejects.toThrow('No approval has this id');
    await rig.say(clickOn(rig, 'Europe', { id: `chatlane:${id}:0`, author: BOB }));
    expect(await rig.engine.stats()).toMatchObject({ waiting: 0, queued: 0 });
    expect(await read(`${rig.bot.url}/approvals`, owner)).toContain('Nothing is waiting for you');
    expect((await fetch(`${rig.bot.url}/approvals/${id}`, { headers: owner })).status).toBe(404);
    expect(await endings(rig)).toEqual(['waiting']);

    await rig.say('2');
    expect(await approvals.history()).toEqual([]);
    const [asker, answer] = (await runs.list()).map(({ id }) => id);
    expect((await rig.run()).timeline).toMatchObject([
      { type: 'attempt' },
      { type: 'question', text: 'Where?' },
      { type: 'answer', status: 'answered', option: 'us', runId: answer },
      { type: 'attempt' },
      { type: 'send', text: TYPED },
    ]);
    expect(await read(`${rig.bot.url}/console/runs/${asker}`, owner)).toMatch(
      new RegExp(`Asked the sender.*Where\\?.*/console/runs/${answer}">Answered`, 's'),
    );
    expect(await read(`${rig.bot.url}/console/runs/${answer}`, owner)).toContain(`/console/runs/${asker}">a question`);
  });

  it('counts a run as waiting if it needs an approval too', async () => {
    const run = ({ context }) => Promise.all([context.ask(WHERE), source(context).approve({ body: 'May I?' })]);
    const rig = await startAsked({ openStore: newDatabase(), run });

    expect(await rig.engine.approvals.list()).toHaveLength(1);
    expect(await rig.engine.stats()).toMatchObject({ waiting: 1 });
  });

  it('takes only the first message after the question, and none that was stored before', async () => {
    const [asking, answering] = [gate(), gate()];
    const step = async ({ input }, next) => {
      await { go: asking.opened, early: answering.opened }[input.message.text];
      await next();
    };
    const rig = await startBot({ openStore: newDatabase(), agent: asksWhere(), edit: using(step) });
    for (const text of ['go', 'early']) await rig.send(text);
    asking.open();
    await until(async () => (await endings(rig))[0] === 'waiting');
    for (const text of ['2', '1']) await rig.send(text);
    answering.open();
    await rig.engine.idle();

    expect(rig.texts().slice(1)).toEqual(['Re: early', TYPED, 'Re: 1']);
    expect(await endings(rig)).toEqual(['done', 'done', 'answered', 'done']);
  });

  it("takes nothing from a group's other members, or from another thread", async () => {
    const inThread = { event: 'mention', threadId: 'test:group:1' } as const;
    const rig = await startAsked({ openStore: newDatabase(), first: { ...inThread, text: 'go' } });
    await rig.say(
      clickOn(rig, 'Europe', { author: BOB }),
      { ...inThread, text: '1', author: BOB },
      { ...inThread, text: '1', threadId: 'test:group:2' },
    );
    expect(await endings(rig)).toEqual(['waiting', 'done', 'done']);
    await rig.say({ ...inThread, text: '@bot 2' });

    expect(rig.texts().slice(1)).toEqual(['Re: 1', 'Re: 1', 'Got {"text":"@bot 2","option":"us"}']);
  });

  it('gives a message to the agent that asked, and to any other as usual', async () => {
    const other = ({ input, context }) => context.reply(`Other: ${input.message.text}`);
    const agents = [
      { name: 'other', run: other },
      { name: 'asking', run: asksWhere() },
    ];
    const rig = await startAsked({ openStore: newDatabase(), agents });
    await rig.say('2');

    expect(rig.texts().sort()).toEqual([TYPED, 'Other: 2', 'Other: go', 'Where?\n\nAnswered: America']);
  });

  it('is withdrawn by "stop", after which neither a click nor a message answers', async () => {
    const rig = await startAsked({ openStore: newDatabase() });
    const click = clickOn(rig, 'Europe');
    await rig.say('Stop');
    await untilClosed(rig);
    await rig.say(click, '2');

    expect(rig.adapter.posts).toMatchObject([closed('Withdrawn.'), { text: 'Stopped.' }, { text: 'Re: 2' }]);
    expect(await endings(rig)).toEqual(['cancelled', 'done']);
  });

  it('gives undefined once it has expired, also across a restart', async () => {
    const rig = await startAsked({ openStore: newDatabase(), question: { ...WHERE, expiresInMs: 5000 } });
    const click = clickOn(rig, 'Europe');
    await rig.restart();
    await rig.engine.idle();
    await rig.clock.advance(5000);
    await rig.engine.idle();
    await rig.say(click, '2');

    expect(rig.adapter.posts[0]).toEqual(closed('Expired with no answer.'));
    expect(rig.texts().slice(1)).toEqual(['Got undefined', 'Re: 2']);
  });

  it('ends with its run when the chat is paused, and is asked again when that is revived', async () => {
    const rig = await startAsked({ openStore: newDatabase() });
    const staleClick = clickOn(rig, 'Europe');
    await rig.engine.chats.pause(addressOf(rig));
    await rig.engine.idle();
    await untilClosed(rig);
    expect(await endings(rig)).toEqual(['paused']);
    expect(rig.adapter.posts).toEqual([closed('Withdrawn.')]);

    await rig.engine.chats.resume(addressOf(rig));
    await rig.engine.idle();
    await rig.say(staleClick);
    expect(rig.adapter.posts[1]).toMatchObject({ text: 'Where?', buttons: [{}, {}] });
    await rig.say('2');
    expect(rig.texts().slice(2)).toEqual([TYPED]);
    expect(rig.errors).toEqual([]);
  });

  it('keeps an earlier answer through a pause', async () => {
    const run = async ({ context }) =>
      context.reply([(await context.ask({ body: 'Name?' })).text, (await context.ask(WHERE)).option].join());
    const rig = await startAsked({ openStore: newDatabase(), run });
    await rig.say('Ada');
    for (const change of ['pause', 'resume']) {
      await rig.engine.chats[change](addressOf(rig));
      await rig.engine.idle();
    }
    await rig.say('2');

    expect(rig.texts().filter((text) => !text.startsWith('Where?'))).toEqual(['Name?', 'Ada,us']);
  });

  it("gives a function the answer's files and taint", async () => {
    async function run({ context }) {
      const before = context.taint.length;
      const { attachments } = await context.ask({ body: 'File?' });
      const text = Buffer.from(await context.readFile(attachments[0].ref)).toString();
      await context.reply(`${before} ${text} ${context.taint}`);
    }
    const step = (ctx, next) => (ctx.isAnswer && ctx.addTaint('upload'), next());
    const rig = await startAsked({ openStore: newDatabase(), run, channel: { untrusted: false }, edit: using(step) });
    await rig.say({ text: '', attachments: [{ type: 'file', data: Buffer.from('bytes') }] });

    expect(rig.texts()).toEqual(['File?', '0 bytes upload']);
  });

  it('takes an answer that comes after the run was claimed', async () => {
    const [entered, held] = [gate(), gate()];
    let passes = 0;
    async function run({ context: { ask, reply } }) {
      if (++passes === 2) await (entered.open(), held.opened);
      const answers = await Promise.all([ask(WHERE), ask({ body: 'When?', options: [{ id: 'now', label: 'Now' }] })]);
      await reply(answers.map(({ option }) => option).join());
    }
    const rig = await startAsked({ openStore: newDatabase(), run });
    await rig.send(clickOn(rig, 'Europe'));
    await entered.opened;
    await rig.send(clickOn(rig, 'Now'));
    held.open();
    await rig.engine.idle();

    expect(rig.texts().slice(2)).toEqual(['eu,now']);
  });

  it('answers once, though the run of the answer is tried again', async () => {
    async function failsOnce(ctx, next) {
      await next();
      if (ctx.isAnswer && ctx.attempt === 1) throw new Error('flaky');
      if (ctx.isAnswer) await ctx.runAgent();
    }
    const rig = await startAsked({ openStore: newDatabase(), edit: using(failsOnce) });
    await rig.send('2');
    await until(async () => (await rig.run(1)).error);
    await rig.clock.advance(60_000);
    await rig.engine.idle();

    expect(rig.texts().slice(1)).toEqual([TYPED]);
    expect(await endings(rig)).toEqual(['done', 'answered']);
  });

  it('gives a message to the agent if a click has answered while it passed the steps', async () => {
    const [entered, held] = [gate(), gate()];
    const step = async ({ isAnswer }, next) => {
      if (isAnswer) await (entered.open(), held.opened);
      await next();
    };
    const rig = await startAsked({ openStore: newDatabase(), edit: using(step) });
    await rig.send('2');
    await entered.opened;
    await rig.send(clickOn(rig, 'Europe'));
    held.open();
    await rig.engine.idle();

    expect(rig.texts().slice(1)).toEqual(['Re: 2', CLICKED]);
  });
});

describeEachDatabase((newDatabase) => {
  it('leaves no question and no answer of a sender who is erased', async () => {
    const database = newDatabase();
    async function run({ input, context }) {
      if (input.message.text !== 'go') return context.reply('Hello');
      await context.ask({
        body: `Secret: ${(await context.ask({ body: 'Secret question?' })).text}`,
        options: REGIONS,
      });
    }
    const first = { text: 'go', event: 'mention' };
    const rig = await startAsked({ openStore: database.openStore, run, first });
    await rig.say({ text: 'Secret answer', event: 'mention' });
    const click = clickOn(rig, 'Europe');
    expect((await database.dump()).join()).toContain('Secret answer');

    expect(await rig.engine.erase({ adapter: 'test', authorId: 'user-1' })).toMatchObject({ runs: 2 });
    expect((await database.dump()).join()).not.toContain('Secret');
    await rig.say(click, { text: '1', event: 'mention' });
    expect(rig.texts().slice(2)).toEqual(['Hello']);
    expect(rig.errors).toEqual([]);
  });
});

describe('a click', () => {
  it("counts only on the question's own message, for one of its options, and once", async () => {
    const rig = await startBot({ agent: asksWhere() });
    await rig.say('hi', 'go');
    const [europe, america] = [clickOn(rig, 'Europe'), clickOn(rig, 'America')];
    await rig.say(
      clickOn(rig, 'America', { messageId: rig.adapter.idOf(rig.adapter.posts[0]) }),
      clickOn(rig, 'America', { threadId: 'test:direct-2' }),
      clickOn(rig, 'America', { id: america.interaction.id.replace(/1$/, '2') }),
      clickOn(rig, 'America', { id: `chatlane?${'0'.repeat(32)}:1` }),
    );
    await rig.say(europe, america);

    expect(rig.texts()).toEqual(['Re: hi', 'Where?\n\nAnswered: Europe', CLICKED]);
    expect(rig.errors).toEqual([]);
  });

  it('has to pass allowMessage', async () => {
    let isAllowed = true;
    const rig = await startAsked({ allowMessage: () => isAllowed });
    isAllowed = false;
    await rig.say(clickOn(rig, 'Europe'));

    expect(await endings(rig)).toEqual(['waiting']);
  });

  it("does not let a sender decide their own request's approval", async () => {
    const run = ({ context }) => source(context).approve(WHERE);
    const rig = await startAsked({ run, channel: { approvers: () => false, privateNotices: false } });
    const [approval] = await rig.engine.approvals.list();
    await rig.say(clickOn(rig, 'Europe', { id: `chatlane?${approval!.id}:0` }));

    expect(await rig.engine.approvals.list()).toHaveLength(1);
  });

  it('starts no run for an agent that subscribes to clicks, whose other clicks answer nothing', async () => {
    const channels = [chat.on({ interactions: ['action'] })];
    const rig = await startAsked({ agent: { run: asksWhere(), channels } });
    await rig.say(clickOn(rig, 'Europe', { id: 'eu' }));
    await rig.say(clickOn(rig, 'Europe'));

    expect(rig.texts().slice(1)).toEqual(['Re: eu', CLICKED]);
  });
});

it.each([
  ['click', (rig) => clickOn(rig, 'Europe'), []],
  ['message', () => '2', ['Re: 2']],
])('takes no %s that comes too late, though the question has yet to be closed', async (_, answer, echoed) => {
  const rig = await startAsked();
  const now = vi.spyOn(rig.clock, 'now').mockReturnValue(rig.clock.now() + DAY);
  await rig.say(answer(rig));
  now.mockRestore();

  expect(rig.texts().slice(1)).toEqual(echoed);
});

describe('a message that answers', () => {
  it('may be a voice note', async () => {
    const rig = await startAsked({ edit: using(transcribeVoice(({ data }) => Buffer.from(data).toString())) });
    await rig.say({ text: '', attachments: [{ type: 'audio', data: Buffer.from('Europe.') }] });

    expect(rig.texts()[1]).toMatch(/^Got {"text":"Europe.","option":"eu"/);
  });

  it('is not merged with the next', async () => {
    const rig = await startBot({ agent: { run: asksWhere(), conversation: true }, edit: using(mergeBursts()) });
    const playOut = () => until(async () => (await rig.clock.advance(500), !/queued|running/.test(await endings(rig))));
    await rig.send('go');
    await playOut();
    for (const text of ['2', 'thanks']) await rig.send(text);
    await playOut();

    expect(rig.texts().slice(1)).toEqual([TYPED, 'Re: thanks']);
  });

  it('fetches no thread', async () => {
    const fetched: string[] = [];
    const step = loadThread();
    const watching = (ctx, next) =>
      step(Object.create(ctx, { once: { value: async () => void fetched.push(ctx.input.message.text) } }), next);
    await (await startAsked({ edit: using(watching) })).say('2');

    expect(fetched).toEqual(['go', 'go']);
  });

  it('is none if a step skips it, so the next one is', async () => {
    const step = (ctx, next) => (ctx.input.message.text === 'spam' && (ctx.skipped = 'spam'), next());
    const rig = await startAsked({ edit: using(step) });
    await rig.say('spam', '2');

    expect(await endings(rig)).toEqual(['done', 'spam', 'answered']);
  });

  it('does not reach the agent if a step calls that twice', async () => {
    const rig = await startAsked({ edit: using(async (ctx, next) => (await next(), ctx.isAnswer && ctx.runAgent())) });
    await rig.say('2');

    expect(rig.texts().slice(1)).toEqual([TYPED]);
  });

  it('is not a failed run whose agent has begun, and that is retried', async () => {
    const held = gate();
    async function run(call) {
      await asksWhere()(call);
      if (call.input.message.text === '2') throw new ValidationError('broken');
    }
    async function step(ctx, next) {
      if (ctx.input.message.text === 'spam') await held.opened.then(() => (ctx.skipped = 'spam'));
      await next();
    }
    const rig = await startAsked({ agent: { run, channels: [chat.on({ concurrencyMaxRuns: 2 })] }, edit: using(step) });
    for (const text of ['spam', '2']) await rig.send(text);
    await until(async () => (await endings(rig))[2] === 'failed');
    held.open();
    await rig.engine.idle();
    await rig.engine.runs.retry((await rig.run(2)).id);
    await rig.engine.idle();

    expect(await endings(rig)).toEqual(['waiting', 'spam', 'failed']);
  });

  it('is not a reminder that falls due', async () => {
    async function run({ input, context }) {
      if (!input.scheduled) await context.schedule({ at: rig.clock.now() + 1000, text: '2' });
      await asksWhere()({ input, context });
    }
    const rig = await startBot({ agent: run });
    await rig.say('go');
    await rig.clock.advance(1000);
    await rig.engine.idle();

    expect(await endings(rig)).toEqual(['waiting', 'done']);
  });
});

it("shows a group's other members the question and its answer", async () => {
  let history: any[] = [];
  const run = (call) => (call.input.message.text === 'hi' ? (history = call.context.history) : asksWhere()(call));
  const rig = await startAsked({ run, first: { text: 'go', event: 'mention' } });
  await rig.say({ text: '2', event: 'mention' }, { text: 'hi', event: 'mention', author: BOB });

  expect(history.map(({ content }) => content)).toEqual([
    expect.stringContaining('"go"'),
    expect.stringContaining('"2"'),
    expect.stringMatching(/^Where\?/),
    TYPED,
  ]);
});

it('gives the latest of two open questions the first message', async () => {
  const held = gate();
  async function run({ input, context }) {
    await held.opened;
    await context.reply(`${input.message.text}: ${(await context.ask({ body: '?' })).text}`);
  }
  const rig = await startBot({ agent: run });
  for (const text of ['first', 'second']) await rig.send(text);
  held.open();
  await rig.engine.idle();
  await rig.say('a', 'b');

  expect(rig.texts()).toEqual(['?', '?', 'second: a', 'first: b']);
});

it('gives a message that came between two questions to the earlier one', async () => {
  const held = { first: gate(), second: gate() };
  async function run({ input: { message }, context }) {
    await held[message.text].opened;
    await context.reply(`${message.text}: ${(await context.ask({ body: '?' })).text}`);
  }
  const rig = await startBot({ agent: run });
  for (const text of ['first', 'second']) await rig.send(text);
  held.first.open();
  await until(async () => (await endings(rig))[0] === 'waiting');
  await rig.send('a');
  held.second.open();
  await rig.engine.idle();

  expect(rig.texts()).toEqual(['?', '?', 'first: a']);
});

it('has the progress of an answer go on as that of the run that asked', async () => {
  const rig = await startAsked({
    run: async ({ context }) => context.ask((await context.ask(WHERE)) && { body: 'Why?' }),
  });
  await rig.say('2');
  const progress = await rig.engine.transcripts.progress((await rig.run(1)).id);

  expect(progress).toMatchObject({ status: 'waiting', sent: [{ text: 'Why?' }] });
});

it('has numbered lines where the buttons do not fit, and replaced texts', async () => {
  const texts = {
    numberedOption: ({ number, label }) => `(${number}) ${label}`,
    answered: ({ option }) => `Réponse : ${option}`,
    expired: 'Trop tard.',
    withdrawn: 'Annulé.',
  };
  const rig = await startAsked({ texts });
  await rig.say('2', 'go');
  await passTime(rig.clock, DAY);
  await rig.engine.idle();
  await rig.say('go', 'stop');
  await until(() => rig.adapter.posts.every(({ buttons }) => !buttons));
  const asked = (rig) => rig.texts().filter((text) => text.startsWith('Where?'));
  expect(asked(rig)).toEqual(['Réponse : America', 'Trop tard.', 'Annulé.'].map((text) => closed(text).text));

  const adapter = createTestAdapter();
  adapter.chatlaneProfile!.buttons = { max: 1 };
  const narrow = await startBot({ agent: asksWhere(), adapters: [adapter], texts });
  await adapter.receive('go');
  await narrow.engine.idle();
  expect(adapter.posts).toEqual([closed('(1) Europe\n(2) America')]);
});

it('loses its buttons if a step skips the run that it resumes', async () => {
  let passes = 0;
  const rig = await startAsked({ edit: using((ctx, next) => (++passes > 1 && (ctx.skipped = 'quota'), next())) });
  await rig.say(clickOn(rig, 'Europe'));
  await rig.clock.advance(60_000);
  await untilClosed(rig);

  expect(rig.adapter.posts).toEqual([closed('Answered: Europe')]);
});

it('posts a question once the platform is back, and takes no message from before that for its answer', async () => {
  const rig = await startBot({ agent: asksWhere() });
  rig.adapter.fail(1, Object.assign(new Error('Unavailable'), { status: 503 }));
  for (const text of ['go', '1']) await rig.send(text);
  await rig.backingOff(1);
  await rig.clock.advance(10_000);
  await rig.engine.idle();
  await rig.say('2');

  expect(rig.texts()).toEqual(['Where?\n\nAnswered: America', 'Re: 1', TYPED]);
});

it('does not wait for a question that an outbound step has dropped', async () => {
  const edit = (bot) => bot.outbound.use((ctx, next) => (ctx.message.body === 'Where?' ? undefined : next()));

  expect((await startAsked({ edit })).texts()).toEqual(['Got undefined']);
});

it('fails a run whose replay asks something else than was answered', async () => {
  let files = 3;
  const rig = await startAsked({ run: ({ context }) => context.ask({ body: `Delete ${files} files?` }) });
  files = 300;
  await rig.say('yes');

  expect(await rig.run()).toMatchObject({ status: 'failed', error: expect.stringContaining('differs') });
});

it('lets a step ask, but not about an answer', async () => {
  const confirm = (isCareful) => async (ctx, next) => {
    if ((isCareful && ctx.isAnswer) || (await ctx.ask({ body: 'Sure?' })).text === 'yes') await next();
  };
  const careful = await startAsked({ edit: using(confirm(true)), first: 'hi' });
  await careful.say('yes');
  expect(careful.texts()).toEqual(['Sure?', 'Re: hi']);

  const careless = await startAsked({ edit: using(confirm(false)), first: 'hi' });
  await careless.say('yes');
  expect((await careless.run(1)).error).toMatch(/^ValidationError.*ctx.isAnswer/);
});

it.each([
  ['no question', undefined],
  ['a blank body', { body: ' ' }],
  ['an unknown field', { body: 'Where?', title: 'Secret' }],
  ['texts as options', { body: 'Where?', options: ['Secret'] }],
  ['a blank label', { body: 'Where?', options: [{ id: 'a', label: ' ' }] }],
  ['an id twice', { body: 'Where?', options: [...REGIONS, { id: 'EU', label: 'Secret' }] }],
  ['a label twice', { body: 'Where?', options: [...REGIONS, { id: 'x', label: ' europe' }] }],
  ['101 options', { body: 'Where?', options: Array.from({ length: 101 }, (_, n) => ({ id: `${n}`, label: `${n}` })) }],
  ['no time to answer', { body: 'Where?', expiresInMs: 0 }],
])('refuses %s before anything is sent', async (_, question) => {
  let error: any;
  const rig = await startAsked({ run: ({ context }) => context.ask(question).catch((thrown) => (error = thrown)) });

  expect(error).toBeInstanceOf(ValidationError);
  expect(error.message).not.toContain('Secret');
  expect(rig.texts()).toEqual([]);
  expect(await endings(rig)).toEqual(['done']);
});

it('is refused in a triggered run', async () => {
  const rig = await startBot({ agent: { name: 'agent', run: asksWhere() } });
  await rig.engine.trigger({ agent: 'agent', address: addressOf(rig), text: 'go', key: 'once' });
  await rig.engine.idle();

  expect((await rig.run()).error).toMatch(/^ValidationError: ask: a trigger/);
  expect(rig.texts()).not.toContain('Where?');
});

it('costs the runs of a chat with no open question no statement', async () => {
  const held = gate();
  const later: number[] = [];
  const step = async (ctx, next) => (await held.opened, later.push((await ctx.laterRuns()).length), next());
  const rig = await startBot({ agent: asksWhere(), edit: using(step) });
  const statements = recordStatements(/approvals_open_questions/);
  for (const text of ['a', 'b']) await rig.send(text);
  held.open();
  await rig.engine.idle();

  expect(later).toEqual([1, 0]);
  expect(statements).toEqual([]);
});

it('takes the buttons off a question that was answered while the platform was away', async () => {
  const rig = await startAsked();
  const away = Object.assign(new Error('Bad Gateway'), { status: 502 });
  rig.adapter.fail(1, away);
  await rig.say(clickOn(rig, 'Europe'));
  expect(rig.adapter.posts[0].buttons).toBeDefined();

  await rig.clock.advance(61_000);
  await until(() => !rig.adapter.posts[0].buttons);
  expect(rig.errors).toEqual([]);
});
