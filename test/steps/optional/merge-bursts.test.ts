import { mergeBursts } from 'chatlane';
import { createMemoryStore } from 'chatlane/engine';
import { executionContext, runStep } from 'chatlane/testing';
import { expect, it } from 'vitest';
import { failStatements } from '../../host/support/driver.js';
import { agentThat, until } from '../../host/support/rig.js';
import { startStacked } from '../../host/support/stacked.js';
import { describeEachStore } from '../../host/support/stores.js';

/** Answers with all that was said since its last answer. */
const agent = agentThat(
  (text, { history, reply }) => {
    const unanswered = history.slice(history.findLastIndex(({ role }) => role === 'assistant') + 1);
    return reply([...unanswered.map(({ content }) => content as string), text].join(' '));
  },
  { conversation: true },
);
const options = { agents: [agent], conversations: { authorize: () => true } };
const start = (openStore) => startStacked(openStore, options, (execution) => execution.use(mergeBursts()));
const answered = (rig, count: number) => until(() => rig.clock.advance(100).then(() => rig.texts().length >= count));

describeEachStore((newDatabase) => {
  it('answers a burst once, with a run for each message, though it restarts in between', async () => {
    const rig = await start(newDatabase());
    for (const text of ['one', 'two', 'three']) await rig.send(text);
    await until(() =>
      rig.clock.advance(0).then(async () => (await rig.statuses())[0] === 'done' || rig.clock.pending > 2),
    );
    let stopped = false;
    void rig.engine.stop().then(() => (stopped = true));
    await until(() => rig.clock.advance(100).then(() => stopped));
    await rig.engine.start();
    await answered(rig, 1);
    await rig.clock.advance(1001);
    await rig.send('later');
    await answered(rig, 2);
    await rig.engine.idle();

    expect(rig.texts()).toEqual(['one two three', 'later']);
    expect((await rig.engine.runs.list()).map(({ skipped }) => skipped)).toEqual([
      'merged',
      'merged',
      undefined,
      undefined,
    ]);
  });
});

it('answers a sender who never pauses', async () => {
  const rig = await start(createMemoryStore);
  for (let number = 1; number <= 25; number++) await rig.send(`${number}`).then(() => rig.clock.advance(900));

  expect(rig.texts().map((text) => text.split(' ').length)).toEqual([10, 10]);
  await answered(rig, 3);
});

const photo = [{ type: 'image', size: 1, ref: 'a' }];

it.each([
  ['the same sender', {}, {}, 1000, 'merged'],
  ['a pause', {}, {}, 1001, undefined],
  ['another sender', { author: { userId: 'user-2' } }, {}, 0, undefined],
  ['another thread', { threadId: 'test:direct:2' }, {}, 0, undefined],
  ['a click', { interaction: { type: 'action' as const, id: 'a' } }, {}, 0, undefined],
  ["an album's slow part", {}, { attachments: photo }, 5000, 'merged'],
])('before a message with %s, skips as %s', async (_, later, both, afterMs, skipped) => {
  const { input, receivedAt } = executionContext(later);
  const ctx = executionContext({ turns: [], laterRuns: [{ runId: 'run-2', receivedAt: receivedAt + afterMs, input }] });
  for (const { message } of [input, ctx.input]) Object.assign(message, both);
  const running = runStep(mergeBursts(), ctx);
  await ctx.clock.advance(1000);

  expect([await running, ctx.skipped]).toEqual([{ calledNext: true }, skipped]);
});

it('holds up no agent without memory', async () => {
  expect(await runStep(mergeBursts(), executionContext())).toEqual({ calledNext: true });
});

it("spends no attempt while the store's values are busy for a minute", async () => {
  const mend = failStatements(/^SELECT .* FROM keyed_values/, {
    error: Object.assign(new Error('locked'), { code: 'SQLITE_BUSY' }),
  });
  const agents = [agentThat((text, context) => context.reply(text), { conversation: true })];
  const rig = await startStacked(createMemoryStore, { agents, conversations: { authorize: () => true } }, (execution) =>
    execution.use(mergeBursts()),
  );
  await rig.send('hi');
  await rig.clock.advance(60_000);
  mend();
  await rig.advance(1000);

  expect(await rig.engine.runs.list()).toMatchObject([{ status: 'done', attempts: 1 }]);
  expect(rig.texts()).toEqual(['hi']);
});
