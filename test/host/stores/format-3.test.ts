import { readFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import { expect, it, onTestFinished } from 'vitest';
import { lastPrompt, toolResults, userTexts } from '../support/model.js';
import { until } from '../support/rig.js';
import { restorePosts, savedFormat, sqliteCopy } from '../support/saved-format.js';
import { formatThreeBot, INVOICE, partsOf, person, QUOTE, REMINDER_AT, readAll, THREAD } from './format-3/bot.js';
import { FLORA, startTelegram } from './format-3/telegram.js';

/** What the chats and the public API showed when the process died. */
const SHOWN = JSON.parse(readFileSync(new URL('format-3/shown.json', import.meta.url), 'utf8'));
// A send with no files no longer has an empty list of them.
for (const event of SHOWN.details.flatMap(({ timeline }) => timeline))
  if (event.files?.length === 0) delete event.files;
/** A minute later: the retries are due, the reminder is not, and no approval has expired. */
const NOW = SHOWN.now + 60_000;
/** A bot says this once an outage has lasted 30 s, so it shows that the outage's start was kept. */
const DELAYED = "This is taking longer than usual. I have your message, and I'll answer as soon as I can.";
const SORRY = "Sorry, something went wrong, and I couldn't answer.";

const onTest = (name: string) => ({ adapter: 'test', authorId: `id-${name}` });
const from = (name: string, text: string) => ({ from: person(name), text });

/** Each person's name and words, and the bot's answers to them. */
const PEOPLE = [
  [onTest('Boris'), /Boris|lamp came/],
  [onTest('Cyril'), /Cyril|Mine works/],
  [onTest('Dinah'), /Dinah/],
  [onTest('Adela'), /Adela|ticket one|spelling|picture|dentist|remind you|read both| draft|essay|poem/],
  [onTest('Simon'), /Simon|apples|pears|plums|limes|kiwis/],
  [onTest('Paula'), /Paula|hinges|screws|lost keys|Stella|Staff will/],
  [onTest('Gustav'), /Gustav|find [12]|refund|track 7|"(track|ship)\b/],
  [onTest('Rhoda'), /Rhoda|same here|teapot|Quinn/],
  [onTest('Hilda'), /Hilda|saga|candles|mirrors/],
  [onTest('Oscar'), /Oscar|(pay|Paid|for) (rent|water)|invoice|find 5|boiler|radiator/],
  [{ adapter: 'telegram', authorId: `${FLORA}` }, new RegExp(`Flora|${FLORA}|roses|tulips`)],
] as const;

it.each([
  ["a reminder's note", { yourNote: 'unseen', for: person('Gustav') }],
  ["a trigger's text", { from: { id: '\u0001trigger' }, text: 'unseen' }],
  ['a slash command', { from: person('Gustav'), text: '/ask unseen', interaction: { type: 'command' } }],
])('keeps %s of a stored turn from the rest of its group', async (_, prompt) => {
  const { path } = savedFormat(3).loadSqlite();
  const messages = [
    { role: 'user', content: JSON.stringify(prompt) },
    { role: 'assistant', content: 'Posted.' },
  ];
  const db = new Database(path);
  db.prepare("UPDATE turns SET data = ? WHERE data LIKE '%find 1%'").run(JSON.stringify({ messages, taint: [] }));
  db.close();
  const telegram = (await startTelegram([])).adapter;
  const { bot, send, model } = formatThreeBot(sqliteCopy({ path }).newStore(), { telegram, now: NOW });
  onTestFinished(() => bot.stop());
  await bot.start();
  await send('Rhoda', 'shop-1:1', 'thanks');
  const prompts = () => model.doGenerateCalls.map(({ prompt }) => JSON.stringify(prompt));

  expect(await until(() => prompts().find((prompt) => prompt.includes('Posted.')))).not.toContain('unseen');
});

savedFormat(3).describeEachCopy((newCopy) => {
  /** A bot on a new copy, with the chats as the dead process left them. It is not started. */
  async function open(now = NOW) {
    const { newStore, traces } = await newCopy();
    const telegram = await startTelegram([]);
    const rig = formatThreeBot(newStore(), { telegram: telegram.adapter, now });
    const { bot, engine, adapter } = rig;
    onTestFinished(() => bot.stop());
    await restorePosts(adapter, SHOWN.posts);
    return {
      ...rig,
      traces,
      telegram: telegram.api,
      async say(...message: Parameters<typeof rig.send>) {
        expect(await rig.send(...message)).toBe(200);
        await engine.idle();
      },
      texts: (place: string) => rig.postsIn(place).map(({ text, file }) => file?.name ?? text),
      lines: async (place: string) =>
        (await engine.chats.transcript(rig.addressOf(place))).map(
          ({ from, text, files }) => `${from}: ${text || files?.[0]?.name}`,
        ),
      /** What `scribe` remembered as it got this text. */
      remembered: (text: string) => rig.histories.get(text)!.map(({ content }) => content),
      /** What people said in the model's latest prompt, in a group. */
      heard: () => userTexts(lastPrompt(rig.model)).map((text) => JSON.parse(text)),
    };
  }

  /** Starts such a bot, and lets all that was under way finish. */
  async function resumed() {
    const rig = await open();
    await rig.bot.start();
    await until(() => rig.telegram.posts.length > 0 && !rig.postsIn('direct-withdrawn')[0]!.buttons);
    await rig.engine.idle();
    return rig;
  }

  /** As `resumed`, but it forgets the work that this took. */
  async function caughtUp() {
    const rig = await resumed();
    rig.work.length = rig.errors.length = 0;
    return rig;
  }

  it('shows the runs, timelines, transcripts, pauses, approvals and counts that the release showed', async () => {
    const all = await readAll((await open(SHOWN.now)).engine);
    // A run that was cut off may be queued again by now, and its timeline may have gained what it had sent.
    function asShown(shown) {
      if (shown.status !== 'running') return shown;
      const { startedAt: _, timeline, ...run } = shown;
      return expect.objectContaining({
        ...run,
        status: expect.stringMatching(/^(running|queued)$/),
        ...(timeline && { timeline: expect.arrayContaining(timeline) }),
      });
    }

    expect(all.runs).toEqual(SHOWN.runs.map(asShown));
    expect(all.details).toEqual(SHOWN.details.map(asShown));
    expect(all.transcripts).toEqual(SHOWN.transcripts);
    expect(all.paused).toMatchObject(SHOWN.paused);
    expect(all.approvals).toEqual(SHOWN.approvals);
    expect(all.decided).toEqual(SHOWN.decided);
    const { queued, running, ...rest } = SHOWN.stats;
    expect(all.stats).toMatchObject(rest);
    expect(all.stats.queued + all.stats.running).toBe(queued + running);
  });

  it('pages through an old transcript, and finds old runs by sender, chat and words', async () => {
    const { engine, addressOf } = await open();
    const address = addressOf('direct-summary');
    const latest = await engine.chats.transcript(address, { limit: 3 });
    const earlier = await engine.chats.transcript(address, { after: latest[0]!.id });
    const found = async (query: object) => (await engine.runs.list(query)).map(({ input }) => input.message.text);

    expect([...earlier, ...latest].map(({ text }) => text)).toEqual(
      SHOWN.transcripts['test:direct-summary'].map(({ text }) => text),
    );
    expect(await found({ authorId: 'id-Hilda' })).toEqual(['write saga', 'ask candles', 'ask mirrors']);
    expect(await found({ address: addressOf('direct-outage') })).toEqual(['check boiler', 'note radiator']);
    expect(await found({ search: 'simon plums' })).toEqual(['note plums']);
  });

  it('finishes the half-done runs, and repeats no tool call, not even the one that was cut off', async () => {
    const { engine, adapter, texts, postsIn, telegram, work, errors } = await resumed();
    const added = adapter.posts.slice(SHOWN.posts.length).map(({ threadId }) => threadId.replace('test:direct-', ''));
    const unfinished = (await engine.runs.list()).filter(({ status }) => status !== 'done');

    // No chat gets a new post for a stream or an edit.
    expect(new Set(added)).toEqual(new Set(['shop-owed', 'owed-retry', 'outage', 'files', 'long', 'parcel']));
    expect(texts('direct-stream')).toEqual(['Half of poem and the rest.']);
    expect(texts('direct-edit')).toEqual(['Final draft.']);
    expect(adapter.reactions).toEqual([]);
    expect(texts('direct-long')).toEqual(partsOf('essay'));
    expect(texts('direct-files')).toEqual([
      'Noted picture.',
      'Read 00ff2766697273742070696374757265 and 5c807365636f6e642070696374757265.',
    ]);
    expect(texts('direct-outage')).toEqual(['Checking boiler.', DELAYED, 'Checked boiler.', 'Noted radiator.']);
    expect(texts('direct-owed-retry')).toEqual([
      DELAYED,
      'Paid water.',
      INVOICE.name,
      'Invoice for water.',
      'Settled water.',
    ]);
    expect(postsIn('direct-owed-retry')[2]!.file).toEqual(INVOICE);
    expect(texts('direct-shop-owed')).toEqual([DELAYED, 'Did find 5.', 'Done.']);
    expect(texts('direct-parcel')).toEqual(['Done.']);
    expect(telegram.posts).toEqual([{ chat: `${FLORA}`, text: 'Noted tulips.' }]);
    expect(work.toSorted()).toEqual(['find 5: step 2', 'track 7, ship 8: step 3']);
    expect(Object.fromEntries(unfinished.map(({ input, status }) => [input.message.text, status]))).toEqual({
      'note dentist': 'queued',
      'find 2, refund 40': 'waiting',
      'ask candles': 'waiting',
      'pay rent': 'failed',
    });
    expect(errors).toMatchObject([{ message: expect.stringContaining('cut off in tool "ship"') }]);
  });

  it('has each message of the resumed runs once in the transcript, and remembers their turns whole', async () => {
    const { lines, say, remembered, model } = await caughtUp();

    expect(await lines('direct-stream')).toEqual(['person: stream poem', 'bot: Half of poem and the rest.']);
    expect(await lines('direct-edit')).toEqual(['person: edit draft', 'bot: Final draft.']);
    expect((await lines('direct-long')).join().match(/essay, part \d/g)).toEqual(
      [1, 2, 3].map((part) => `essay, part ${part}`),
    );
    expect(await lines('direct-owed-retry')).toEqual([
      'person: pay water',
      `bot: ${DELAYED}`,
      'bot: Paid water.',
      'bot: Invoice for water.',
      'bot: Settled water.',
    ]);
    await say('Adela', 'direct-edit', 'note thanks');
    expect(remembered('note thanks')).toEqual(['edit draft', 'Final draft.']);
    await say('Gustav', 'direct-parcel', 'thanks');
    expect(userTexts(lastPrompt(model))).toEqual(['track 7, ship 8', 'thanks']);
    expect(toolResults(lastPrompt(model)).map(({ value }) => value)).toEqual([
      { track: 7 },
      expect.stringContaining('may or may not'),
    ]);
  });

  it('delivers what the failed run owes once it is retried, and does not pay again', async () => {
    const { engine, runOf, texts, postsIn, work, errors } = await caughtUp();
    await engine.runs.retry((await runOf('pay rent')).id);
    await engine.idle();

    expect(texts('direct-owed-failed')).toEqual([
      SORRY,
      'Paid rent.',
      INVOICE.name,
      'Invoice for rent.',
      'Settled rent.',
    ]);
    expect(postsIn('direct-owed-failed')[2]!.file).toEqual(INVOICE);
    expect(await runOf('pay rent')).toMatchObject({ status: 'done' });
    expect({ work, errors }).toEqual({ work: [], errors: [] });
  });

  it('takes a click on each open notice, and edits that notice', async () => {
    const { engine, click, postsIn, heard, model, work, errors } = await caughtUp();
    const shown = (place: string) => postsIn(place).map(({ text, buttons }) => ({ text, buttons }));
    await click('shop-2:1', 'Approve');
    await click('direct-stop', 'Deny');
    await engine.idle();

    expect(shown('shop-2:1')).toEqual([
      { text: 'Did find 2.' },
      { text: expect.stringMatching(/"refund".*Approved by Dinah\.$/s) },
      { text: 'Did refund 40.' },
      { text: 'Done.' },
    ]);
    expect(shown('direct-stop').slice(3)).toEqual([
      { text: expect.stringMatching(/^Buy candles\?.*Denied by Dinah\.$/s) },
      { text: 'Left candles.' },
    ]);
    expect(heard()).toMatchObject([{ earlierMessages: THREAD }, from('Gustav', 'find 2, refund 40')]);
    expect(toolResults(lastPrompt(model)).map(({ value }) => value)).toEqual([{ find: 2 }, { refund: 40 }]);
    expect(await engine.approvals.list()).toEqual([]);
    expect({ work, errors }).toEqual({ work: ['refund 40', 'find 2, refund 40: step 3'], errors: [] });
  });

  it("closes the cancelled run's notice, and that of a waiting run that is cancelled now", async () => {
    const { engine, runOf, postsIn, texts, lines, errors } = await caughtUp();
    await engine.runs.cancel((await runOf('ask candles')).id);
    await until(() => !postsIn('direct-stop')[3]!.buttons);

    expect(texts('direct-withdrawn')).toEqual([expect.stringMatching(/^Buy mirrors\?.*withdrawn/is)]);
    expect(texts('direct-stop').slice(3)).toEqual([expect.stringMatching(/^Buy candles\?.*withdrawn/is)]);
    await expect
      .poll(() => lines('direct-withdrawn'))
      .toEqual(['person: ask mirrors', `bot: ${texts('direct-withdrawn')[0]}`]);
    expect(errors).toEqual([]);
  });

  it('sends the reminder when it is due, and not before', async () => {
    const { engine, clock, texts, remembered } = await caughtUp();
    await clock.advance(REMINDER_AT - clock.now() - 1);
    await engine.idle();
    expect(texts('direct-reminder')).toEqual(['I will remind you.']);

    await clock.advance(1);
    await until(() => texts('direct-reminder').length > 1);
    await engine.idle();
    expect(texts('direct-reminder')).toEqual(['I will remind you.', 'Noted dentist.']);
    expect(remembered('note dentist')).toEqual(['remind dentist', 'I will remind you.']);
  });

  it("knows a redelivery of each message, of the erased person's, and of the stop", async () => {
    const { engine, adapter, say, work, traces, errors } = await caughtUp();
    const before = { runs: await engine.runs.list(), posts: structuredClone(adapter.posts) };
    const messages = SHOWN.runs.filter(({ input }) => input.adapter === 'test' && input.message.id);
    expect(messages).toHaveLength(31);
    for (const { input } of messages)
      await say(input.message.author.name, input.threadId.replace('test:', ''), input.message.text);
    await say('Edgar', 'direct-erased', 'note walnuts');
    // Taken for a new one, it would cancel Hilda's later run.
    await say('Hilda', 'direct-stop', 'stop');

    expect({ runs: await engine.runs.list(), posts: structuredClone(adapter.posts) }).toEqual(before);
    expect(await traces(/Edgar|walnuts/)).toEqual([]);
    expect({ work, errors }).toEqual({ work: [], errors: [] });
  });

  it("keeps both chats paused, and remembers the stored message and staff's words", async () => {
    const { engine, say, runOf, texts, addressOf, remembered } = await caughtUp();
    await say('Paula', 'direct-paused', 'note nails');
    await say('Paula', 'group-handed-over', 'note locks');
    expect(await runOf('note nails')).toMatchObject({ status: 'done', skipped: 'paused' });
    expect(texts('group-handed-over')).toEqual(['Staff will answer.']);

    await engine.chats.resume(addressOf('direct-paused'));
    await engine.idle();
    await say('Paula', 'direct-paused', 'note thanks');
    expect(texts('direct-paused')).toEqual([
      'Noted hinges.',
      'New hinges are on their way.',
      'Noted nails.',
      'Noted thanks.',
    ]);
    expect(remembered('note thanks')).toEqual([
      'note hinges',
      'Noted hinges.',
      'note screws',
      expect.stringContaining('New hinges are on their way.'),
      expect.stringContaining('handed this chat back'),
      'note nails',
      'Noted nails.',
    ]);
    const again = { key: 'reply', by: 'Stella', agent: 'scribe' };
    expect(await engine.chats.say(addressOf('direct-paused'), 'Again.', again)).toMatchObject({ deduplicated: true });
  });

  it('goes on from the summary, the copy of a thread and a quote', async () => {
    const { say, runOf, remembered, heard, work } = await caughtUp();
    await say('Simon', 'direct-summary', 'note grapes');
    const [summary, ...recent] = remembered('note grapes');
    expect(JSON.parse(summary as string).earlierConversation).toBe(
      'So far: note apples note pears note plums note figs',
    );
    expect(recent).toEqual(['dates', 'limes', 'kiwis'].flatMap((fruit) => [`note ${fruit}`, `Noted ${fruit}.`]));

    await say('Gustav', 'shop-1:2', 'chatter', { event: 'message' });
    await say('Gustav', 'shop-1:1', 'find 3', { event: 'message' });
    expect(await runOf('chatter')).toBeUndefined();
    expect(heard()).toMatchObject([{ earlierMessages: THREAD }, from('Gustav', 'find 1'), from('Gustav', 'find 3')]);
    expect(work).toEqual(['find 3: step 1', 'find 3', 'find 3: step 2']);

    await say('Rhoda', 'group-shop', 'thanks');
    expect(heard()).toMatchObject([{ ...from('Rhoda', 'same here'), replyTo: QUOTE }, from('Rhoda', 'thanks')]);
  });

  it("gives a stored turn's tool results to its own sender alone", async () => {
    const { say, model } = await caughtUp();
    await say('Rhoda', 'shop-1:1', 'thanks');
    expect(JSON.stringify(lastPrompt(model))).toContain('find 1');
    expect(toolResults(lastPrompt(model))).toEqual([]);

    await say('Gustav', 'shop-1:1', 'thanks');
    expect(toolResults(lastPrompt(model))).toMatchObject([{ value: { find: 1 } }]);
  });

  it("keeps a step's value and the Chat's state, and erases from that only what names a person", async () => {
    const { engine, say, texts, state } = await caughtUp();
    const entries = async () => ({
      profile: await state().get('test:user:id-Adela'),
      id: await state().get('test:id-by-name:boris'),
      participants: await state().getList('test:participants:shop'),
      installation: await state().get('test:installation'),
    });
    const installation = { token: 'not-a-real-token' };
    await say('Adela', 'direct-ticket', 'note ticket two');
    expect(texts('direct-ticket').slice(2)).toEqual(['You are number 2.', 'Noted ticket two.']);
    expect(await entries()).toEqual({
      profile: { name: 'Adela' },
      id: 'id-Boris',
      participants: ['id-Cyril'],
      installation,
    });

    for (const name of ['Adela', 'Boris', 'Cyril']) await engine.erase(onTest(name));
    expect(await entries()).toEqual({ profile: null, id: null, participants: [], installation });
  });

  it.each([
    ['before the runs resume', () => open()],
    ['after they have', resumed],
  ])('leaves nothing of each person who is erased %s, and keeps the others', async (_, prepare) => {
    const { engine, traces } = await prepare();
    for (const [who, words] of PEOPLE) {
      expect(await traces(words), who.authorId).not.toEqual([]);
      await engine.erase(who);
      expect(await traces(words), who.authorId).toEqual([]);
    }

    expect(await readAll(engine)).toMatchObject({ runs: [], paused: [], approvals: [], decided: [] });
  });

  it('sends nothing more to people who were erased before the start', async () => {
    const { bot, engine, adapter, clock, telegram, work } = await open();
    for (const [who] of PEOPLE) await engine.erase(who);
    await bot.start();
    await until(() => telegram.calls.some(({ path }) => path.endsWith('/getUpdates')));
    await clock.advance(REMINDER_AT - clock.now());
    await engine.idle();

    expect(adapter.posts).toEqual(SHOWN.posts);
    expect({ posts: telegram.posts, runs: await engine.runs.list(), work }).toEqual({ posts: [], runs: [], work: [] });
  });

  it('goes on without a quoted author and an approver who were erased', async () => {
    const { engine, say, click, heard, texts } = await caughtUp();
    await engine.erase(onTest('Boris'));
    await engine.erase(onTest('Dinah'));
    expect((await engine.approvals.history()).find(({ status }) => status === 'approved')!.by).toEqual({
      id: '',
      name: '(erased)',
    });

    const rest = { earlierMessages: [THREAD[1]] };
    await say('Gustav', 'shop-1:1', 'thanks');
    expect(heard()).toMatchObject([rest, from('Gustav', 'find 1'), from('Gustav', 'thanks')]);
    await click('shop-2:1', 'Approve');
    await engine.idle();
    expect(heard()).toMatchObject([rest, from('Gustav', 'find 2, refund 40')]);
    expect(texts('shop-2:1').slice(2)).toEqual(['Did refund 40.', 'Done.']);
  });

  it("erases the copy of a person's message in someone else's reply to it", async () => {
    const { engine, traces, say, heard } = await caughtUp();
    await engine.erase(onTest('Quinn'));
    await say('Rhoda', 'group-shop', 'thanks');

    expect(heard()).toMatchObject([from('Rhoda', 'same here'), from('Rhoda', 'thanks')]);
    expect(JSON.stringify(heard())).not.toMatch(/Quinn|teapot/);
    expect(await traces(/Quinn|teapot/)).toEqual([]);
  });

  it("keeps an approver's name when someone with the same id on another adapter is erased", async () => {
    const { engine } = await open();
    await engine.erase({ adapter: 'telegram', authorId: 'id-Dinah' });

    expect((await engine.approvals.history()).find(({ status }) => status === 'approved')!.by).toMatchObject(
      person('Dinah'),
    );
  });
});
