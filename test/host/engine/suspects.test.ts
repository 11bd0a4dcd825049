import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { createSqliteStore } from 'chatlane/sqlite';
import { expect, it } from 'vitest';
import { gate } from '../../support/channel.js';
import { agentThat, startRig } from '../support/rig.js';
import { tempFolder } from '../support/stores.js';

const rigOn = (path: string, run: (text: string) => unknown, maxAttempts = 3) =>
  startRig(() => createSqliteStore({ path }), { agents: [agentThat(run)], maxAttempts });

/** A file whose runs were all under way during two deaths. */
async function afterTwoKills(count: number) {
  const path = join(tempFolder(), 'runs.sqlite');
  const rig = await rigOn(path, () => {});
  await Promise.all(Array.from({ length: count }, (_, n) => rig.send({ text: `${n}`, threadId: `test:direct-${n}` })));
  await rig.engine.idle();
  await rig.engine.stop();
  new Database(path)
    .exec(`UPDATE runs SET attempts = 0, finished_at = NULL;
      INSERT INTO queue (seq, agent, adapter, lane, max_runs, thread, state, rank, claims, ticket)
      SELECT seq, agent, 'test', lane, max_runs, 0, 'running', 1, 2, id FROM runs`)
    .close();
  return path;
}

it('redoes 100 harmless suspects in four groups', async () => {
  const groups: number[] = [];
  let running = 0;
  const rig = await rigOn(await afterTwoKills(100), async () => {
    if (running++ === 0) groups.push(0);
    groups[groups.length - 1]!++;
    await new Promise(setImmediate);
    running--;
  });
  await rig.engine.idle();

  expect(groups).toEqual([25, 25, 25, 25]);
  expect(await rig.statuses()).toEqual(Array(100).fill('done'));
});

it('narrows 100 suspects down to the one that kills, and blames no other', async () => {
  let path = await afterTwoKills(100);
  for (let deaths = 0; ; deaths++) {
    // A death is a copy of the file as it is at that moment, from which the next process starts.
    const copy = join(tempFolder(), 'runs.sqlite');
    const rig = await rigOn(path, (text) => {
      if (text === '30') for (const suffix of ['', '-wal']) copyFileSync(path + suffix, copy + suffix);
    });
    await rig.engine.idle();
    await rig.engine.stop();
    path = copy;
    if (existsSync(copy) && deaths < 9) continue;

    // Among 25, 7, 2 and alone.
    expect(deaths).toBe(4);
    expect(await rig.engine.runs.list({ status: 'failed' })).toMatchObject([{ input: { message: { text: '30' } } }]);
    expect(await rig.engine.runs.list({ status: 'done' })).toHaveLength(99);
    return;
  }
});

it('starts no suspect after stop(), and neither charges nor clears those that waited', async () => {
  const path = await afterTwoKills(8);
  const [began, go] = [gate(), gate()];
  let started = 0;
  const rig = await rigOn(path, () => {
    if (++started === 2) began.open();
    return go.opened;
  });
  await began.opened;
  const stopped = rig.engine.stop();
  go.open();
  await stopped;

  expect(started).toBe(2);
  const db = new Database(path);
  const waiting = db.prepare('SELECT attempts, claims FROM queue JOIN runs USING (seq)').all();
  db.close();
  expect(waiting).toEqual(Array(6).fill({ attempts: 0, claims: 2 }));
  await rig.restart();
  await rig.engine.idle();
  expect(await rig.statuses()).toEqual(Array(8).fill('done'));
});

it('does not take the cut at a stop for the death of a suspect that ran alone', async () => {
  const began = gate();
  let calls = 0;
  const path = await afterTwoKills(1);
  const rig = await rigOn(path, () => ++calls === 1 && new Promise(() => began.open()));
  await began.opened;
  const stopped = rig.engine.stop();
  await rig.clock.advance(600_000);
  await stopped;
  // One more death, while it waits for its turn.
  new Database(path).exec('UPDATE queue SET claims = claims + 1').close();
  await rig.restart();
  await rig.engine.idle();

  expect(await rig.statuses()).toEqual(['done']);
});
