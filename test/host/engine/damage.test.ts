import { replyOnFailure } from 'chatlane';
import { expect, it } from 'vitest';
import { describeEachDatabase, memoryDatabase } from '../support/driver.js';
import { agentThat, echo, source, startRig } from '../support/rig.js';
import { startStacked } from '../support/stacked.js';

/** Each is one bit: `{` to `z`, or a field's first letter to its capital. */
const flips = (column: string, field: string) => [
  ['is no JSON', `${column} = 'z' || substr(${column}, 2)`],
  ['lacks a field', `${column} = replace(${column}, '"${field}"', '"${field[0]!.toUpperCase()}${field.slice(1)}"')`],
];

const asking = agentThat(async (body, context) => {
  await context.once('look up', () => 1);
  await source(context).emit({ body: `got ${body}` });
  if (body === 'ask') await source(context).approve({ body });
});

describeEachDatabase((newDatabase) => {
  const wake = 'queue SET due_at = 0';
  it.each([
    ...flips('request', 'input').map(([how, set]) => ['request', how, [`runs SET ${set}`, wake]]),
    ...flips('value', 'said').map(([how, set]) => ['journal', how, [`journal SET ${set} WHERE kind = 'once'`, wake]]),
    ['journal', 'has a broken position', [`journal SET position = '#' || substr(position, 2)`, wake]],
    ...flips('progress', 'posts').map(([how, set]) => [
      'journal',
      `has a message whose progress ${how}`,
      [`messages SET ${set}`, wake],
    ]),
    ...flips('target', 'address').map(([how, set]) => [
      'journal',
      `has a message whose target ${how}`,
      [`messages SET ${set}`, wake],
    ]),
    ['journal', 'has a message with a broken position', [`messages SET position = '#' || substr(position, 2)`, wake]],
    ...flips('data', 'question').map(([how, set]) => ['approval', how, [`approvals SET ${set}`, wake]]),
    ['approval', 'has a broken decision', [`approvals SET decision = 'z"status":"approved"}'`, wake]],
  ])('fails the run whose %s %s, by its id, and goes on', async (what: any, _, updates) => {
    const { openStore, query } = newDatabase();
    const rig = await startRig(openStore, { agents: [asking] });
    await rig.say('ask');
    const [run] = await rig.engine.runs.list();
    await rig.engine.stop();
    for (const update of updates) await query(`UPDATE ${update}`);
    await rig.restart();
    await rig.say('next');

    expect(await rig.engine.approvals.list()).toEqual([]);
    expect(await rig.engine.runs.list()).toMatchObject([
      {
        id: run!.id,
        agent: 'agent',
        input: { message: { text: what === 'request' ? '' : 'ask' } },
        status: 'failed',
        error: `DamagedError: The run's ${what} is damaged in the store.`,
      },
      { status: 'done' },
    ]);
    expect(rig.errors).toMatchObject([{ runId: run!.id }]);
    expect(rig.texts().filter((text) => text.startsWith('got'))).toEqual(['got ask', 'got next']);
    expect(await rig.engine.runs.get(run!.id)).toMatchObject({ status: 'failed' });
    expect((await rig.engine.chats.transcript(run!.address)).at(-1)).toMatchObject({ text: 'got next' });
  });

  it.each(
    [
      ...flips('shown', 'text'),
      ...flips('target', 'address'),
      ...flips('progress', 'posts'),
      ['is no JSON', "position = 'z'"],
    ].map(([how, set]) => [set!.split(' ')[0], how, set]),
  )("shows the rest of a chat if a finished run's message has a %s that %s", async (_, __, set) => {
    const { openStore, query } = newDatabase();
    const rig = await startRig(openStore, { agents: [asking] });
    await rig.say('one');
    await rig.say('two');
    await query(`UPDATE messages SET ${set} WHERE run = 1`);
    await rig.say('three');
    const [run] = await rig.engine.runs.list();
    const texts = (await rig.engine.chats.transcript(run!.address)).map(({ text }) => text);

    expect(texts.filter((text) => text !== 'got one')).toEqual(['one', 'two', 'got two', 'three', 'got three']);
    expect(await rig.engine.runs.get(run!.id)).toMatchObject({ status: 'done' });
    expect(rig.errors).toEqual([]);
  });

  it.each(flips('target', 'address'))(
    'closes the other notices, and takes their clicks, if the target of one %s',
    async (_, set) => {
      const { openStore, query } = newDatabase();
      const rig = await startRig(openStore, { agents: [asking], channel: { approvers: () => true } });
      await rig.say('ask', 'ask', 'ask');
      await query(`UPDATE messages SET is_split = 1, ${set} WHERE run = 1 AND state = 'open'`);
      const notices = rig.adapter.posts.filter(({ buttons }) => buttons);
      const { id } = notices[2]!.buttons![0] as { id: string };
      await rig.say({ interaction: { type: 'action', id, messageId: rig.adapter.idOf(notices[2]) } });
      for (const run of (await rig.engine.runs.list()).slice(0, 2)) await rig.engine.runs.cancel(run.id);

      await expect
        .poll(() =>
          rig
            .texts()
            .filter((text) => text.startsWith('ask'))
            .slice(1),
        )
        .toEqual([expect.stringContaining('Withdrawn'), expect.stringContaining('Approved')]);
    },
  );

  it.each(flips('data', 'messages'))('leaves out a turn that %s, and reports it once', async (_, set) => {
    const { openStore, query } = newDatabase();
    let history: unknown[] = [];
    const agent = agentThat((_, context) => (history = context.history.map(({ content }) => content)), {
      conversation: true,
    });
    const rig = await startRig(openStore, { agents: [agent], conversations: { authorize: () => true } });
    await rig.say('one', 'two');
    await rig.engine.stop();
    await query(`UPDATE turns SET ${set} WHERE seq = 1`);
    await rig.restart();
    await rig.say('three', 'four');

    expect(history).toEqual(['two', 'three']);
    expect(rig.errors).toMatchObject([{ message: expect.stringContaining('damaged turn') }]);
  });
});

it.each([
  ['tries', { timesFailed: 0, Waived: 0 }],
  ['model', { Content: [], finishReason: 'stop', usage: {} }],
  ['tool', { Output: 1 }],
  ['once', { Said: [] }],
])('fails a run whose journal has a %s that lacks a field, and tells its sender', async (kind, value) => {
  const { openStore, query } = memoryDatabase();
  const rig = await startStacked(openStore, { agents: [echo] }, (execution) => execution.use(replyOnFailure('Sorry.')));
  await rig.engine.stop();
  await rig.engine.trigger({
    agent: 'agent',
    address: rig.channel.to({ adapter: 'test', threadId: 'test:direct' }),
    text: 'hello',
    key: '1',
  });
  await query(
    `INSERT INTO journal (run, kind, position, value) VALUES (1, '${kind}', '""', '${JSON.stringify(value)}')`,
  );
  await rig.engine.start();
  await rig.engine.idle();

  expect(rig.texts()).toEqual(['Sorry.']);
  expect(rig.errors).toMatchObject([{ cause: { name: 'DamagedError' } }]);
});
