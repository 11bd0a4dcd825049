import { describe, expect, it } from 'vitest';
import { OWNER_TOKEN } from '../support/app.js';
import { failStatements } from '../support/driver.js';
import { startRefundApp } from '../support/refund-app.js';
import { agentThat, DAY, source } from '../support/rig.js';
import { describeEachStore } from '../support/stores.js';
import { passTime } from '../support/time.js';

function submit(url: string, form: Record<string, string>, headers: Record<string, string> = {}) {
  const body = new URLSearchParams(form);
  return fetch(url, { method: 'POST', body, redirect: 'manual', headers: { origin: new URL(url).origin, ...headers } });
}

async function signIn(url: string, token = OWNER_TOKEN) {
  const answer = await submit(new URL('/approvals/sign-in', url).href, { token });
  return { cookie: answer.headers.getSetCookie()[0]?.split(';')[0] ?? '' };
}

const read = async (url: string, headers = {}) => (await fetch(url, { headers })).text();

describeEachStore((newDatabase) => {
  it('shows the owner what is asked, and counts one decision', async () => {
    const { app, ask, refunds } = await startRefundApp({ store: newDatabase()() });
    const link = await ask({ text: 'it leaks', author: { fullName: 'Ada' } });
    const owner = await signIn(link);

    expect(await read(`${app.url}/approvals`, owner)).toContain(new URL(link).pathname);
    const page = await read(link, owner);
    for (const shown of ['support', 'refund', 'it leaks', 'test:direct', 'Ada', 'in 24 hours']) {
      expect(page).toContain(shown);
    }

    expect((await submit(link, { decision: 'approve' }, owner)).status).toBe(303);
    expect((await submit(link, { decision: 'deny' }, owner)).status).toBe(409);
    expect(await refunds()).toEqual(['it leaks']);
    expect(await read(`${app.url}/approvals`, owner)).toContain('Nothing is waiting');
  });

  it('cannot approve what has expired', async () => {
    const { ask, clock, refunds } = await startRefundApp({ store: newDatabase()() });
    const link = await ask();
    await passTime(clock, DAY);

    const answer = await submit(link, { decision: 'approve' }, await signIn(link));
    expect([answer.status, await answer.text()]).toEqual([409, expect.stringContaining('already expired')]);
    expect(await refunds()).toEqual([]);
  });
});

describe('access', () => {
  it('is not served without an owner token', async () => {
    const { app, ask } = await startRefundApp({ http: {} });

    expect([(await fetch(await ask())).status, (await fetch(`${app.url}/approvals`)).status]).toEqual([404, 404]);
  });

  it('grants nothing to the link alone, or with a cookie that it did not sign', async () => {
    const { ask, refunds } = await startRefundApp();
    const link = await ask('a secret reason');
    const other = await startRefundApp({ http: { ownerToken: `${OWNER_TOKEN}-of-another-app` } });
    const { cookie: foreign } = await signIn(other.app.url!, `${OWNER_TOKEN}-of-another-app`);

    for (const cookie of ['', 'chatlane_owner=9999999999999', foreign]) {
      expect(await read(link, { cookie })).not.toMatch(/secret|refund/);
      expect((await submit(link, { decision: 'approve' }, { cookie })).status).toBe(401);
    }
    expect(await refunds()).toEqual([]);
  });

  it('takes the token with spaces around it, and no other', async () => {
    const { app } = await startRefundApp();

    expect((await signIn(app.url!, ` ${OWNER_TOKEN}\r\n`)).cookie).toMatch('chatlane_owner=');
    for (const token of ['', OWNER_TOKEN.toUpperCase()]) expect(await signIn(app.url!, token)).toEqual({ cookie: '' });
  });

  it('asks for the token again after 12 hours', async () => {
    const { ask, clock } = await startRefundApp();
    const link = await ask();
    const headers = await signIn(link);
    await passTime(clock, DAY / 2);

    expect((await fetch(link, { headers })).status).toBe(401);
  });

  it('redirects only to its own pages after signing in', async () => {
    const { app } = await startRefundApp();
    const answer = await submit(`${app.url}/approvals/sign-in`, { token: OWNER_TOKEN, next: '/../../elsewhere' });

    expect(answer.headers.get('location')).toBe('/approvals');
  });

  it('decides nothing on a GET, on a post from another site or on a body that is no form', async () => {
    const { app, ask } = await startRefundApp();
    const link = await ask();
    const owner = await signIn(link);
    const json = { ...owner, 'content-type': 'application/json' };

    const answers = [
      await fetch(`${link}?decision=approve`, { headers: owner }),
      await submit(link, { decision: 'approve' }, { ...owner, origin: 'https://elsewhere.example' }),
      await fetch(link, { method: 'POST', headers: json, body: '{"decision":"approve"}' }),
    ];
    expect(answers.map(({ status }) => status)).toEqual([200, 403, 400]);
    expect(await app.engine.approvals.list()).toHaveLength(1);
  });

  it('works behind a proxy that ends TLS', async () => {
    const { app } = await startRefundApp();
    const browser = { origin: 'https://bot.example', 'sec-fetch-site': 'same-origin' };
    const answer = await submit(`${app.url}/approvals/sign-in`, { token: OWNER_TOKEN }, browser);

    expect(answer.headers.get('set-cookie')).toMatch(/HttpOnly; Secure; SameSite=Lax/);
  });
});

it('shows options with their detail, and needs one of them to approve', async () => {
  const options = [{ id: 'eu', label: 'Europe', detail: 'Costs 3 euros' }];
  const agent = agentThat(async (_, context) => {
    const { option } = await source(context).approve({ body: 'Where?', options });
    await source(context).emit({ body: `${option}` });
  });
  const { app, ask, texts } = await startRefundApp({ agents: [agent] });
  const link = await ask();
  const owner = await signIn(link);

  expect(await read(link, owner)).toContain('Costs 3 euros');
  expect((await submit(link, { decision: 'approve' }, owner)).status).toBe(400);
  await submit(link, { decision: 'approve', option: 'eu' }, owner);
  await app.engine.idle();
  expect(texts().at(-1)).toBe('eu');
});

it('spells out characters that would hide or reorder text', async () => {
  const { ask } = await startRefundApp();
  const link = await ask('pay \u202E001\u200B');

  expect(await read(link, await signIn(link))).toContain(String.raw`pay \u{202e}001\u{200b}`);
});

it('answers 404 for an unknown approval, and 503 while the store is down', async () => {
  const { app, errors } = await startRefundApp();
  const headers = await signIn(app.url!);
  failStatements(/FROM approvals .*decision IS NULL/);

  expect((await fetch(`${app.url}/approvals/%00`, { headers })).status).toBe(404);
  expect((await fetch(`${app.url}/approvals`, { headers })).status).toBe(503);
  expect(errors).toMatchObject([{ cause: { message: 'down' } }]);
});
