import { hash } from 'node:crypto';
import { join } from 'node:path';
import { Engine } from 'chatlane/engine';
import { createSqliteStore } from 'chatlane/sqlite';
import { agentThat, defaultChannel, runRequest, trivialAdapter } from '../support/bots.js';
import { checkCount, hold, inTempFolder, ratePerSecond } from '../support/measure.js';
import { openPlainTable } from '../support/plain-table.js';

const COUNT = 20_000;
const requests = Array.from({ length: COUNT }, (_, index) => runRequest(hash('sha256', `${index}`), index % 1000));

/** With `oneByOne`, callers wait for each other, so that each has a commit of its own. */
export function chatlane(oneByOne = false) {
  return inTempFolder(async (folder) => {
    const { released, release } = hold();
    // The only worker is held, so that nothing but storing is timed.
    const engine = new Engine({
      store: createSqliteStore({ path: join(folder, 'runs.sqlite') }),
      agents: [agentThat(() => released)],
      channels: [defaultChannel(trivialAdapter())],
      concurrency: 1,
    });
    await engine.start();
    let [stored, previous] = [0, Promise.resolve()];
    const dispatch = async (index: number) => {
      if (!(await engine.dispatch(requests[index]!)).deduplicated) stored++;
    };
    const inTurn = (index: number) => (previous = previous.then(() => dispatch(index)));
    const rate = await ratePerSecond(COUNT, oneByOne ? inTurn : dispatch);
    release();
    await engine.stop();
    checkCount(stored, COUNT);
    return rate;
  });
}

export function plainTable() {
  return inTempFolder(async (folder) => {
    const table = openPlainTable(join(folder, 'plain.sqlite'));
    let stored = 0;
    const rate = await ratePerSecond(COUNT, (at) => (stored += table.add(requests[at]!.idempotencyKey, requests[at])));
    table.close();
    checkCount(stored, COUNT);
    return rate;
  });
}
