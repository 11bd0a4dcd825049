import { replyOnFailure, ValidationError } from 'chatlane';
import { Engine } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { expect, it } from 'vitest';
import { hideCancellations, sqliteDatabase } from '../support/driver.js';
import { agentThat, source, startRig, until } from '../support/rig.js';
import { startStacked } from '../support/stacked.js';
import { describeEachStore, describePostgres } from '../support/stores.js';
import { liveText } from '../support/stream.js';

const CANCELLED = { status: 'done', skipped: 'cancelled' };
const never = new Promise(() => {});
const conversations = { authorize: () => true };

function gate() {
  let open!: () => void;
  return Object.assign(new Promise<void>((resolve) => (open = resolve)), { open });
}

/** Remembers, does `work` for the text "go", and echoes any other. */
function agentWith(work: (context: any) => unknown) {
  const histories: unknown[][] = [];
  const agent = agentThat(
    (text, context) => {
      if (text === 'go') return work(context);
      histories.push(context.history.map(({ content }) => content));
      return context.reply(text);
    },
    { conversation: true },
  );
  return { options: { agents: [agent], conversations }, histories };
}

async function cancelNth({ engine }, index = 0) {
  await engine.runs.cancel((await engine.runs.list())[index].id);
}

describeEachStore((newDatabase) => {
  it('aborts an executing run that never returns, as no failure, and remembers what it said', async () => {
    let running;
    const halts: unknown[] = [];
    const { options, histories } = agentWith(async (context) => {
      await context.reply('first');
      running = context;
      await context.once('stuck', () => never);
    });
    const rig = await startStacked(newDatabase(), options, (execution) => {
      execution.use(replyOnFailure('Sorry.'));
      execution.use(async function watch(ctx, next) {
        await next();
        halts.push(ctx.halted);
      });
    });
    await rig.send('go');
    await until(() => running);
    await cancelNth(rig);
    await expect(running.reply('late')).rejects.toThrow('cancelled');
    await rig.say('next');

    expect(running.signal.aborted).toBe(true);
    expect(await rig.engine.runs.list()).toMatchObject([CANCELLED, { status: 'done' }]);
    expect([rig.texts(), halts, histories]).toEqual([['first', 'next'], ['cancelled', undefined], [['go', 'first']]]);
    expect(rig.errors).toEqual([]);
  });

  it('ends a queued run at once, and leaves no trace of one that had said nothing', async () => {
    const { options, histories } = agentWith(() => never);
    const rig = await startRig(newDatabase(), options);
    for (const text of ['go', 'dropped', 'kept']) await rig.send(text);
    await until(async () => (await rig.statuses())[0] === 'running');
    await cancelNth(rig, 1);
    expect(await rig.statuses()).toEqual(['running', 'done', 'queued']);
    await cancelNth(rig);
    await rig.engine.idle();

    expect([rig.texts(), histories]).toEqual([['kept'], [[]]]);
  });

  it('frees the chat of a run that is backing off, and never tries it again', async () => {
    let tries = 0;
    const { options, histories } = agentWith(async (context) => {
      await context.reply('half');
      throw new Error(`Try ${++tries}`);
    });
    const rig = await startRig(newDatabase(), options);
    await rig.send('go');
    await rig.backingOff(1);
    await rig.send('next');
    await cancelNth(rig);
    await rig.engine.idle();
    await rig.advance(60_000);

    expect([tries, rig.texts(), histories]).toEqual([1, ['half', 'next'], [['go', 'half']]]);
    expect((await rig.engine.runs.list())[0]).toMatchObject(CANCELLED);
  });

  it('withdraws the approval of a waiting run, also on an engine that is stopped', async () => {
    const { options, histories } = agentWith(async (context) => {
      await context.reply('asking');
      await source(context).approve({ body: 'May I?' });
    });
    const rig = await startRig(newDatabase(), options);
    await rig.say('go');
    const [approval] = await rig.engine.approvals.list();
    await rig.engine.stop();
    await cancelNth(rig);

    expect(await rig.engine.runs.list()).toMatchObject([CANCELLED]);
    expect(await rig.engine.approvals.list()).toEqual([]);
    await expect(rig.engine.approvals.approve(approval!.id)).rejects.toThrow('has ended');
    await rig.restart();
    await rig.say('next');
    expect(histories).toEqual([['go', 'asking']]);
  });

  it('lets the post under way arrive before the next run begins, and sends no further part', async () => {
    const [posting, arrive] = [gate(), gate()];
    const { options, histories } = agentWith((context) => context.reply('aaaa bbbb'));
    const rig = await startRig(newDatabase(), {
      ...options,
      edit({ outbound }) {
        outbound.use(async function byWord({ message, send }) {
          for (const body of message.body.split(' ')) await send({ ...message, body, key: `${message.key}:${body}` });
        });
        outbound.before('postWithTimeout', async function slow(ctx, next) {
          const post = ctx.post!;
          ctx.post = (signal) => (posting.open(), arrive.then(() => post(signal)));
          await next();
        });
      },
    });
    await rig.send('go');
    await posting;
    await cancelNth(rig);
    await rig.send('next');
    for (let turn = 0; turn < 20; turn++) await new Promise((resolve) => setImmediate(resolve));
    expect(await rig.statuses()).toEqual(['running', 'queued']);
    expect(histories).toEqual([]);
    arrive.open();
    await rig.engine.idle();

    expect([rig.texts(), rig.errors]).toEqual([['aaaa', 'next'], []]);
  });

  it("leaves a sender's run alone when the same ids ask on another adapter", async () => {
    const rig = await startRig(
      newDatabase(),
      agentWith((context) => source(context).approve({ body: 'May I?' })).options,
    );
    await rig.say('go');
    const cancelOn = (adapter: string) =>
      rig.engine.cancel({ key: adapter, channel: 'chat', adapter, channelId: 'test:direct', authorId: 'user-1' });

    expect(await cancelOn('other')).toMatchObject({ cancelled: 0 });
    expect(await rig.statuses()).toEqual(['waiting']);
    expect(await cancelOn('test')).toMatchObject({ cancelled: 1 });
  });

  it('refuses a run that is finished or unknown', async () => {
    const rig = await startRig(newDatabase(), agentWith(() => {}).options);
    await rig.say('hello');

    await expect(cancelNth(rig)).rejects.toThrow('no queued, running, waiting or failed run has this id');
    for (const id of ['0'.repeat(32), 'nul \0', undefined]) {
      await expect(rig.engine.runs.cancel(id as string)).rejects.toThrow('runs.cancel');
    }
    expect((await rig.engine.runs.list())[0]!.skipped).toBeUndefined();
  });

  it('has a claimed run end as cancelled whatever its worker says, and hides its approvals meanwhile', async () => {
    const open = newDatabase();
    const [asked, cancelled] = [gate(), gate()];
    const agent = agentThat((_, context) => source(context).approve({ body: 'May I?' }));
    const edit = ({ outbound }) =>
      outbound.use(async function slowly(_, next) {
        asked.open();
        await cancelled;
        await next();
      });
    const rig = await startRig(open, { agents: [agent], edit });
    await rig.send();
    await asked;
    const [{ id, runId }] = (await rig.engine.approvals.list()) as any;
    hideCancellations();
    await new Engine({ store: open(), agents: [], channels: [] }).runs.cancel(runId);

    expect(await rig.engine.approvals.list()).toEqual([]);
    await expect(rig.engine.approvals.approve(id)).rejects.toThrow(ValidationError);
    expect(await rig.statuses()).toEqual(['running']);
    cancelled.open();
    await rig.engine.idle();
    expect(await rig.engine.runs.list()).toMatchObject([CANCELLED]);
  });
});

it('does not revive a run whose process died before it could end it', async () => {
  const { openStore, query } = sqliteDatabase();
  const rig = await startRig(openStore, agentWith(() => {}).options);
  await rig.engine.stop();
  const address = rig.channel.to({ adapter: 'test', threadId: 'test:direct' });
  await rig.engine.trigger({ agent: 'agent', address, text: 'hello', key: 'key' });
  await query("UPDATE queue SET state = 'running', claims = 1, cancelled = 1");
  await rig.restart();
  await rig.engine.idle();

  expect([await rig.engine.runs.list(), rig.texts()]).toMatchObject([[CANCELLED], []]);
});

describePostgres('two workers', (newSchema) => {
  async function pair(work: (context: any) => unknown) {
    const schema = newSchema();
    const { options } = agentWith(work);
    const worker = await startRig(() => createPostgresStore(schema), options);
    await worker.send('go');
    await until(async () => (await worker.statuses())[0] === 'running');
    return { worker, other: await startRig(() => createPostgresStore(schema), options) };
  }

  it('aborts a run that the other executes', async () => {
    let signal: AbortSignal | undefined;
    const { worker, other } = await pair((context) => ((signal = context.signal), never));
    await cancelNth(other);
    await worker.engine.idle();

    expect(signal!.aborted).toBe(true);
    expect(await other.engine.runs.list()).toMatchObject([CANCELLED]);
  });

  it('sends nothing from the moment that the other has cancelled', async () => {
    const body = liveText();
    const { worker, other } = await pair((context) => context.reply(body));
    body.write('so far');
    await until(() => worker.texts().length > 0);
    await cancelNth(other);
    body.end(' and the rest');
    await worker.engine.idle();

    expect([worker.texts(), worker.errors]).toEqual([['so far'], []]);
  });
});
