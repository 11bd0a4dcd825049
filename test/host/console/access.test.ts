import { createPostgresStore } from 'chatlane/postgres';
import { describe, expect, it } from 'vitest';
import { OWNER_TOKEN, testApp } from '../support/app.js';
import { read, signIn, submit } from '../support/console.js';
import { failStatements } from '../support/driver.js';
import { startRefundApp } from '../support/refund-app.js';
import { until } from '../support/rig.js';
import { describeEachStore, describePostgres } from '../support/stores.js';

const statusOf = async (url: string, headers = {}) => (await fetch(url, { headers })).status;

describeEachStore((newDatabase) => {
  it('takes no copy of a cookie after signing out, even after a restart, and keeps other sessions', async () => {
    const openStore = newDatabase();
    const { app, ask, refunds } = await startRefundApp({ store: openStore() });
    const link = await ask();
    const [copy, other] = [await signIn(app.url), await signIn(app.url)];
    await submit(`${app.url}/approvals/sign-out`, {}, copy);

    expect((await submit(link, { decision: 'approve' }, copy)).status).toBe(401);
    expect(await refunds()).toEqual([]);
    await app.stop();
    const { url } = (await startRefundApp({ store: openStore() })).app;
    expect([await statusOf(`${url}/console`, copy), await statusOf(`${url}/console`, other)]).toEqual([401, 200]);
  });

  it('counts two equal decisions at once as one success', async () => {
    const { app, ask, refunds } = await startRefundApp({ store: newDatabase()() });
    const [link, owner] = [await ask(), await signIn(app.url)];
    const answers = await Promise.all([1, 2].map(() => submit(link, { decision: 'approve' }, owner)));

    expect(answers.map(({ status }) => status)).toEqual([303, 303]);
    expect(await refunds()).toEqual(['broken']);
  });

  it('lets the owner in while the app is not started', async () => {
    const { app } = testApp({ store: newDatabase()(), http: { ownerToken: OWNER_TOKEN } });
    const origin = 'http://localhost';
    const form = { method: 'POST', headers: { origin }, body: new URLSearchParams({ token: OWNER_TOKEN }) };
    const { headers } = await app.fetch(new Request(`${origin}/approvals/sign-in`, form));
    const cookie = headers
      .getSetCookie()
      .map((one) => one.split(';')[0])
      .join('; ');

    expect((await app.fetch(new Request(`${origin}/approvals`, { headers: { cookie } }))).status).toBe(200);
  });

  it('is ready while its store answers', async () => {
    const { app } = await startRefundApp({ store: newDatabase()() });

    expect(await statusOf(`${app.url}/ready`)).toBe(200);
  });
});

describePostgres('two workers', (newSchema) => {
  it('share a sign-in and a sign-out', async () => {
    const options = newSchema();
    const start = async () => (await startRefundApp({ store: createPostgresStore(options) })).app.url;
    const [one, two] = [await start(), await start()];
    const owner = await signIn(one);
    expect(await statusOf(`${two}/console`, owner)).toBe(200);

    await submit(`${one}/console/sign-out`, {}, owner);
    expect(await statusOf(`${two}/console`, owner)).toBe(401);
  });
});

it('ends the sign-ins of both of two tabs with one sign-out', async () => {
  const { app } = await startRefundApp();
  const first = await signIn(app.url);
  const second = await signIn(app.url, {}, first);
  expect(await statusOf(`${app.url}/console`, second)).toBe(200);
  await submit(`${app.url}/console/sign-out`, {}, second);

  for (const tab of [first, second]) expect(await statusOf(`${app.url}/console`, tab)).toBe(401);
});

it('shows and does nothing without a sign-in, or for a form of another site', async () => {
  const { app, ask } = await startRefundApp();
  await ask('a secret');
  const [{ id, address }] = await app.engine.runs.list();
  const owner = await signIn(app.url);

  for (const path of [
    '/console',
    '/console/runs',
    `/console/runs/${id}`,
    `/console/chats/${address}`,
    '/approvals/history',
  ]) {
    expect(await statusOf(app.url + path)).toBe(401);
    expect(await read(app.url + path)).not.toContain('secret');
  }
  const chatForms = ['say', 'pause', 'resume'].map((form) => `chats/${address}/${form}`);
  for (const path of [`runs/${id}/cancel`, `runs/${id}/retry`, 'runs/retry', ...chatForms, 'sign-out']) {
    const url = `${app.url}/console/${path}`;
    expect((await submit(url)).status).toBe(path === 'sign-out' ? 303 : 401);
    expect((await submit(url, {}, { ...owner, origin: 'https://elsewhere.example' })).status).toBe(403);
  }
  expect(await app.engine.runs.list()).toMatchObject([{ status: 'waiting' }]);
  expect(await statusOf(`${app.url}/console`, owner)).toBe(200);
});

it('signs nobody in from a page that the browser calls foreign', async () => {
  const { app } = await startRefundApp();
  const headers = { origin: 'https://elsewhere.example', 'sec-fetch-site': 'cross-site' };

  expect(await signIn(app.url, {}, headers)).toEqual({ cookie: '' });
});

it.each([
  '//elsewhere.example/console',
  'https://elsewhere.example',
  '/console/../..//elsewhere.example',
  '/console?\r\nx: y',
])('does not go on to %j after signing in', async (next) => {
  const { app } = await startRefundApp();
  const answer = await submit(`${app.url}/console/sign-in`, { token: OWNER_TOKEN, next });

  expect(answer.headers.get('location')).toBe('/console');
});

it('answers odd addresses with a page, and reports nothing', async () => {
  const { app, ask, errors } = await startRefundApp();
  await ask();
  const owner = await signIn(app.url, { zone: 'Nowhere/Land' });
  const expected = {
    '/console/': 200,
    '/console?notice=constructor': 200,
    '/console/runs?after=gone': 200,
    [`/console/runs?after=${'0'.repeat(32)}`]: 200,
    '/console/runs?status=+Waiting': 200,
    '/console/runs?status=lost': 400,
    '/console/runs?agent=%00': 400,
    '/console/runs?chat=nowhere': 400,
    '/console/runs/%00': 404,
    '/console/runs?q=%00+(': 200,
    [`/console/runs?q=${'x'.repeat(1001)}`]: 400,
    '/console/chats?page=9': 200,
    '/console/chats/test:direct?after=gone': 200,
    '/console/chats/test:stranger': 404,
    '/console/chats/chat:%00': 404,
    '/console/chats/nowhere': 404,
    '/console/nothing': 404,
    '/approvals?page=-3e99&q=%00': 200,
    '/approvals/history?after=gone': 200,
    '/approvals/history?after=gone&q=broken': 200,
    '/approvals/sign-in': 200,
  };

  for (const [path, status] of Object.entries(expected)) {
    const answer = await fetch(app.url + path, { headers: owner });
    expect([path, answer.status, await answer.text()]).toEqual([path, status, expect.stringContaining('<main')]);
  }
  expect(errors).toEqual([]);
});

it('says that the owner is still signed in if the store cannot take the sign-out', async () => {
  const { app } = await startRefundApp();
  const owner = await signIn(app.url);
  failStatements(/^(INSERT INTO|DELETE FROM) keyed_values/);
  const answer = await submit(`${app.url}/console/sign-out`, {}, owner);

  expect([answer.status, await answer.text()]).toEqual([503, expect.stringContaining('still signed in')]);
});

describe('100 wrong tokens', () => {
  async function flood() {
    const parts = await startRefundApp();
    const { cookie } = await signIn(parts.app.url);
    await parts.clock.advance(1000);
    const statuses: number[] = [];
    const attempt = (token: string, headers = {}) => submit(`${parts.app.url}/console/sign-in`, { token }, headers);
    const all = Array.from({ length: 100 }, async (_, n) => statuses.push((await attempt(`guess ${n}`)).status));
    await until(() => statuses.length === 90);
    const count = (wanted: number) => statuses.filter((status) => status === wanted).length;
    const known = { cookie: /chatlane_browser=[^;]+/.exec(cookie)![0] };
    return { ...parts, attempt, count, known, drain: () => Promise.all([...all, parts.clock.advance(20_000)]) };
  }

  it('are looked at ten at once and then one a second, and a right one among them is not told apart', async () => {
    const { attempt, clock, count, drain } = await flood();
    expect([count(401), count(429)]).toEqual([10, 80]);
    expect((await attempt(OWNER_TOKEN)).status).toBe(429);

    await clock.advance(3000);
    await until(() => count(401) === 13);
    await drain();
    expect((await attempt(OWNER_TOKEN)).status).toBe(303);
  });

  it("do not hold up the owner's browser, whose mark grants nothing and cannot be made up", async () => {
    const { app, attempt, known, drain } = await flood();

    expect((await attempt(OWNER_TOKEN, known)).status).toBe(303);
    expect((await attempt(OWNER_TOKEN, { cookie: 'chatlane_browser=mine' })).status).toBe(429);
    const asSession = { cookie: known.cookie.replace('browser', 'owner') };
    expect(await statusOf(`${app.url}/console`, asSession)).toBe(401);
    await drain();
  });
});

it('tells a browser that nothing was saved while the store is away altogether, with a way back', async () => {
  const { app, ask } = await startRefundApp();
  const link = await ask();
  const headers = { ...(await signIn(app.url)), accept: 'text/html' };
  failStatements(/./);
  const answer = await submit(link, { decision: 'approve' }, headers);
  const page = await read(app.url + answer.headers.get('location')!, headers);

  expect(page).toContain('Nothing was saved');
  expect(page).toContain(`href="${new URL(link).pathname}">Try again`);
});
