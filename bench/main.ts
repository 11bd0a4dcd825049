import { availableParallelism, cpus } from 'node:os';
import { backlog } from './backlog.js';
import { dispatch, growth, heap, http, intake, postgres, recovery, reports, webhooks } from './cases.js';
import { cost } from './cost.js';
import { fairness } from './fairness.js';
import { limits } from './limits.js';
import { replies } from './replies.js';
import { rival } from './rival.js';
import { stalls } from './stalls.js';
import { killSides } from './support/side.js';
import { web } from './web.js';

const cases = new Map(
  Object.entries({
    rival,
    limits,
    fairness,
    replies,
    cost,
    web,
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
  const start = performance.now();
  await cases.get(name)!().finally(killSides);
  console.log(`  (${Math.round((performance.now() - start) / 1000)} s)`);
}
