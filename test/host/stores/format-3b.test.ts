import { readFileSync } from 'node:fs';
import { expect, it, onTestFinished } from 'vitest';
import { gate } from '../../support/channel.js';
import { until } from '../support/rig.js';
import { restorePosts, savedFormat } from '../support/saved-format.js';
import { rareBot } from './format-3b/bot.js';

const SHOWN = JSON.parse(readFileSync(new URL('format-3b/shown.json', import.meta.url), 'utf8'));
const asJson = (value: unknown) => JSON.parse(JSON.stringify(value));

savedFormat('3b').describeEachCopy((newCopy) => {
  /** A bot on a new copy, with the chats as the dead process left them. It is not started. */
  async function open(reach?: (point: string) => unknown) {
    const { newStore, traces } = await newCopy();
    const shown = expect.getState().currentTestName!.startsWith('SQLite') ? SHOWN.sqlite : SHOWN.postgres;
    const bot = rareBot(newStore(), shown.now + 60_000, reach);
    const { engine, runOf } = bot;
    onTestFinished(() => engine.stop());
    await restorePosts(bot.adapter, shown.posts);
    const timelineOf = async (text: string) => (await engine.runs.get((await runOf(text)).id))!.timeline;
    return {
      ...bot,
      shown,
      traces,
      timelineOf,
      sends: async (text: string) =>
        (await timelineOf(text)).flatMap((event) => (event.type === 'send' ? event.text : [])),
      transcript: (place: string) => engine.chats.transcript(bot.addressOf(place)),
      async retry(text: string) {
        await engine.runs.retry((await runOf(text)).id);
        await engine.idle();
      },
    };
  }

  async function resumed(reach?: (point: string) => unknown) {
    const bot = await open(reach);
    await bot.engine.start();
    await bot.engine.idle();
    return bot;
  }

  it('shows the timelines that the release showed, and its transcripts with their ids', async () => {
    const { engine, shown } = await open();

    for (const [address, entries] of Object.entries(shown.transcripts))
      expect(asJson(await engine.chats.transcript(address))).toEqual(entries);
    for (const [id, timeline] of Object.entries(shown.timelines))
      expect(asJson((await engine.runs.get(id))!.timeline)).toEqual(timeline);
  });

  it('rewords a reply that was reworded before, in its post and its entry', async () => {
    const { retry, texts, sends, transcript, errors } = await resumed();
    const [asked, answered] = await transcript('direct-reword');
    await retry('reword');

    expect(texts('direct-reword')).toEqual(['The last take.']);
    expect(await sends('reword')).toEqual(['The first take.', 'The second take.', 'The last take.']);
    expect(await transcript('direct-reword')).toEqual([asked, { ...answered, text: 'The last take.' }]);
    expect(errors).toEqual([]);
  });

  it('edits an entry that another run had edited, and puts new entries behind the old', async () => {
    const { engine, amend, send, texts, transcript } = await resumed();
    const [asked, answered] = await transcript('direct-amend');
    const { runId } = await amend('again', 'post-1');
    await send('Ada', 'direct-amend', 'note more');
    await engine.idle();

    expect(texts('direct-amend')).toEqual(['Amended last.', 'Noted more.']);
    expect(await transcript('direct-amend')).toMatchObject([
      asked!,
      { ...answered, text: 'Amended last.', runId },
      { text: 'note more' },
      { text: 'Noted more.' },
    ]);
  });

  it('finishes the stream of a failed run in its post', async () => {
    const { retry, texts, transcript, traces } = await resumed();
    expect(await traces(/soFar.*A start/)).toHaveLength(1);
    await retry('break');

    expect(texts('direct-break')).toEqual(['A start and an end.']);
    expect(await transcript('direct-break')).toMatchObject([{ text: 'break' }, { text: 'A start and an end.' }]);
  });

  it('delivers only what is still owed of sends that were partly made', async () => {
    const { retry, texts, transcript, runOf, traces, errors } = await resumed();
    expect(await traces(/"superseded".*Owed draft/)).toHaveLength(1);
    await retry('owe');

    expect(texts('direct-owe')).toEqual(['Owed final.', 'Owed extra.']);
    expect((await transcript('direct-owe')).map(({ text }) => text)).toEqual(['owe', 'Owed final.', 'Owed extra.']);
    expect(await runOf('owe')).toMatchObject({ status: 'done' });
    expect(errors).toEqual([]);
  });

  it("takes a click on a notice in the owner's chat, and tells the sender nothing twice", async () => {
    const { engine, approveIn, texts, traces, errors } = await resumed();
    await approveIn('direct-owner');
    await engine.idle();

    expect(texts('direct-owner')).toEqual([expect.stringMatching(/Approved by Dinah\.$/)]);
    expect(texts('direct-tell')).toEqual(['Asking the owner.']);
    expect(texts('direct-friend')).toEqual(['Psst.']);
    expect(errors).toEqual([]);
    await engine.erase({ adapter: 'test', authorId: 'id-Ada' });
    expect(await traces(/Ada|Psst|direct-owner/)).toEqual([]);
  });

  it('asks again what had expired, once its failed run is retried', async () => {
    const { retry, postsIn, runOf, errors } = await resumed();
    await retry('insist');

    expect(postsIn('direct-insist')).toMatchObject([
      { text: expect.stringContaining('Expired') },
      { buttons: expect.any(Array) },
    ]);
    expect(await runOf('insist')).toMatchObject({ status: 'waiting' });
    expect(errors).toEqual([]);
  });

  it('leaves a run that had begun ahead of an older one that came back, and counts its death', async () => {
    const { texts, timelineOf } = await resumed();

    expect(texts('direct-lane')).toEqual([
      expect.stringMatching(/Approved by Dinah\.$/),
      'Got past lane.',
      'Bought tea.',
      'Noted last.',
    ]);
    expect((await timelineOf('hang lane'))[0]).toMatchObject({ type: 'attempt', deaths: 1 });
  });

  it('runs as many of a lane at once as it allows, and no more', async () => {
    const go = gate();
    const { engine, runOf, texts } = await open(() => go.opened);
    const statuses = () =>
      Promise.all(['left', 'right', 'third'].map(async (word) => (await runOf(`hang ${word}`)).status));
    await engine.start();
    await expect.poll(statuses).toEqual(['running', 'running', 'queued']);
    go.open();
    await until(() => texts('direct-pair').length === 3);
  });

  it('ends a run that was cancelled while it ran, and sends nothing for it', async () => {
    const { runOf, texts } = await resumed();

    expect(await runOf('hang cancelled')).toMatchObject({ status: 'done', skipped: 'cancelled' });
    expect(texts('direct-cancel')).toEqual([]);
  });
});
