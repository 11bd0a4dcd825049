import { parseArgs } from 'node:util';
import { z } from 'zod';
import { soak } from './soak.js';

const USAGE =
  'npm run soak -- [sqlite] [postgres] [--size 100000] [--chats N] [--kills N] [--stops N] [--timeouts N] [--outages N] [--seed 1]';
const count = z.coerce.number().int().min(0);
const schema = z.object({
  stores: z.array(z.enum(['sqlite', 'postgres'])),
  size: count.min(300).default(100_000),
  chats: count.min(1).optional(),
  kills: count.optional(),
  stops: count.optional(),
  timeouts: count.optional(),
  outages: count.optional(),
  seed: count.default(1),
});

function readArguments() {
  const text = { type: 'string' } as const;
  const options = { size: text, chats: text, kills: text, stops: text, timeouts: text, outages: text, seed: text };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    return schema.parse({ ...values, stores: positionals.length > 0 ? positionals : ['sqlite', 'postgres'] });
  } catch (error) {
    console.error(`${error instanceof z.ZodError ? z.prettifyError(error) : String(error)}\nUsage: ${USAGE}`);
    process.exit(2);
  }
}

const { stores, size, seed, ...given } = readArguments();
const {
  chats = Math.min(Math.ceil(size / 10), 1000),
  kills = Math.ceil(size / 2500),
  stops = Math.ceil(size / 12_500),
  timeouts = Math.ceil(size / 12_500),
  outages = Math.ceil(size / 25_000),
} = given;

for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

for (const store of stores) {
  console.log(`${store}: ${size} messages and clicks, seed ${seed}`);
  let tenths = 0;
  function onProgress(answered: number) {
    if (answered < ((tenths + 1) * size) / 10) return;
    tenths = Math.floor((answered * 10) / size);
    console.log(`  ${answered} answered at ${Math.round(process.uptime())} s`);
  }
  const faults = { kills, stops, timeouts, outages };
  const { counts, violations, details } = await soak({ store, size, chats, ...faults, seed, built: true, onProgress });
  if (details) console.log(details);
  for (const [name, value] of Object.entries(counts)) console.log(`${name}: ${value}`);
  for (const [name, found] of Object.entries(violations)) {
    console.log(`${name}: ${found.length}${found.length > 0 ? ` (FAILED: ${found.slice(0, 10).join(', ')})` : ''}`);
    if (found.length > 0) process.exitCode = 1;
  }
}
