import { dispatchWithRetry } from 'chatlane';
import { expect, it } from 'vitest';
import { failStatements } from '../host/support/driver.js';
import { startWeb } from './support.js';

async function statusOf(answer: Promise<Response>) {
  await (await answer).text();
  return (await answer).status;
}

it("takes 30 of one visitor's 150 messages, and more after a minute", async () => {
  const site = await startWeb();
  const statuses: number[] = [];
  for (let id = 0; id < 150; id++) statuses.push(await statusOf(site.post('Hi', `m${id}`)));
  await site.clock.advance(59_000);
  const refused = await site.post('Hi', 'late');

  expect(statuses).toEqual([...Array(30).fill(200), ...Array(120).fill(429)]);
  expect(await site.bot.engine.runs.list()).toHaveLength(30);
  expect(await refused.text()).toBe('Too many messages: the limit is 30 in 60 s.');
  expect(refused.headers.get('retry-after')).toBe('1');
  expect(await statusOf(site.post('Hi', 'm1', 'bob'))).toBe(200);
  expect(await site.lines()).toHaveLength(60);
  await site.clock.advance(1000);
  expect(await statusOf(site.post('Hi', 'late'))).toBe(200);
});

it('takes any number with rateLimit off', async () => {
  const site = await startWeb({ web: { rateLimit: false, readLimit: { points: 1, duration: 60 } } });

  for (let id = 0; id < 35; id++) expect(await statusOf(site.post('Hi', `m${id}`))).toBe(200);
});

it('counts a retry as a message, but neither a repetition nor a message that was not stored', async () => {
  const site = await startWeb({
    web: { rateLimit: { points: 2, duration: 60 } },
    maxAttempts: 1,
    agent: () => Promise.reject(new Error('secret')),
    edit: ({ intake }) => intake.replace('dispatchWithRetry', dispatchWithRetry({ delaysMs: [] })),
  });
  const mend = failStatements(/^INSERT INTO runs/);
  for (const _ of [1, 2, 3]) expect(await statusOf(site.post('Hi'))).toBe(503);
  mend();
  for (const _ of [1, 2, 3]) expect(await statusOf(site.post('Hi'))).toBe(200);
  const client = site.client();
  client.messages = await site.load();

  await client.regenerate();
  expect(client.error?.message).toBe('The message could not be answered.');
  await client.regenerate();
  expect(client.error?.message).toMatch(/^Too many messages/);
});

it('bounds loads, resumptions, cancellations and repetitions together, and apart from messages', async () => {
  const site = await startWeb({ web: { readLimit: { points: 4, duration: 60 } } });
  await statusOf(site.post('Hi'));
  const all = () =>
    Promise.all(
      [
        site.ask('?id=c1', 'ada'),
        site.ask('/c1/stream', 'ada'),
        site.ask('?id=c1', 'ada', { method: 'DELETE' }),
        site.post('Hi'),
      ].map(statusOf),
    );

  expect(await all()).toEqual([200, 204, 200, 200]);
  expect(await all()).toEqual([429, 429, 429, 429]);
  expect(await statusOf(site.post('Hi', 'm2'))).toBe(200);
});

it('takes an upload that outlasts the time that a webhook gets', async () => {
  const site = await startWeb();
  const { readable, writable } = new TransformStream();
  const init = { method: 'POST', body: readable, duplex: 'half' };
  const headers = { 'x-user': 'ada', 'content-type': 'application/json' };
  const answer = site.bot.fetch(new Request('http://shop.example/channels/chat/web', { ...init, headers }));
  const writer = writable.getWriter();

  await writer.write(Buffer.from('{"id":"c1","messages":[{"id":"m1","role":"user",'));
  await site.clock.advance(60_000);
  await writer.write(Buffer.from('"parts":[{"type":"text","text":"Hi"}]}]}'));
  await writer.close();

  expect(await (await answer).text()).toContain('Re: Hi');
});

it('counts a long load as several', async () => {
  const site = await startWeb({ web: { readLimit: { points: 3, duration: 60 } } });
  for (let id = 0; id < 11; id++) await statusOf(site.post('a'.repeat(10_000), `m${id}`));

  expect([await statusOf(site.ask('?id=c1', 'ada')), await statusOf(site.ask('?id=c1', 'ada'))]).toEqual([200, 429]);
});
