import { chat } from 'chatlane';
import { createMemoryStore, defineAgent, defineTool, Engine } from 'chatlane/engine';
import { createTestClock } from 'chatlane/testing';
import { expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { testChannel } from '../../support/channel.js';
import { modelThat } from '../support/model.js';
import { agentThat, source, startRig } from '../support/rig.js';
import { startStacked } from '../support/stacked.js';

it("asks before a tainted run writes to its source chat's address on another channel", async () => {
  const home = testChannel({ approvalUrl: ({ approvalId }) => `/approvals/${approvalId}` });
  const other = testChannel({ name: 'other' });
  const address = home.channel.to({ adapter: 'test', threadId: 'test:direct' });
  const engine = new Engine({
    store: createMemoryStore(),
    clock: createTestClock(),
    channels: [home.channel, other.channel],
    agents: [agentThat((body, context) => context.channels.findOneOrFail('other').emit({ body }, { address }))],
  });
  await engine.start();
  onTestFinished(() => engine.stop());

  await home.channel.in!(home.adapter.request('psst'));
  await engine.idle();
  const approvals = await engine.approvals.list();
  expect(other.adapter.posts).toEqual([]);
  expect(approvals).toMatchObject([{ address, arguments: { channel: 'other', body: 'psst' } }]);

  await engine.approvals.approve(approvals[0]!.id);
  await engine.idle();
  expect(other.adapter.posts).toEqual([{ threadId: 'test:direct', text: 'psst' }]);
});

it('asks before a trusted run that a step has tainted writes to another chat', async () => {
  const agent = agentThat((body, context) =>
    source(context).emit({ body }, { address: rig.channel.to({ adapter: 'test', threadId: 'test:elsewhere' }) }),
  );
  const rig = await startStacked(createMemoryStore, { agents: [agent], channel: { untrusted: false } }, (execution) =>
    execution.use(async function readWeb(ctx, next) {
      if (ctx.input.message.text === 'tainted') ctx.addTaint('web');
      await next();
    }),
  );
  await rig.say('trusted', 'tainted');

  expect(rig.adapter.posts.filter(({ threadId }) => threadId === 'test:elsewhere')).toMatchObject([
    { text: 'trusted' },
  ]);
  expect(await rig.engine.approvals.list()).toMatchObject([{ arguments: { body: 'tainted' } }]);
});

it('never runs a guarded tool with an input other than the approved one', async () => {
  let generated = 0;
  const inputs: unknown[] = [];
  const refund = defineTool({
    description: 'Refunds.',
    inputSchema: z.object({ amount: z.number().default(() => ++generated) }),
    trust: { guardWhenTainted: true },
    execute: (input) => inputs.push(input),
  });
  const model = modelThat((_, step) => (step === 0 ? [['refund', {}]] : undefined));
  const rig = await startRig(createMemoryStore, {
    agents: [defineAgent({ name: 'agent', channels: [chat.on()], model, tools: { refund } })],
  });
  await rig.say('refund');
  const [approval] = await rig.engine.approvals.list();
  expect(approval!.arguments).toEqual({ amount: expect.any(Number) });

  await rig.decide('approve');

  expect([
    { statuses: ['failed'], inputs: [] },
    { statuses: ['done'], inputs: [approval!.arguments] },
  ]).toContainEqual({ statuses: await rig.statuses(), inputs });
});

it('spends no attempt on waiting for an approval', async () => {
  let tries = 0;
  const agent = agentThat(async (_, context) => {
    await source(context).approve({ body: 'May I?' });
    if (++tries === 1) throw new Error('Not yet.');
  });
  const rig = await startRig(createMemoryStore, { agents: [agent], maxAttempts: 2 });
  await rig.say('hello');
  expect(await rig.engine.runs.list()).toMatchObject([{ status: 'waiting', attempts: 0 }]);

  const [approval] = await rig.engine.approvals.list();
  await rig.engine.approvals.approve(approval!.id);
  await rig.backingOff(1);
  await rig.advance(1000);

  expect(await rig.engine.runs.list()).toMatchObject([{ status: 'done', attempts: 2 }]);
});
