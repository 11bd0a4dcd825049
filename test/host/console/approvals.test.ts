import { join } from 'node:path';
import Database from 'better-sqlite3';
import { chat } from 'chatlane';
import { createMemoryStore, defineAgent, defineTool } from 'chatlane/engine';
import { createSqliteStore } from 'chatlane/sqlite';
import { expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { gate, throwing } from '../../support/channel.js';
import { describeInBrowser, openTab, signedInTab, startTlsProxy } from '../support/browser.js';
import { copyLastRow, HOSTILE, SCRIPTS } from '../support/console.js';
import { modelThat } from '../support/model.js';
import { startRefundApp } from '../support/refund-app.js';
import { agentThat, DAY, echo, source } from '../support/rig.js';
import { tempFolder } from '../support/stores.js';
import { passTime } from '../support/time.js';

function refundAgent(execute: () => unknown, afterwards: () => undefined = () => undefined) {
  const inputSchema = z.object({ reason: z.string() });
  const refund = defineTool({ description: 'Pays.', inputSchema, trust: { guardWhenTainted: true }, execute });
  const model = modelThat((reason, step) => (step === 0 ? [['refund', { reason }]] : afterwards()));
  return defineAgent({ name: 'support', channels: [chat.on()], model, tools: { refund } });
}

describeInBrowser('the list of approvals', () => {
  it('tells 60 requests apart, and counts, filters and pages them', async () => {
    const { app, ask, clock } = await startRefundApp();
    for (let n = 1; n <= 60; n++) {
      const author = { userId: `u${n}`, fullName: n === 42 ? 'Zoë Ørsted' : `Customer ${n}` };
      await ask({ text: `order ${1000 + n}`, author });
      await clock.advance(60_000);
    }
    const { page, follow, loading, rows, text } = await signedInTab(`${app.url}/approvals`);

    expect(await text('[role=status]')).toBe('60 requests waiting');
    const seen = await rows();
    expect(seen[0]).toMatch(/Customer 1\s+60 minutes ago\s+reason: order 1001/);
    for (const _ of [2, 3]) {
      await follow('Next');
      seen.push(...(await rows()));
    }
    expect([new Set(seen).size, await text('.pager span')]).toEqual([60, 'Page 3 of 3']);

    await page.getByRole('searchbox').fill('  ZOE １０４２ ');
    await loading(() => page.keyboard.press('Enter'));
    expect([await text('[role=status]'), await rows()]).toEqual([
      '1 of 60 requests waiting',
      [expect.stringContaining('Zoë Ørsted')],
    ]);
  });

  it('finds waiting and decided requests by what the customer wrote', async () => {
    const agent = agentThat((_, context) => source(context).approve({ body: 'Refund?' }));
    const { app, ask } = await startRefundApp({ agents: [agent] });
    await app.engine.approvals.deny((await ask({ text: 'Крышка треснула', author: { fullName: 'Zoë' } })).slice(-32));
    await app.engine.approvals.deny((await ask('too late')).slice(-32));
    await ask({ text: 'И эта крышка тоже', author: { fullName: 'Boris' } });
    await ask('wrong colour');
    const { follow, rows } = await signedInTab(`${app.url}/console/runs?q=КРЫШКА`);

    await follow('waiting');
    expect(await rows()).toEqual([expect.stringMatching(/^Waiting\s+Boris/)]);
    await follow('History');
    expect(await rows()).toEqual([expect.stringMatching(/^Denied\s+Zoë/)]);
  });

  it('says where a search of the history stopped, and goes on from there', async () => {
    const path = join(tempFolder(), 'runs.sqlite');
    const { app, ask, clock } = await startRefundApp({ store: createSqliteStore({ path }) });
    for (const text of ['needle', 'hay']) {
      await app.engine.approvals.deny((await ask(text)).slice(-32));
      await app.engine.idle();
      await clock.advance(1000);
    }
    copyLastRow(path, 'approvals', 5100);
    copyLastRow(path, 'runs', 5100);
    new Database(path).exec('UPDATE approvals SET run = seq').close();
    const { follow, rows, text } = await signedInTab(`${app.url}/approvals/history?q=needle`);

    expect(await text()).toMatch(/No match so far.\s+The search stopped at/);
    await follow('Search on');
    expect(await rows()).toEqual([expect.stringContaining('needle')]);
    expect(await text()).not.toContain('stopped');
  });

  it('shows that an approved tool threw, as the list of runs does', async () => {
    const { app, ask } = await startRefundApp({ agents: [refundAgent(throwing(new Error('The bank said no')))] });
    await app.engine.approvals.approve((await ask()).slice(-32));
    await app.engine.idle();
    const { follow, rows } = await signedInTab(`${app.url}/approvals/history`);
    const failure = expect.stringMatching(/^Tool failed.*The bank said no/s);

    expect(await rows()).toEqual([failure]);
    await follow('Runs');
    expect(await rows()).toEqual([failure]);
  });

  it('keeps a history, newest first and paged', async () => {
    const { app, ask, clock } = await startRefundApp();
    for (let n = 1; n <= 27; n++) {
      const id = (await ask(`order ${n}`)).slice(-32);
      await (n === 27 ? app.engine.approvals.deny(id) : app.engine.approvals.approve(id));
      await app.engine.idle();
      await clock.advance(1000);
    }
    const { follow, rows, text } = await signedInTab(`${app.url}/approvals`);

    await follow('History');
    expect((await rows())[0]).toMatch(/^Denied.*order 27/s);
    await follow('Older');
    expect(await rows()).toEqual([2, 1].map((n) => expect.stringMatching(new RegExp(`^Approved.*order ${n}\n`, 's'))));
    await follow(/order 1 /);
    expect(await text('h1')).toBe('Approved: refund');
  });
});

describeInBrowser('a request', () => {
  it("shows its message, its chat's name and its input as they were written", async () => {
    const { adapter, ask } = await startRefundApp();
    Object.assign(adapter, { fetchThread: async () => ({ channelName: `Tea ${HOSTILE}` }) });
    const wales = '🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}';
    const written = `It said "fragile".\nFrom ${wales} and 🇯🇵\n${SCRIPTS}\n${HOSTILE}`;
    const link = await ask({ text: written, author: { fullName: `\u202e${HOSTILE}` } });
    const { text, follow, press, expectSound } = await signedInTab(link);

    expect([await text('.bubble p'), await text('.value')]).toEqual([written, written]);
    expect(await text('aside')).toContain(`Tea ${HOSTILE} on test`);
    expect(await text('aside')).toContain('\\u{202e}<script>');
    await expectSound();
    await follow('Approvals');
    await expectSound();
    await follow(/refund/);
    await press('Deny');
    await follow('Approvals');
    await follow('History');
    await expectSound();
  });

  it("gives a year's expiry in the browser's time zone", async () => {
    const agent = agentThat((_, context) => source(context).approve({ body: 'Renew?', expiresInMs: 365 * DAY }));
    const { ask, clock } = await startRefundApp({ agents: [agent] });
    const { text } = await signedInTab(await ask(), { timezoneId: 'Asia/Kathmandu' });
    const there = new Date(clock.now() + 365 * DAY + 5.75 * 3_600_000).toISOString();

    expect(await text('aside')).toContain(`${there.slice(0, 4)}, ${there.slice(11, 16)} GMT+5:45\nin 12 months`);
  });

  it('has the result in view after a long one is approved, as soon as there is one', async () => {
    const paid = gate<string>();
    const { ask } = await startRefundApp({ agents: [refundAgent(() => paid.opened)] });
    const { page, press, text } = await signedInTab(await ask('a line\n'.repeat(150)));

    await press('Approve');
    expect([await text('h1'), await page.evaluate('scrollY')]).toEqual(['Approved: refund', 0]);
    expect(await text('.banner.busy')).toContain('under way');
    paid.open('paid back');
    expect(await text('.banner.good')).toMatch(/returned:\s+paid back\s+The run has finished/);
    const { y, height } = (await page.locator('.banner').boundingBox())!;
    expect(y + height).toBeLessThan(740);
  });

  it.each([
    ['the tool throws', refundAgent(throwing(new Error('The bank said no'))), /tool failed:\s+.*The bank said no/],
    ['the run fails', refundAgent(() => 'paid', throwing(new Error('No model'))), /paid.*run failed.*No model/s],
  ])('says so if %s', async (_, agent, story) => {
    const { ask } = await startRefundApp({ agents: [agent], maxAttempts: 1 });
    const { press, text } = await signedInTab(await ask());
    await press('Approve');

    expect(await text('.banner.bad')).toMatch(story);
  });

  it('takes a second Approve as the same success, and a Deny after it as too late', async () => {
    const { app, ask, refunds } = await startRefundApp();
    const link = await ask();
    const [first, second, third] = [await signedInTab(link), await signedInTab(link), await signedInTab(link)];

    await first.loading(() => first.page.getByRole('button', { name: 'Approve' }).dblclick());
    await app.engine.idle();
    await second.press('Approve');
    for (const { page, text } of [first, second]) {
      expect([await text('[role=status]'), await page.getByRole('alert').count()]).toEqual(['Request approved.', 0]);
    }
    await third.press('Deny');
    expect(await third.text('[role=alert]')).toContain('not saved');
    expect(await refunds()).toEqual(['broken']);
  });

  it('offers no decision once its run is cancelled', async () => {
    const { app, ask } = await startRefundApp();
    const { page, press, text } = await signedInTab(await ask());
    await app.engine.runs.cancel((await app.engine.runs.list())[0].id);
    await press('Approve');

    expect(await text()).toMatch(/not saved.*run was cancelled/s);
    expect(await page.getByRole('button', { name: 'Approve' }).count()).toBe(0);
  });

  it('is withdrawn with its run, and in the history', async () => {
    const { app, ask } = await startRefundApp();
    await ask();
    await app.engine.runs.cancel((await app.engine.runs.list())[0].id);
    const { follow, text } = await signedInTab(`${app.url}/approvals/history`);
    await follow(/^Withdrawn/);

    expect(await text()).toMatch(/^Withdrawn: refund\s+Request withdrawn.\s+The run was cancelled/);
    expect(await text('aside')).not.toContain('Expire');
  });

  it('says that its agent is gone, before and after a decision', async () => {
    const store = createMemoryStore();
    const earlier = await startRefundApp({ store });
    await earlier.ask();
    await earlier.app.stop();
    const { app } = await startRefundApp({ store, agents: [echo] });
    const { follow, press, rows, text } = await signedInTab(`${app.url}/approvals`);
    const gone = expect.stringContaining('No agent named support runs here');

    expect(await rows()).toEqual([gone]);
    await follow(/refund/);
    expect(await text('.banner')).toEqual(gone);
    await press('Approve');
    expect(await text('.banner')).toEqual(gone);
    await follow('Open the run');
    expect(await text('.banner')).toEqual(gone);
    await follow('Approvals');
    await follow('History');
    expect(await rows()).toEqual([gone]);
  });

  it('and its run ignore the second half of a double click that opened them', async () => {
    const { app, ask } = await startRefundApp();
    await ask();
    const viewport = { width: 1280, height: 900 };
    const { follow, holdFirstMoment, takesClicks } = await signedInTab(`${app.url}/approvals`, { viewport });
    await holdFirstMoment();

    await follow(/refund/);
    for (const name of ['Approve', 'Deny']) expect(await takesClicks(name)).toBe(false);
    await follow('See its run');
    expect(await takesClicks('Cancel run')).toBe(false);
  });

  it('says that nothing was saved after the sign-in has expired, and leads back', async () => {
    const { ask, clock, refunds } = await startRefundApp();
    const link = await ask();
    const { page, press, signIn, text } = await signedInTab(link);
    await passTime(clock, DAY / 2);

    await press('Approve');
    expect(await text('[role=alert]')).toMatch(/^Nothing was saved/);
    await signIn();
    expect([page.url(), await text('h1'), await refunds()]).toEqual([link, 'Approval needed', []]);
  });

  it('says that nothing was saved while the store is locked, and can be decided afterwards', async () => {
    const path = join(tempFolder(), 'runs.sqlite');
    const { ask, refunds } = await startRefundApp({ store: createSqliteStore({ path }) });
    const { press, text } = await signedInTab(await ask());
    const other = new Database(path).exec('BEGIN IMMEDIATE');
    onTestFinished(() => void other.close());

    await press('Approve');
    expect(await text('[role=alert]')).toMatch(/^Nothing was saved, because the store/);
    other.exec('ROLLBACK');
    await press('Approve');
    expect(await refunds()).toEqual(['broken']);
  });
});

describeInBrowser('signing in', () => {
  it('leaves only pages behind, after a wrong token too', async () => {
    const { ask } = await startRefundApp();
    const { page, signIn, text } = await openTab(await ask());
    await signIn('a wrong token');
    await signIn();

    expect((await page.goBack())?.status()).toBe(200);
    expect([await text('h1'), await page.getByRole('alert').count()]).toEqual(['Approval needed', 0]);
  });

  it.each([true, false])('works behind a TLS proxy with no Sec-Fetch-Site (keeps the host: %s)', async (keepsHost) => {
    const { app, ask, refunds } = await startRefundApp();
    await ask(SCRIPTS);
    const proxy = await startTlsProxy(app.url!, { keepsHost });
    const { page, follow, press, text, expectSound } = await signedInTab(`${proxy}/console`);
    expect((await page.context().cookies()).map(({ secure }) => secure)).toEqual([true, true, true, true]);

    await follow('Runs');
    await follow(/Привет/);
    await follow('Asked for approval');
    await press('Approve');
    expect(await refunds()).toEqual([SCRIPTS]);
    await expectSound();
    await press('Sign out');
    expect(await text('h1')).toBe('Sign in');
  });
});
