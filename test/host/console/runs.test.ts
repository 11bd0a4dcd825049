import { once } from 'node:events';
import { join } from 'node:path';
import { chat } from 'chatlane';
import { createMemoryStore } from 'chatlane/engine';
import { createSqliteStore } from 'chatlane/sqlite';
import { expect, it, vi } from 'vitest';
import { describeInBrowser, signedInTab } from '../support/browser.js';
import { copyLastRow, HOSTILE, read, SCRIPTS, signIn, submit } from '../support/console.js';
import { failStatements } from '../support/driver.js';
import { startRefundApp } from '../support/refund-app.js';
import { agentThat, DAY, source, until } from '../support/rig.js';
import { describeEachStore, tempFolder } from '../support/stores.js';

/** An app whose agent fails on texts that begin with "fail", until it is mended. */
async function startBrittleApp(options = {}) {
  let mended = false;
  const agent = agentThat(async (text, context) => {
    if (text.startsWith('fail') && !mended) throw new Error(`Broke on ${text}`);
    if (text === 'ask') await source(context).approve({ body: 'May I?' });
    await context.reply(`Re: ${text}`);
  });
  const parts = await startRefundApp({ agents: [agent], maxAttempts: 1, outageMs: 3_600_000, ...options });
  return {
    ...parts,
    mend: () => (mended = true),
    async say(text: string, userId = 'ada', threadId = `test:direct-${userId}`) {
      await parts.send({ text, threadId, author: { userId, fullName: userId } });
      await parts.app.engine.idle();
    },
  };
}

describeInBrowser('the overview', () => {
  it('counts what needs attention, leads to it, and charts the last day', async () => {
    const store = createMemoryStore();
    const retired = agentThat((_, context) => source(context).approve({ body: 'Still there?' }), { name: 'retired' });
    const earlier = await startRefundApp({ store, agents: [retired] });
    await earlier.ask();
    await earlier.app.stop();
    const { app, adapter, say, send } = await startBrittleApp({ store });
    for (const text of ['hello', 'again', `fail ${HOSTILE}`, `fail ${SCRIPTS}`, 'fail', 'ask']) await say(text, 'bob');
    adapter.fail(Infinity, Object.assign(new Error('Unavailable'), { status: 503 }));
    await send({ text: 'later', threadId: 'test:direct-later' });
    await until(async () => (await app.engine.overview()).heldUp === 1);
    const { page, follow, rows, text, expectSound } = await signedInTab(`${app.url}/console`);

    expect(await text('.tiles')).toMatch(/Failed\s+3.*Waiting\s+2.*Held up\s+1.*Stranded\s+1/s);
    expect(await page.locator('figure').first().locator('g:has(rect) title').allTextContents()).toEqual([
      expect.stringContaining('2 answered, 0 with no reply, 3 failed'),
    ]);
    await expectSound();
    await follow('retired');
    expect(await rows()).toEqual([expect.stringMatching(/^Waiting.*retired/s)]);
    await follow('Overview');
    await follow(/Held up/);
    await follow(/later/);
    expect(await text('.timeline')).toMatch(/Outage.*Next try/s);
  });

  it('has something to say with no runs, and can be used by keyboard', async () => {
    const { app } = await startBrittleApp();
    const { page, loading, text } = await signedInTab(`${app.url}/console`, { colorScheme: 'dark' });
    expect(await text()).toContain('no answers');
    expect(await page.content()).not.toMatch(/NaN|undefined|>false/);

    for (const _ of ['skip', 'Overview', 'Runs']) await page.keyboard.press('Tab');
    await loading(() => page.keyboard.press('Enter'));
    expect(await text('.empty')).toBe('There are no runs yet.');
  });
});

describeInBrowser('a run that hangs', () => {
  it('is on the overview after a minute', async () => {
    const agent = agentThat((_, { signal }) => once(signal, 'abort'));
    const { app, clock, send } = await startBrittleApp({ agents: [agent] });
    await send('Anyone?');
    await until(async () => (await app.engine.stats()).running === 1);
    const { page, follow, press, rows, text } = await signedInTab(`${app.url}/console`);
    expect(await rows()).toEqual([]);

    await clock.advance(180_000);
    await page.reload();
    expect(await rows()).toEqual([expect.stringMatching(/^Running.*Anyone.*running for 3 min/s)]);
    await follow(/Anyone/);
    expect(await text('aside')).toMatch(/Started.*3 minutes ago/s);
    await press('Cancel run');
  });
});

describeInBrowser('the list of runs', () => {
  it('finds a customer by name or words, and retries only what it found', async () => {
    const { app, say, mend, texts } = await startBrittleApp();
    await say('fail: the LID is chipped', 'Zoë');
    await say('fail: 蓋が欠けています', 'Борис');
    await say('fail: the lid again', 'Zoë');
    const { page, press, rows, text, expectSound } = await signedInTab(`${app.url}/console/runs?status=failed`);
    const search = async (words: string) => {
      await page.getByRole('searchbox').fill(words);
      await press('Filter');
      return rows();
    };

    expect(await search('欠け борис')).toEqual([expect.stringContaining('Борис')]);
    expect(await search(HOSTILE)).toEqual([]);
    await expectSound();
    expect(await search(' zoe lid ')).toHaveLength(2);
    mend();
    await press('Retry all that match');
    expect(await text('[role=status]')).toBe('Queued 2 runs again.');
    await app.engine.idle();
    expect(texts()).toEqual(['Re: fail: the LID is chipped', 'Re: fail: the lid again']);
  });

  it('says where a search stopped, and goes on from there', async () => {
    const path = join(tempFolder(), 'runs.sqlite');
    const { app, say } = await startBrittleApp({ store: createSqliteStore({ path }) });
    for (const text of ['an old needle', 'hay']) await say(text);
    copyLastRow(path, 'runs', 50_100);
    await say('a new needle');
    const { follow, rows, text } = await signedInTab(`${app.url}/console/runs?q=needle`);

    expect(await rows()).toEqual([expect.stringContaining('a new needle')]);
    expect(await text('[role=status]')).toMatch(/^The search stopped at \d+ \w+ \d{4}/);
    await follow('Search on');
    expect(await rows()).toEqual([expect.stringContaining('an old needle')]);
    expect(await text()).not.toContain('stopped');
  });

  it('tells reminders and reactions from messages', async () => {
    const agent = agentThat(
      (text, { schedule }) => text === 'remind me' && schedule({ at: clock.now() + DAY, text: 'Water the tea' }),
      { channels: [chat.on({ interactions: ['reaction'] })] },
    );
    const { app, clock, say, send } = await startBrittleApp({ agents: [agent] });
    await say('remind me');
    await send({ interaction: { type: 'reaction', emoji: '👎', added: false, messageId: '1' } });
    await app.engine.idle();
    const { follow, text } = await signedInTab(`${app.url}/console/runs`);

    await follow(/👎.*reaction/);
    expect(await text('.bubble')).toMatch(/^A reaction, taken back\s+👎/);
    await follow('Runs');
    await follow(/^Scheduled.*Water the tea.*due/);
    expect(await text()).toMatch(/Reminder for ada.*Due.*in 24 hours/s);
  });

  it('is newest first, paged and filtered, and retries what a filter shows', async () => {
    const { app, say, mend, texts } = await startBrittleApp();
    for (let n = 1; n <= 27; n++) await say(`fail ${n}`);
    await say(`fail ${HOSTILE}`, 'борис');
    await say(SCRIPTS);
    const { page, follow, press, rows, text, expectSound } = await signedInTab(`${app.url}/console/runs`);
    expect((await rows()).slice(0, 2)).toEqual([expect.stringContaining(SCRIPTS), expect.stringContaining('<script>')]);
    await expectSound();

    await page.getByLabel('Chat').fill(' test:direct-борис ');
    await press('Filter');
    expect(await rows()).toEqual([expect.stringContaining('борис')]);
    await follow('Clear');
    await page.getByLabel('Status').selectOption('failed');
    await page.getByLabel('Agent').selectOption('agent');
    await page.getByLabel("Sender's id").fill('ada');
    await press('Filter');
    await follow('Older');
    expect(await rows()).toEqual([expect.stringContaining('fail 2\n'), expect.stringContaining('fail 1\n')]);

    mend();
    await press('Retry all that match');
    expect(await text('[role=status]')).toBe('Queued 27 runs again.');
    await app.engine.idle();
    expect(texts()).toHaveLength(28);
    expect(await app.engine.stats()).toMatchObject({ failed: 1 });
  });
});

describeInBrowser('a run', () => {
  it('tells its story on one timeline', async () => {
    const { app, ask } = await startRefundApp();
    await app.engine.approvals.approve((await ask(`${SCRIPTS} ${HOSTILE}`)).slice(-32));
    await app.engine.idle();
    const { page, follow, text, expectSound } = await signedInTab(`${app.url}/console/runs`);
    await follow(/Привет/);

    expect((await page.locator('.step strong').allInnerTexts()).join()).toMatch(
      /^Message from .*,Attempt 1,Model step,Asked for approval,Approved,Attempt 1 goes on,Tool refund,Model step$/,
    );
    expect(await text('.call .value')).toBe(`${SCRIPTS} ${HOSTILE}`);
    expect(await text('aside')).toContain('2 tokens in, 2 out');
    await expectSound();
  });

  it('shows its error, and its reply once it is retried', async () => {
    const { app, say, mend } = await startBrittleApp();
    await say(`fail ${HOSTILE}`);
    const { follow, press, text, expectSound } = await signedInTab(`${app.url}/console`);
    await follow(/Broke on/);
    expect(await text('.timeline .error')).toContain(HOSTILE);
    await expectSound();

    mend();
    await press('Retry');
    expect(await text('.bubble.ours')).toBe(`Re: fail ${HOSTILE}`);
    expect(await text('h1 .badge')).toBe('Done');
    expect(await text('.timeline')).toMatch(/Attempt 1\n.*Error.*Retried\s+Attempt 1 after the retry.*Reply/s);
  });

  it.each([360, 1280])('has no button where a second click on Retry lands, at a width of %i', async (width) => {
    const { app, say } = await startBrittleApp();
    await say('fail');
    const [{ id }] = await app.engine.runs.list();
    const tab = await signedInTab(`${app.url}/console/runs/${id}`, { viewport: { width, height: 740 } });
    const [, retryY] = await tab.placeOf('Retry');
    await app.engine.stop();
    await tab.press('Retry');

    expect((await tab.placeOf('Cancel run'))[1]).toBeGreaterThan(retryY + 200);
    expect(await tab.text('.timeline')).toMatch(/Error.*Retried$/s);
  });

  it.each(['Retry', 'Retry all that match'])(
    'ignores a second click on %s after failing again at once',
    async (name) => {
      const { app, say } = await startBrittleApp();
      await say('fail');
      const { page, follow, press, holdFirstMoment, takesClicks } = await signedInTab(`${app.url}/console`);
      await holdFirstMoment();
      await follow(name === 'Retry' ? /Broke on/ : /until retried/);
      expect(await takesClicks(name)).toBe(true);
      await press(name);
      await app.engine.idle();
      await page.reload();

      expect(await takesClicks(name)).toBe(false);
    },
  );

  it('says that a tool was denied, and not that it failed', async () => {
    const { app, ask } = await startRefundApp();
    await app.engine.approvals.deny((await ask()).slice(-32));
    await app.engine.idle();
    const { follow, text } = await signedInTab(`${app.url}/console/runs`);
    await follow(/^Done/);

    expect(await text('.timeline')).toContain('Tool refund was not approved');
    expect(await text('.timeline')).not.toContain('Error');
  });

  it('can be cancelled, and leads to the runs of its chat', async () => {
    const { app, say } = await startBrittleApp();
    await say('hello', 'bob');
    await say('ask');
    const { follow, press, rows, text } = await signedInTab(`${app.url}/console/runs?status=waiting`);
    await follow(/ask/);
    await press('Cancel run');
    expect(await text('.timeline > li:last-child')).toMatch(/^Cancelled/);
    await follow('test:direct-ada');

    expect(await rows()).toEqual([expect.stringMatching(/^Cancelled/)]);
  });
});

describeEachStore((newDatabase) => {
  it.each(['one', 'all'])(
    'acts once on a Retry of %s that is sent twice, though the run fails again',
    async (which) => {
      const { app, say } = await startBrittleApp({ store: newDatabase()() });
      await say('fail');
      const [[{ id }], owner] = [await app.engine.runs.list(), await signIn(app.url)];
      const [page, action] = which === 'one' ? [`/${id}`, `/${id}/retry`] : ['?status=failed', '/retry'];
      const token = /name="once" value="(.+?)"/.exec(await read(`${app.url}/console/runs${page}`, owner))![1];
      async function attemptsAfter(form: Record<string, string>) {
        expect((await submit(`${app.url}/console/runs${action}`, form, owner)).status).toBe(303);
        await app.engine.idle();
        return (await app.engine.runs.get(id))!.timeline.filter(({ type }) => type === 'attempt').length;
      }

      expect(await attemptsAfter({ once: token })).toBe(2);
      expect(await attemptsAfter({ once: token })).toBe(2);
      expect(await attemptsAfter({})).toBe(3);
      const errors = (await app.engine.runs.get(id))!.timeline.filter((event) => event.type === 'error');
      expect(errors.map(({ retried }) => retried)).toEqual([true, true, undefined]);
    },
  );

  it('retries each of more failed runs than one batch once, though they fail again', { timeout: 60_000 }, async () => {
    const { app, send } = await startBrittleApp({ store: newDatabase()() });
    await Promise.all(Array.from({ length: 205 }, (_, n) => send({ text: 'fail', threadId: `test:direct-${n}` })));
    await app.engine.idle();
    const answer = await submit(`${app.url}/console/runs/retry?status=failed`, {}, await signIn(app.url));

    expect(answer.headers.get('location')).toBe('/console/runs?status=failed&retried=205');
  });
});

it('takes a second Retry or Cancel as the same success, but cancels no finished run', async () => {
  const { app, say, mend } = await startBrittleApp();
  for (const text of ['fail', 'ask', 'hello']) await say(text);
  const [failed, waiting, done] = await app.engine.runs.list();
  const owner = await signIn(app.url);
  const act = async (id: string, action: string) =>
    (await submit(`${app.url}/console/runs/${id}/${action}`, {}, owner)).status;
  mend();

  expect([await act(failed.id, 'retry'), await act(failed.id, 'retry')]).toEqual([303, 303]);
  expect([await act(waiting.id, 'cancel'), await act(waiting.id, 'cancel')]).toEqual([303, 303]);
  expect([await act(done.id, 'cancel'), await act('0'.repeat(32), 'retry')]).toEqual([409, 404]);
});

it('takes a form again that the store had failed', async () => {
  const { app, say, mend, texts } = await startBrittleApp();
  await say('fail');
  const owner = await signIn(app.url);
  const retry = async () => (await submit(`${app.url}/console/runs/retry`, { once: 'a' }, owner)).status;
  failStatements(/^INSERT INTO queue/, { times: 1 });
  mend();

  expect([await retry(), await retry()]).toEqual([503, 303]);
  await app.engine.idle();
  expect(texts()).toEqual(['Re: fail']);
});

it('says so if the store fails when only some runs are retried', async () => {
  const { app, say } = await startBrittleApp();
  for (const text of ['fail 1', 'fail 2']) await say(text);
  failStatements(/^INSERT INTO queue/, { after: 1 });
  const answer = await submit(`${app.url}/console/runs/retry`, {}, await signIn(app.url));

  expect([answer.status, await answer.text()]).toEqual([503, expect.stringContaining('still show as failed')]);
});

it("does without a chat's name that is slow to come, and asks once a minute", async () => {
  const { app, adapter, ask, clock } = await startRefundApp();
  const fetchThread = vi.fn(() => new Promise(() => {}));
  Object.assign(adapter, { fetchThread });
  const [link, owner] = [await ask(), await signIn(app.url)];
  const page = read(link, owner);
  await until(() => fetchThread.mock.calls.length > 0);
  await clock.advance(1000);
  expect(await page).toContain('On test');

  await clock.advance(45_000);
  fetchThread.mockResolvedValue({ channelName: 'Tea room' });
  expect(await read(link, owner)).not.toContain('Tea room');
  await clock.advance(15_000);
  expect(await read(link, owner)).toContain('Tea room');
});
