import { join } from 'node:path';
import Database from 'better-sqlite3';
import { replyOnFailure } from 'chatlane';
import { createMemoryStore, type Store } from 'chatlane/engine';
import { createPostgresStore } from 'chatlane/postgres';
import { createSqliteStore } from 'chatlane/sqlite';
import { describe, expect, it } from 'vitest';
import { agentThat, echo, source, startRig } from '../support/rig.js';
import { startStacked } from '../support/stacked.js';
import { describePostgres, sql, tempFolder } from '../support/stores.js';

type Damageable = () => { openStore: () => Store; change: (statement: string) => unknown };

/** Each is one bit: `{` to `z`, or a field's first letter to its capital. */
const flips = (column: string, field: string) => [
  ['is no JSON', `${column} = 'z' || substr(${column}, 2)`],
  ['lacks a field', `${column} = replace(${column}, '"${field}"', '"${field[0]!.toUpperCase()}${field.slice(1)}"')`],
];

const asking = agentThat(async (body, context) => {
  await source(context).emit({ body: `got ${body}` });
  if (body === 'ask') await source(context).approve({ body });
});

function damageTests(newDatabase: Damageable) {
  const wake = "UPDATE runs SET due_at = 0 WHERE status = 'waiting'";
  it.each([
    ...flips('request', 'input').map(([how, set]) => [
      'request',
      how,
      `runs SET ${set} WHERE status = 'waiting'; ${wake}`,
    ]),
    ...flips('value', 'body').map(([how, set]) => ['journal', how, `journal SET ${set}; ${wake}`]),
    ['journal', 'has a broken key', `journal SET key = '#' || substr(key, 2); ${wake}`],
    ...flips('data', 'question').map(([how, set]) => ['approval', how, `approvals SET ${set}`]),
    ['approval', 'has a broken decision', `approvals SET decision = 'z"status":"approved"}'; ${wake}`],
  ])('fails the run whose %s %s, by its id, and goes on', async (what, _, update) => {
    const { openStore, change } = newDatabase();
    const rig = await startRig(openStore, { agents: [asking] });
    await rig.say('ask');
    const [run] = await rig.engine.runs.list();
    await rig.engine.stop();
    await change(`UPDATE ${update}`);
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
  });

  it.each(flips('data', 'messages'))('leaves out a turn that %s, and reports it once', async (_, set) => {
    const { openStore, change } = newDatabase();
    let history: unknown[] = [];
    const agent = agentThat((_, context) => (history = context.history.map(({ content }) => content)), {
      conversation: true,
    });
    const rig = await startRig(openStore, { agents: [agent], conversations: { authorize: () => true } });
    await rig.say('one', 'two');
    await rig.engine.stop();
    await change(`UPDATE turns SET ${set} WHERE seq = 1`);
    await rig.restart();
    await rig.say('three', 'four');

    expect(history).toEqual(['two', 'three']);
    expect(rig.errors).toMatchObject([{ message: expect.stringContaining('damaged turn') }]);
  });
}

describe('SQLite', () =>
  damageTests(() => {
    const path = join(tempFolder(), 'runs.sqlite');
    return { openStore: () => createSqliteStore({ path }), change: (text) => new Database(path).exec(text).close() };
  }));

describePostgres('Postgres', (newSchema) =>
  damageTests(() => {
    const options = newSchema();
    return {
      openStore: () => createPostgresStore(options),
      change: (text) => sql(options.connectionString, `SET search_path = ${options.schema}; ${text}`),
    };
  }),
);

it.each([
  ['tries', { round: 0, Waived: 0 }],
  ['model-1', { Content: [], finishReason: 'stop', usage: {} }],
  ['tool-1-book', { Output: 1 }],
  ['run:once:"book"', { Said: [] }],
])('fails a run whose journal has a %s that lacks a field, and tells its sender', async (key, value) => {
  const store = createMemoryStore();
  const claim = async (...args: [string, number]) =>
    (await store.claim(...args)).map((run) => ({ ...run, journal: new Map([[key, value as never]]) }));
  const rig = await startStacked(
    () => ({ ...store, claim }),
    { agents: [echo] },
    (execution) => execution.use(replyOnFailure('Sorry.')),
  );
  await rig.say('hello');

  expect(rig.texts()).toEqual(['Sorry.']);
  expect(rig.errors).toMatchObject([{ cause: { name: 'DamagedError' } }]);
});

it('fails a run in memory whose request lacks its fields', async () => {
  const store = createMemoryStore();
  await store.add({ id: 'a', lane: 'lane', maxRuns: 1, createdAt: 1, request: { agent: 'agent' } as never });
  const rig = await startRig(() => store, { agents: [echo] });
  await rig.say('next');

  expect(await rig.statuses()).toEqual(['failed', 'done']);
  expect(rig.errors).toMatchObject([{ runId: 'a' }]);
});
