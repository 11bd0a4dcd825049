import { expect, it } from 'vitest';
import { hasLocalPostgres } from '../host/support/postgres.js';
import { type SoakOptions, soak } from './soak.js';
import { CAUSES } from './traffic.js';

const timeout = 600_000;

async function survives(store: SoakOptions['store']) {
  const faults = { kills: 1, stops: 1, timeouts: 1, outages: 1 };
  const { counts, violations, details } = await soak({ store, size: 300, chats: 100, ...faults, seed: 5 });

  expect(
    Object.entries(violations).filter(([, found]) => found.length > 0),
    details,
  ).toEqual([]);
  expect(counts).toMatchObject({ 'platform outages': 1, 'model outages': 1, 'store outages': 1 });
  const causes = CAUSES.filter((cause) => store === 'postgres' || cause !== 'lost lease');
  for (const name of [
    ...causes.map((cause) => `payments cut off by a ${cause}`),
    'edits',
    'sends in tools',
    'reminders',
    'stored in a pause',
    'answered after a pause',
    "staff's messages",
    'steered',
    'questions answered by a message',
    'questions answered by a click',
    'questions that expired',
  ]) {
    expect(counts[name], name).toBeGreaterThan(0);
  }
}

// Both spend most of their time waiting, for a start or a lease.
it.concurrent(
  'answers each message and click once and in order, through faults and outages, on SQLite',
  { timeout },
  () => survives('sqlite'),
);

it.concurrent.skipIf(!hasLocalPostgres)('does so on Postgres with two workers', { timeout }, () =>
  survives('postgres'),
);
