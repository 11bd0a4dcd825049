import { dispatchWithRetry } from 'chatlane';
import { createMemoryStore } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { expect, inject, it } from 'vitest';
import { beforeStatements, failStatements } from '../host/support/driver.js';
import { startProxy } from '../host/support/proxy.js';
import { until } from '../host/support/rig.js';
import { describePostgres } from '../host/support/stores.js';
import { liveText } from '../host/support/stream.js';
import { gate } from '../support/channel.js';
import { startWeb } from './support.js';

const READS_RUN = /^SELECT .*, timeline FROM runs/;
const error = new Error('secret');

describePostgres('on Postgres', (newSchema) => {
  it('streams from one worker a run that the other executes', async () => {
    const [database, live] = [newSchema(), liveText()];
    const worker = await startWeb({
      store: createPostgresStore(database),
      agent: ({ context }) => context.reply(live),
    });
    const begun = worker.client();
    void begun.sendMessage({ text: 'Hi' });
    live.write('One');
    await expect.poll(() => begun.lines().at(-1)).toBe('assistant: One');
    await begun.stop();

    const other = await startWeb({
      store: createPostgresStore(database),
      agent: ({ context }) => context.reply('Wrong worker'),
    });
    const client = other.client();
    client.messages = await other.load();
    const following = client.regenerate();
    live.write(' two');
    await expect.poll(() => worker.updated(client)).toBe('assistant: One two');
    live.write(' three');
    live.end();
    await following;

    expect(client.lines()).toEqual(['user: Hi', 'assistant: One two three']);
    expect([...client.data, ...worker.errors, ...other.errors]).toEqual([]);
  });

  it('ends a stream in time, though the store hangs', async () => {
    const [reading, hung] = [gate(), gate()];
    const site = await startWeb({ store: createPostgresStore(newSchema()), web: { maxStreamMs: 1000 } });
    beforeStatements(READS_RUN, () => (reading.open(), hung.opened));
    const answer = await site.post('Hi');
    await reading.opened;

    await site.clock.advance(1000);

    expect(await answer.text()).toContain('data-reload');
    hung.open();
  });

  it.skipIf(process.env.DATABASE_URL)(
    'answers 503 while the server is away, and takes the same message afterwards',
    async () => {
      const proxy = await startProxy(inject('postgresUrl'));
      const site = await startWeb({
        store: createPostgresStore({ ...newSchema(), connectionString: proxy.url }),
        web: { maxStreams: 1 },
        stopTimeoutMs: 1000,
        edit: ({ intake }) => intake.replace('dispatchWithRetry', dispatchWithRetry({ delaysMs: [] })),
      });
      const client = site.client();

      proxy.down();
      await client.sendMessage({ text: 'Hi' });
      expect(client.error?.message).toBe('The message could not be stored. Send it again.');
      expect((await site.post('Hi')).status).toBe(503);
      expect((await site.ask('?id=c1', 'ada')).status).toBe(503);
      proxy.up();
      const again = client.regenerate();

      await expect.poll(() => site.updated(client)).toBe('assistant: Re: Hi');
      await again;
    },
  );
});

it('keeps a stream open through an outage, and reports each outage once', async () => {
  const slow = gate();
  const site = await startWeb({ agent: ({ context }) => slow.opened.then(() => context.reply('Done')) });
  const client = site.client();

  const mendRuns = failStatements(READS_RUN, { error });
  failStatements(/sum\(stamp\)/, { error });
  const sending = client.sendMessage({ text: 'Hi' });
  await until(() => site.errors.length);
  const answer = await site.ask('?id=c1', 'ada');
  expect({ status: answer.status, text: await answer.text() }).toEqual({
    status: 503,
    text: 'The chat could not be read. Try again shortly.',
  });
  expect(site.errors).toHaveLength(1);
  mendRuns();
  slow.open();
  await sending;

  expect(client.lines()).toEqual(['user: Hi', 'assistant: Done']);
  await site.ask('?id=c1', 'ada');
  expect(site.errors).toHaveLength(2);
});

it.each([
  ['a text', 'Paid.'],
  ['a text in parts', 'Paid. '.repeat(6000)],
])('does not count %s as sent until the transcript has it', async (_, text) => {
  const store = createMemoryStore();
  const agent = ({ context }) => context.once('pay', () => context.reply(text), { repeatable: true });
  const first = await startWeb({ store, agent });
  const mend = failStatements(/^INSERT INTO messages/, { error });
  await first.post('Hi');
  await until(() => first.errors.length);
  await first.bot.stop();

  mend();
  const second = await startWeb({ store, agent, clock: first.clock });
  await second.bot.engine.idle();

  expect(await second.lines()).toEqual(['user: Hi', `assistant: ${text}`]);
});

it('streams the end of a run that finishes during a stop, and has the others reloaded', async () => {
  const slow = gate();
  const site = await startWeb({ agent: ({ context }) => slow.opened.then(() => context.reply('Done')) });
  const [running, queued] = [await site.post('one', 'm1'), await site.post('two', 'm2')];

  const stopping = site.bot.stop();
  slow.open();
  await stopping;

  const [finished, unfinished] = [await running.text(), await queued.text()];
  expect(finished).toContain('"delta":"Done"');
  expect(finished).not.toContain('data-reload');
  expect(unfinished).toContain('data-reload');
  expect(site.errors).toEqual([]);
});
