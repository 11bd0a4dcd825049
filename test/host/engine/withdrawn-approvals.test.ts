import { stopOnRequest } from 'chatlane';
import { createMemoryStore, Engine } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { expect, it, vi } from 'vitest';
import { gate, testChannel } from '../../support/channel.js';
import { recordStatements } from '../support/driver.js';
import { agentThat, source, startRig, until } from '../support/rig.js';
import { describeEachStore, describePostgres } from '../support/stores.js';

const MINUTE = 60_000;
const WITHDRAWN = { threadId: 'test:direct', text: expect.stringMatching(/^May I\?.*Withdrawn, since.*\.$/s) };
const asking = agentThat((_, context) => source(context).approve({ body: 'May I?' }));
const options = { agents: [asking], channel: { approvers: () => true } };

const closed = (rig) => until(() => rig.adapter.posts.every(({ buttons }) => !buttons), 5000);
const cancel = async ({ engine }) => engine.runs.cancel((await engine.runs.list({ order: 'newest' }))[0].id);
async function sweeps(rig, count = 1) {
  for (let done = 0; done < count; done++) await rig.advance(MINUTE);
}

async function waiting(openStore, more = {}) {
  const edits = vi.fn();
  const edit = (channel) => {
    channel.intake.after('allowMessage', stopOnRequest());
    channel.outbound.use(async function countEdits(ctx, next) {
      if (ctx.message.replaces) await edits();
      await next();
    });
  };
  const rig = await startRig(openStore, { ...options, edit, ...more });
  await rig.say('go');
  return Object.assign(rig, { edits });
}

describeEachStore((newDatabase) => {
  it.each([
    ['runs.cancel', cancel],
    ['the word stop', (rig) => rig.say('stop')],
  ])('edits the notice once after %s, in the chat and in its transcript', async (_, end) => {
    const rig = await waiting(newDatabase());
    await end(rig);
    await closed(rig);
    await rig.restart();
    await sweeps(rig, 2);
    await rig.engine.stop();

    const [approval] = await rig.engine.approvals.history();
    const transcript = await rig.engine.chats.transcript(approval!.address);
    expect(rig.adapter.posts[0]).toEqual(WITHDRAWN);
    expect(transcript.slice(0, 2)).toMatchObject([{ text: 'go' }, { text: WITHDRAWN.text }]);
    expect(transcript[1]).not.toHaveProperty('buttons');
    expect(rig.edits).toHaveBeenCalledOnce();
    expect(rig.errors).toEqual([]);
    await expect(rig.engine.approvals.approve(approval!.id)).rejects.toThrow('has ended');
  });

  it('lists a request whose agent is gone in the history once it has expired, and closes its notice', async () => {
    const agents = [asking];
    const rig = await waiting(newDatabase(), { agents });
    agents[0] = { ...asking, name: 'renamed' };
    await rig.engine.stop();
    await rig.clock.advance(24 * 60 * MINUTE);
    await rig.restart();
    await closed(rig);

    expect(await rig.engine.approvals.history()).toMatchObject([{ agent: 'agent', status: 'expired' }]);
    expect(rig.texts()).toEqual([expect.stringMatching(/Expired with no answer\.$/)]);
  });

  it('edits at the start the notice of a run that was cancelled while the bot was down', async () => {
    const rig = await waiting(newDatabase());
    await rig.engine.stop();
    await cancel(rig);
    await rig.clock.advance(600 * MINUTE);
    await rig.restart();
    await closed(rig);

    expect(rig.adapter.posts).toEqual([WITHDRAWN]);
  });

  it('gives its verdict to the notice of a run that was cancelled after the decision', async () => {
    const rig = await waiting(newDatabase());
    await rig.engine.stop();
    await rig.engine.approvals.deny((await rig.engine.approvals.list())[0]!.id);
    await cancel(rig);
    await rig.restart();
    await closed(rig);

    expect(rig.texts()).toEqual([expect.stringMatching(/Denied by the owner\.$/)]);
  });
});

describePostgres('Postgres', (newSchema) => {
  it('edits at its next sweep the notice of a run that a script has cancelled', async () => {
    const database = newSchema();
    const rig = await waiting(() => createPostgresStore(database));
    const store = createPostgresStore(database);
    await cancel({ engine: new Engine({ store, agents: [], channels: [testChannel().channel], clock: rig.clock }) });
    await sweeps(rig);
    await closed(rig);

    expect(rig.adapter.posts).toEqual([WITHDRAWN]);
  });

  it('leaves a notice to the worker that is editing it', async () => {
    const database = newSchema();
    const one = await waiting(() => createPostgresStore(database));
    const editing = gate();
    one.edits.mockReturnValue(editing.opened);
    await cancel(one);
    await until(() => one.edits.mock.calls.length > 0);
    const leasing = recordStatements(/^SELECT .* FROM keyed_values WHERE id =/);
    const sent = vi.fn();
    const two = await startRig(() => createPostgresStore(database), {
      ...options,
      edit: ({ outbound }) => outbound.use(async () => sent()),
    });
    await until(() => leasing.length > 0, 5000).finally(editing.open);
    await two.engine.stop();

    expect(sent).not.toHaveBeenCalled();
  });
});

it('edits a notice in another chat', async () => {
  const agents = [agentThat((_, context) => source(context).approve({ body: 'May I?' }, { address }))];
  const address = testChannel().channel.to({ adapter: 'test', threadId: 'test:staff' });
  const rig = await waiting(createMemoryStore, { agents, channel: { ...options.channel, defaultAddress: address } });
  await cancel(rig);
  await closed(rig);

  expect(rig.adapter.posts).toEqual([{ ...WITHDRAWN, threadId: 'test:staff' }]);
});

it('edits a notice that was on its way when the run was cancelled', async () => {
  const [posting, arrived] = [gate(), gate()];
  const edit = (channel) =>
    channel.outbound.after('prepare', function slowly(ctx, next) {
      const { post } = ctx;
      ctx.post = () => {
        posting.open();
        return arrived.opened.then(() => post());
      };
      return next();
    });
  const rig = await startRig(createMemoryStore, { ...options, edit });
  await rig.send('go');
  await posting.opened;
  await rig.clock.advance(1000);
  await cancel(rig);
  await rig.clock.advance(1000);
  arrived.open();
  await rig.engine.idle();
  await closed(rig);

  expect(rig.adapter.posts).toEqual([WITHDRAWN]);
});

it('edits the notice of a run that is cancelled long after the decision, while it waits to be retried', async () => {
  let attempts = 0;
  const agent = agentThat((_, context) => {
    if (++attempts === 2) throw Object.assign(new Error('Busy.'), { status: 429, retryAfterMs: 30 * MINUTE });
    return source(context).approve({ body: 'May I?' });
  });
  const rig = await waiting(createMemoryStore, { agents: [agent] });
  await rig.engine.approvals.deny((await rig.engine.approvals.list())[0]!.id);
  await rig.backingOff(1);
  await rig.clock.advance(20 * MINUTE);
  expect(rig.edits).not.toHaveBeenCalled();
  await cancel(rig);
  await closed(rig);

  expect(rig.texts()).toEqual([expect.stringMatching(/Denied by the owner\.$/)]);
});

it('edits the notice of a run that is cancelled just as it is about to do so itself', async () => {
  const rig = await waiting(createMemoryStore);
  rig.edits.mockImplementationOnce(() => cancel(rig));
  await rig.decide('deny');
  await closed(rig);

  expect(rig.texts()).toEqual([expect.stringMatching(/Denied by the owner\.$/)]);
});

it('edits the notice of a run that was cancelled by a process whose clock is behind', async () => {
  const store = createMemoryStore();
  const rig = await waiting(() => store);
  await sweeps(rig, 10);
  const clock = { ...rig.clock, now: () => rig.clock.now() - 5 * MINUTE };
  await cancel({ engine: new Engine({ store, agents: [], channels: [], clock }) });
  await sweeps(rig);
  await closed(rig);

  expect(rig.adapter.posts).toEqual([WITHDRAWN]);
});

it('closes more notices than one page of the history holds', async () => {
  const rig = await waiting(createMemoryStore);
  await rig.say(...Array.from({ length: 120 }, () => 'go'));
  await rig.say('stop');
  await closed(rig);

  expect(rig.texts().filter((text) => text.includes('Withdrawn'))).toHaveLength(121);
});

it('leaves a notice that its own run has closed, when that is cancelled later', async () => {
  const twice = agentThat(async (_, context) => {
    for (const body of ['First?', 'May I?']) await source(context).approve({ body });
  });
  const rig = await waiting(createMemoryStore, { agents: [twice] });
  await rig.decide('approve');
  await cancel(rig);
  await closed(rig);
  await sweeps(rig);

  expect(rig.texts()).toEqual([expect.stringMatching(/Approved by the owner\.$/), WITHDRAWN.text]);
  expect(rig.edits).toHaveBeenCalledTimes(2);
});

it('tries again through an outage, and reports nothing', async () => {
  const rig = await waiting(createMemoryStore);
  rig.adapter.fail(Infinity, { status: 503 });
  await cancel(rig);
  await sweeps(rig, 20);
  rig.adapter.fail(0);
  await sweeps(rig);
  await closed(rig);

  expect(rig.adapter.posts).toEqual([WITHDRAWN]);
  expect(rig.errors).toEqual([]);
});

it.each([
  ['a refusal', 403, 1],
  ['an outage of outageMs', 503, 4],
])('gives up after %s, and reports it once', async (_, status, tries) => {
  const rig = await waiting(createMemoryStore, { outageMs: 3 * MINUTE });
  rig.adapter.fail(Infinity, { status });
  await cancel(rig);
  await until(() => rig.edits.mock.calls.length > 0);
  await sweeps(rig, 8);

  expect(rig.edits).toHaveBeenCalledTimes(tries);
  expect(rig.errors).toMatchObject([{ message: expect.stringContaining('could not be edited') }]);
});

it('holds up no cancel and no run while an edit hangs, and finishes it before it stops', async () => {
  const rig = await waiting(createMemoryStore);
  const editing = gate();
  rig.edits.mockReturnValue(editing.opened);
  await cancel(rig);
  await sweeps(rig);
  await rig.say('again');
  expect(await rig.statuses()).toEqual(['done', 'waiting']);

  const stopped = rig.engine.stop();
  setImmediate(editing.open);
  await stopped;
  expect(rig.adapter.posts[0]).toEqual(WITHDRAWN);
});

it('ends an attempt that finds its request withdrawn before it has heard of the cancel', async () => {
  const store = createMemoryStore();
  const wentOn = vi.fn();
  const agent = agentThat(async (_, context) => {
    await new Engine({ store, agents: [], channels: [] }).runs.cancel(context.runId);
    wentOn(await source(context).approve({ body: 'May I?' }));
  });
  const rig = await waiting(() => store, { agents: [agent] });

  expect(wentOn).not.toHaveBeenCalled();
  expect(await rig.engine.runs.list()).toMatchObject([{ skipped: 'cancelled' }]);
});
