import { describe, expect, it } from 'vitest';
import { sqliteDatabase } from '../support/driver.js';
import { agentThat, startRig } from '../support/rig.js';

describe('SQLite', () => {
  it.each([
    ['together after one death', 1, 3],
    ['one at a time after two deaths, so that only the guilty one dies again', 2, 1],
  ])('redoes interrupted runs %s', async (_, deaths, expected) => {
    const { openStore, query } = sqliteDatabase();
    let [running, most] = [0, 0];
    const agent = agentThat(async () => {
      most = Math.max(most, ++running);
      await new Promise(setImmediate);
      running--;
    });
    const rig = await startRig(openStore, { agents: [agent] });
    await rig.engine.stop();
    for (const key of ['a', 'b', 'c']) {
      const address = rig.channel.to({ adapter: 'test', threadId: `test:direct-${key}` });
      await rig.engine.trigger({ agent: 'agent', address, text: 'hello', key });
    }
    await query(`UPDATE queue SET state = 'running', claims = ${deaths}`);

    await rig.restart();
    await rig.engine.idle();

    expect(most).toBe(expected);
    expect(await rig.statuses()).toEqual(['done', 'done', 'done']);
  });
});
