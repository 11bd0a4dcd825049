import { AsyncLocalStorage } from 'node:async_hooks';
import { ChatError, chat, ValidationError } from 'chatlane';
import { createPostgresStore } from 'chatlane/postgres';
import { expect, it } from 'vitest';
import { gate, throwing } from '../../support/channel.js';
import { beforeStatements } from '../support/driver.js';
import { agentThat, DAY, echo, source, startRig, until } from '../support/rig.js';
import { describeEachStore, describePostgres } from '../support/stores.js';

const sendFailure = (hints: object) => new ChatError('chat_request', 'A send failed.', hints);

describeEachStore((newDatabase) => {
  it('makes one run per agent of a message, whenever it is delivered again', async () => {
    const rig = await startRig(newDatabase(), { agents: [echo, { ...echo, name: 'second' }] });
    await Promise.all([rig.say({ id: '1' }), rig.say({ id: '1' })]);
    await rig.restart();
    await rig.say({ id: '1' });

    expect(rig.texts()).toEqual(['hello', 'hello']);
    expect(await rig.engine.runs.list({ agent: 'second' })).toMatchObject([
      { status: 'done', attempts: 1, taint: ['channel:chat'], input: { message: { id: '1' } } },
    ]);
  });

  it('answers the webhook while the agent works, and holds up only that chat of that agent', async () => {
    const slow = gate();
    const seen: string[] = [];
    const agent = (name: string) =>
      agentThat(
        async (text) => {
          if (`${name} ${text}` === 'a 1') await slow.opened;
          seen.push(`${name} ${text}`);
        },
        { name },
      );
    const rig = await startRig(newDatabase(), { agents: [agent('a'), agent('b')] });
    for (const text of ['1', '2', '3']) expect(await rig.send(text)).toBe(200);
    await rig.send({ text: 'elsewhere', threadId: 'test:direct-2' });
    await until(() => seen.length === 5);
    slow.open();
    await rig.engine.idle();

    expect(seen.filter((entry) => entry.startsWith('a'))).toEqual(['a elsewhere', 'a 1', 'a 2', 'a 3']);
  });

  it('runs a message that arrives just as the previous run ends', async () => {
    const texts = Array.from({ length: 20 }, (_, index) => `${index}`);
    const seen: string[] = [];
    const agent = agentThat((text) => {
      if (seen.push(text) < texts.length) void rig.send(texts[seen.length]);
    });
    const rig = await startRig(newDatabase(), { agents: [agent] });
    await rig.send('0');

    await until(() => seen.length === texts.length);
    expect(seen).toEqual(texts);
  });

  it.each([
    ['concurrencyMaxRuns', { concurrencyMaxRuns: 3 }, {}],
    ['concurrency', { concurrencyMaxRuns: 9 }, { concurrency: 3 }],
  ])('executes as many runs at once as %s allows', async (_, subscription, options) => {
    const go = gate();
    const agent = agentThat(() => go.opened, { channels: [chat.on(subscription)] });
    const rig = await startRig(newDatabase(), { agents: [agent], ...options });
    for (let index = 0; index < 7; index++) await rig.send();
    await until(async () => (await rig.engine.runs.list({ status: 'running' })).length >= 3);
    await rig.send();

    expect(await rig.engine.runs.list({ status: 'running' })).toHaveLength(3);
    go.open();
    await rig.engine.idle();
    expect(await rig.statuses()).toEqual(Array(8).fill('done'));
  });

  it('retries with backoff, then fails the run, reports it once and lets the chat go on', async () => {
    const startedAt: number[] = [];
    let broken = true;
    const agent = agentThat((body, context) => {
      if (body !== 'first' || !broken) return source(context).emit({ body });
      startedAt.push(rig.clock.now());
      throw new Error('out of paper');
    });
    const rig = await startRig(newDatabase(), { agents: [agent], maxAttempts: 3 });
    await rig.send('first');
    await rig.send('second');
    await rig.backingOff(1);
    await rig.clock.advance(1000);
    await rig.backingOff(2);
    expect(rig.texts()).toEqual([]);
    await rig.advance(2000);

    const [failed] = await rig.engine.runs.list({ status: 'failed' });
    expect(startedAt.map((at) => at - startedAt[0]!)).toEqual([0, 1000, 3000]);
    expect(failed).toMatchObject({ attempts: 3, error: 'Error: out of paper' });
    expect(rig.errors).toMatchObject([{ runId: failed!.id, cause: { message: 'out of paper' } }]);
    expect(rig.texts()).toEqual(['second']);

    broken = false;
    await rig.engine.runs.retry(failed!.id);
    await rig.engine.idle();
    expect(rig.texts()).toEqual(['second', 'first']);
    await expect(rig.engine.runs.retry(failed!.id)).rejects.toThrow('no failed run');
  });

  it('waits out a 429 of 40 s across a restart, then replies once', async () => {
    const rig = await startRig(newDatabase(), { agents: [echo] });
    rig.adapter.fail(1, sendFailure({ retryable: true, retryAfterMs: 40_000 }));
    await rig.send();
    await rig.backingOff(1);
    await rig.restart();
    await rig.clock.advance(39_999);
    // Runs are claimed oldest first, so once this one is answered the other has had its chance.
    await rig.send({ text: 'elsewhere', threadId: 'test:direct-2' });
    await until(async () => (await rig.statuses())[1] === 'done');
    expect(rig.texts()).toEqual(['elsewhere']);

    await rig.advance(1);
    expect(rig.texts()).toEqual(['elsewhere', 'hello']);
  });

  it.each([
    ['a send that is not retryable', sendFailure({ retryable: false })],
    ['a ValidationError', new ValidationError('No.')],
  ])('tries only once after %s', async (_, error) => {
    const agent = agentThat((body, context) => (body === 'first' ? throwing(error)() : source(context).emit({ body })));
    const rig = await startRig(newDatabase(), { agents: [agent] });
    await rig.say('first', 'second');

    expect(await rig.engine.runs.list()).toMatchObject([{ status: 'failed', attempts: 1 }, { status: 'done' }]);
  });

  it('does not repeat a send that completed, and keeps the key of one that failed', async () => {
    const keys: string[] = [];
    const agent = agentThat(async (_, context) => {
      await source(context).emit({ body: 'one' });
      if (keys.length === 1) rig.adapter.fail();
      await source(context).emit({ body: 'two' });
    });
    const rig = await startRig(newDatabase(), {
      agents: [agent],
      edit: ({ outbound }) =>
        outbound.use((ctx, next) => {
          keys.push(ctx.message.key);
          return next();
        }),
    });
    await rig.send();
    await rig.backingOff(1);
    await rig.restart();
    await rig.advance(1000);

    const [{ id }] = (await rig.engine.runs.list()) as any;
    expect(rig.texts()).toEqual(['one', 'two']);
    expect(keys).toEqual([`${id}:1`, `${id}:2`, `${id}:2`]);
  });

  it('retries a send that the agent did not await', async () => {
    const rig = await startRig(newDatabase(), {
      agents: [agentThat((body, context) => void source(context).emit({ body }))],
    });
    rig.adapter.fail();
    await rig.send();
    await rig.backingOff(1);
    await rig.advance(1000);

    expect(rig.texts()).toEqual(['hello']);
  });

  it('times out an agent that hangs, and lets it send nothing afterwards', async () => {
    const stuck = gate<any>();
    const agent = agentThat((body, context) => {
      if (body !== 'hang') return source(context).emit({ body });
      stuck.open(context);
      return new Promise(() => {});
    });
    const rig = await startRig(newDatabase(), { agents: [agent], runTimeoutMs: 5000, maxAttempts: 1 });
    await rig.send('hang');
    await rig.send('next');
    const context = await stuck.opened;
    await rig.advance(5000);

    expect(context.signal.aborted).toBe(true);
    await expect(source(context).emit({ body: 'late' })).rejects.toThrow('runTimeoutMs');
    expect(rig.texts()).toEqual(['next']);
    expect(await rig.statuses()).toEqual(['failed', 'done']);
  });

  it('lets a running run reply before it stops, and stores what arrives meanwhile for the next start', async () => {
    const [began, go] = [gate(), gate()];
    const agent = agentThat(async (body, context) => {
      began.open();
      await go.opened;
      await source(context).emit({ body });
    });
    const rig = await startRig(newDatabase(), { agents: [agent] });
    await rig.send('first');
    await began.opened;
    const stopped = rig.engine.stop();
    expect(await rig.send('second')).toBe(200);
    go.open();
    await stopped;

    expect(await rig.send('third')).toBe(503);
    expect(await rig.statuses()).toEqual(['done', 'queued']);
    expect(rig.clock.pending).toBe(0);
    await rig.restart();
    await rig.engine.idle();
    expect(rig.texts()).toEqual(['first', 'second']);
  });

  it('knows a redelivery for 14 days, and prunes the run after that', async () => {
    const rig = await startRig(newDatabase(), { agents: [echo] });
    await rig.say({ id: '1' });
    await rig.engine.stop();
    await rig.clock.advance(14 * DAY - 1000);
    await rig.restart();
    await rig.say({ id: '1' });
    expect(rig.texts()).toHaveLength(1);

    await rig.advance(60_000);
    await until(async () => (await rig.statuses()).length === 0);
  });

  it("keeps a webhook's async context out of the runs that it wakes", async () => {
    const tokens = new AsyncLocalStorage();
    const seen: unknown[] = [];
    const rig = await startRig(newDatabase(), { agents: [agentThat(() => seen.push(tokens.getStore()))] });
    await rig.engine.idle();
    await tokens.run('one workspace', () => rig.say('hello'));

    expect(seen).toEqual([undefined]);
  });
});

describePostgres('Postgres', (newSchema) => {
  it('prunes what came of age while an earlier prune was under way', async () => {
    const [options, firstPrune] = [newSchema(), gate()];
    beforeStatements(/^DELETE FROM keyed_values .* expires_at/, () => firstPrune.opened);
    const rig = await startRig(() => createPostgresStore(options), { agents: [echo], retentionMs: 1000 });
    await rig.say('hello');
    await rig.advance(60_000);
    expect(await rig.statuses()).toEqual(['done']);
    firstPrune.open();

    await until(async () => (await rig.statuses()).length === 0);
  });

  it('goes on while endings are being stored, until as many wait as may execute', async () => {
    const [options, endings] = [newSchema(), gate()];
    beforeStatements(/^DELETE FROM queue/, () => endings.opened);
    const rig = await startRig(() => createPostgresStore(options), { agents: [echo], concurrency: 2 });
    const sendTo = (chat: number) => rig.send({ text: `${chat}`, threadId: `test:direct-${chat}` });
    for (let chat = 0; chat < 6; chat++) await sendTo(chat);
    await until(() => rig.texts().length >= 4);
    for (let chat = 6; chat < 12; chat++) await sendTo(chat);

    expect(await rig.engine.stats()).toMatchObject({ running: 4, queued: 8 });
    endings.open();
    await rig.engine.idle();
    expect(await rig.statuses()).toEqual(Array(12).fill('done'));
  });
});
