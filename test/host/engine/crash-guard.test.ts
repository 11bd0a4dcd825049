import { join } from 'node:path';
import Database from 'better-sqlite3';
import { createSqliteStore } from 'chatlane/sqlite';
import { describe, expect, it } from 'vitest';
import { agentThat, startRig } from '../support/rig.js';
import { tempFolder } from '../support/stores.js';

describe('SQLite', () => {
  it.each([
    ['together after one death', 1, 3],
    ['one at a time after two deaths, so that only the guilty one dies again', 2, 1],
  ])('redoes interrupted runs %s', async (_, deaths, expected) => {
    const path = join(tempFolder(), 'runs.sqlite');
    let [running, most] = [0, 0];
    const agent = agentThat(async () => {
      most = Math.max(most, ++running);
      await new Promise(setImmediate);
      running--;
    });
    const rig = await startRig(() => createSqliteStore({ path }), { agents: [agent] });
    await rig.say(...['a', 'b', 'c'].map((chat) => ({ threadId: `test:direct-${chat}` })));
    await rig.engine.stop();
    new Database(path).exec(`UPDATE runs SET status = 'running', attempts = 0, claims = ${deaths}`).close();
    most = 0;

    await rig.restart();
    await rig.engine.idle();

    expect(most).toBe(expected);
    expect(await rig.statuses()).toEqual(['done', 'done', 'done']);
  });
});
