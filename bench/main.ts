import { availableParallelism, cpus } from 'node:os';
import { backlog } from './backlog.js';
import { dispatch, growth, heap, http, intake, postgres, recovery, reports, webhooks } from './cases.js';
import { cost } from './cost.js';
import { fairness } from './fairness.js';
import { limits } from './limits.js';
import { replies } from './replies.js';
import { stalls } from './stalls.js';
import { killSides } from './support/side.js';

const cases = new Map(
  Object.entries({
    limits,
    fairness,
    replies,
    cost,
    intake,
    webhooks,
    http,
    dispatch,
    postgres,
    backlog,
    reports,
    heap,
    growth,
    recovery,
    stalls,
  }),
);
const chosen = process.argv.length > 2 ? process.argv.slice(2) : [...cases.keys()];
const unknown = chosen.find((name) => !cases.has(name));
if (unknown) throw new Error(`There is no benchmark "${unknown}". There are: ${[...cases.keys()].join(', ')}.`);

console.log(`Node ${process.versions.node}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);
for (const name of chosen) {
  console.log(`\n${name}`);
  await cases.get(name)!().finally(killSides);
}
