import { readFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { lastPrompt, toolResults, userTexts } from '../support/model.js';
import { until } from '../support/rig.js';
import { restorePosts, savedFormat } from '../support/saved-format.js';
import { formatTwoBot } from './format-2/bot.js';

/** A minute after the process died: the retry is due, and the approval has not expired. */
const NOW = Date.UTC(2030, 0, 1, 0, 1);
const POSTS = readFileSync(new URL('format-2/posts.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const STORED = [
  ['shop:1', 'find 1'],
  ['returns:1', 'find 2, refund 40'],
  ['direct-files', 'keep'],
  ['direct-files', 'read'],
  ['direct-form', 'form'],
  ['direct-edit', 'edit'],
  ['direct-stream', 'stream'],
  ['direct-outage', 'outage'],
] as const;
const BO = { text: 'The lamp came broken.', author: { id: 'id-Bo', name: 'Bo' } };
const CY = { text: 'Mine works.', author: { id: 'id-Cy', name: 'Cy' } };
const fromAda = (text: string) => ({ from: { id: 'id-Ada', name: 'Ada' }, text });

savedFormat(2).describeEachCopy((newCopy) => {
  /** A bot on a new copy, with the chats as the dead process left them. It is not started. */
  async function open(reach?) {
    const copy = await newCopy();
    const bot = formatTwoBot(copy.newStore(), { now: NOW, reach });
    const { engine, adapter } = bot;
    onTestFinished(() => engine.stop());
    await restorePosts(adapter, POSTS);
    async function say(...message: Parameters<typeof bot.send>) {
      expect(await bot.send(...message)).toBe(200);
      await engine.idle();
    }
    return {
      ...copy,
      ...bot,
      say,
      shown: (place: string) => adapter.posts.filter(({ threadId }) => threadId === `test:${place}`),
      runOf: async (text: string) => (await engine.runs.list()).find(({ input }) => input.message.text === text)!,
      /** What people said in the model's latest prompt. */
      heard: () => userTexts(lastPrompt(bot.model)).map((text) => JSON.parse(text)),
      clickApprove() {
        const notice = adapter.posts.find(({ buttons }) => buttons)!;
        const { id } = notice.buttons![0] as { id: string };
        const interaction = { type: 'action' as const, id, messageId: adapter.idOf(notice) };
        return say('returns:1', 'click', { author: { userId: 'id-Di', fullName: 'Di' }, interaction });
      },
    };
  }

  async function caughtUp() {
    const bot = await open();
    await bot.engine.start();
    await bot.engine.idle();
    return bot;
  }

  it('finishes the half-done runs without repeating anything, and knows a redelivery of each message', async () => {
    const { engine, adapter, say, shown, work, errors } = await caughtUp();
    for (const [place, text] of STORED) await say(place, text);
    const texts = (place: string) => shown(place).map(({ text }) => text);

    expect(texts('direct-stream')).toEqual(['One half and the other.']);
    expect(adapter.idOf(shown('direct-stream')[0])).toBe('post-9');
    expect(texts('direct-edit')).toEqual(['Final.']);
    expect(adapter.idOf(shown('direct-edit')[0])).toBe('post-8');
    expect(adapter.reactions).toEqual([]);
    expect(texts('direct-form')).toEqual([
      'One moment.',
      'Filling address.',
      'Filling form:step:2.',
      'Filled address and form:step:2.',
    ]);
    expect(texts('direct-files')).toEqual(['Kept.', 'Read 00ff27 and 5c80.']);
    expect(texts('direct-outage')).toEqual(['Before the outage.', 'After the outage.']);
    expect(await engine.runs.list()).toMatchObject(
      STORED.map(([place, text]) => ({
        input: { message: { text } },
        status: place === 'returns:1' ? 'waiting' : 'done',
      })),
    );
    expect({ work, errors }).toEqual({ work: [], errors: [] });
  });

  it('has in each transcript what the timelines had, and then what the runs went on to send', async () => {
    const { engine, channel } = await caughtUp();
    const lines = async (place: string) =>
      (await engine.chats.transcript(channel.to({ adapter: 'test', threadId: `test:${place}` }))).map(
        ({ from, text }) => `${from}: ${text}`,
      );

    expect(await lines('direct-files')).toEqual([
      'person: keep',
      'bot: Kept.',
      'person: read',
      'bot: Read 00ff27 and 5c80.',
    ]);
    expect(await lines('direct-outage')).toEqual([
      'person: outage',
      'bot: Before the outage.',
      'bot: After the outage.',
    ]);
    expect(await lines('direct-stream')).toEqual(['person: stream', 'bot: One half and the other.']);
    expect(await lines('direct-edit')).toEqual(['person: edit', 'bot: Final.']);
    expect(await lines('direct-form')).toEqual(['person: form', 'bot: Filled address and form:step:2.']);
  });

  it('counts the run in an outage as held up, and leaves it both of its attempts', async () => {
    let failures = 0;
    const { engine, clock, runOf } = await open((point) => {
      if (point === 'outage' && failures++ === 0) throw new Error('Broken.');
    });
    expect(await engine.overview()).toMatchObject({ heldUp: 1 });

    await engine.start();
    await until(async () => (await runOf('outage')).error === 'Error: Broken.');
    await clock.advance(1000);
    await engine.idle();
    expect(await runOf('outage')).toMatchObject({ status: 'done', attempts: 3 });
  });

  it('goes on in a followed thread with its copy, and takes a click on the stored notice', async () => {
    const { engine, say, runOf, heard, clickApprove, shown, model, work, errors } = await caughtUp();
    await say('shop:2', 'chatter', { event: 'message' });
    await say('shop:1', 'find 3', { event: 'message' });
    expect(await runOf('chatter')).toBeUndefined();
    expect(heard()).toMatchObject([{ earlierMessages: [BO, CY] }, fromAda('find 1'), fromAda('find 3')]);

    await clickApprove();
    expect(await engine.approvals.history()).toMatchObject([{ status: 'approved', by: { name: 'Di' } }]);
    expect(shown('returns:1').map(({ text, buttons }) => ({ text, buttons }))).toEqual([
      { text: 'Did find 2.' },
      { text: expect.stringMatching(/"refund".*Approved by Di\.$/s) },
      { text: 'Did refund 40.' },
    ]);
    expect(heard()).toMatchObject([{ earlierMessages: [BO, CY] }, fromAda('find 2, refund 40')]);
    expect(toolResults(lastPrompt(model)).map(({ value }) => value)).toEqual([{ find: 2 }, { refund: 40 }]);
    expect({ work, errors }).toEqual({ work: ['find 3', 'refund 40'], errors: [] });
  });

  it('erases one quoted author from the remembered turn and from the waiting run', async () => {
    const { engine, traces, say, heard, clickApprove, work } = await caughtUp();
    expect(await traces(/lamp came/)).not.toEqual([]);

    await engine.erase({ adapter: 'test', authorId: 'id-Bo' });
    expect(await traces(/lamp came|id-Bo/)).toEqual([]);
    await say('shop:1', 'find 3');
    expect(heard()).toMatchObject([{ earlierMessages: [CY] }, fromAda('find 1'), fromAda('find 3')]);
    await clickApprove();
    expect(heard()).toMatchObject([{ earlierMessages: [CY] }, fromAda('find 2, refund 40')]);
    expect(work).toEqual(['find 3', 'refund 40']);
  });

  it.each([
    ['before its runs resume', open],
    ['after they have', caughtUp],
  ])('leaves nothing of anyone who is erased %s', async (_, prepare) => {
    const { engine, traces } = await prepare();
    const words =
      /id-(Ada|Bo|Cy)|"Ada\b|lamp came|Mine works|find \d|refund|Filling|draft\.|One half|Kept\.|the outage|a\.png/;
    expect(await traces(words)).not.toEqual([]);
    for (const name of ['Bo', 'Cy', 'Ada']) await engine.erase({ adapter: 'test', authorId: `id-${name}` });

    expect(await traces(words)).toEqual([]);
    expect(await engine.runs.list()).toEqual([]);
  });

  it('remembers the turn so far of the waiting run when it is cancelled', async () => {
    const { engine, say, runOf, heard, model, work } = await caughtUp();
    await engine.runs.cancel((await runOf('find 2, refund 40')).id);
    await say('returns:1', 'never mind');

    expect(heard().slice(0, 2)).toMatchObject([{ earlierMessages: [BO, CY] }, fromAda('find 2, refund 40')]);
    expect(toolResults(lastPrompt(model))[0].value).toEqual({ find: 2 });
    expect(work).not.toContain('refund 40');
  });
});
