import { expect, it } from 'vitest';
import { hasLocalPostgres } from '../host/support/postgres.js';
import { type SoakOptions, soak } from './soak.js';

const timeout = 600_000;

async function survives(store: SoakOptions['store']) {
  const { counts, violations } = await soak({ store, size: 400, chats: 100, kills: 2, outages: 1, seed: 1 });

  expect(Object.entries(violations).filter(([, found]) => found.length > 0)).toEqual([]);
  expect(counts).toMatchObject({
    SIGKILLs: 2,
    'platform outages': 1,
    'model outages': 1,
    'store outages': 1,
  });
  expect(counts.answered + counts['stored in a pause']).toBe(400);
  expect(counts.runs).toBe(400 + counts.reminders + counts["staff's messages"]);
  const takeovers = ['stored in a pause', 'answered after a pause', "staff's messages"] as const;
  for (const name of ['edits', 'sends in tools', 'reminders', ...takeovers] as const) {
    expect(counts[name], name).toBeGreaterThan(0);
  }
}

it('answers each message and click once and in order, through kills and outages, on SQLite', { timeout }, () =>
  survives('sqlite'),
);

it.skipIf(!hasLocalPostgres)('does so on Postgres with two workers', { timeout }, () => survives('postgres'));
