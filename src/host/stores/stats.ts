import { type Database, queryEach, type Statements } from './driver.js';

/** How the runs ended that finished in one hour, counted from 1970. `total_ms` is of the answered ones. */
export type Tally = { hour: number; answered: number; skipped: number; failed: number; total_ms: number };

/** `heldUp` counts the queued runs that wait out an outage. Scheduled runs count for nothing, nor do those that wait for their sender. */
type Counts = Record<'queued' | 'running' | 'waiting' | 'failed' | 'heldUp', number> & {
  oldestQueuedAt: number | null;
};

export const HOUR_MS = 3_600_000;
const hourOf = (time: number) => Math.floor(time / HOUR_MS);
/** The first of the 24 hours whose tallies are shown, and so kept. */
export const oldestTally = (now: number) => hourOf(now) - 23;

const IS_QUEUED = "state IN ('behind', 'ready', 'retrying')";
const count = (where: string) => `count(*) FILTER (WHERE ${where})`;
const ONLY_FOR_SENDER = `SELECT count(DISTINCT run) FROM $schema.approvals AS asked WHERE asked_in IS NOT NULL AND decision IS NULL
  AND (SELECT state FROM $schema.queue WHERE queue.seq = asked.run) = 'waiting'
  AND (SELECT count(*) FROM $schema.approvals WHERE run = asked.run AND asked_in IS NULL AND decision IS NULL) = 0`;
const COUNTS = `SELECT ${count(IS_QUEUED)} AS queued, ${count("state = 'running'")} AS running,
    ${count("state = 'waiting'")} - (${ONLY_FOR_SENDER}) AS waiting, ${count("state = 'retrying' AND in_outage = 1")} AS "heldUp",
    (SELECT count(*) FROM $schema.runs WHERE failed = 1) AS failed,
    (SELECT created_at FROM $schema.runs WHERE seq = (SELECT min(seq) FROM $schema.queue WHERE ${IS_QUEUED})) AS "oldestQueuedAt"
  FROM $schema.queue`;
const ADD = `INSERT INTO $schema.tallies AS old SELECT given.hour, given.answered, given.skipped, given.failed, given.total_ms
  FROM $given(hour integer, answered integer, skipped integer, failed integer, total_ms float8) WHERE true
  ON CONFLICT (hour) DO UPDATE SET answered = old.answered + excluded.answered, skipped = old.skipped + excluded.skipped,
    failed = old.failed + excluded.failed, total_ms = old.total_ms + excluded.total_ms`;

export function createStats({ read }: Database) {
  return {
    counts: async () => (await read<Counts>(COUNTS))[0] as Counts,

    /** How many unfinished runs each agent has, other than these. */
    async stranded(agents: string[]): Promise<{ agent: string; count: number }[]> {
      const sql = 'SELECT agent, count(*) AS count FROM $schema.queue GROUP BY agent';
      return (await read<{ agent: string; count: number }>(sql)).filter(({ agent }) => !agents.includes(agent));
    },

    tallies: (fromHour: number) => read<Tally>('SELECT * FROM $schema.tallies WHERE hour >= $1', [fromHour]),
  };
}

export function* addToTallies(changes: (Partial<Tally> & { at: number })[]): Statements<void> {
  const hours = new Map<number, Tally>();
  for (const change of changes) {
    const hour = hourOf(change.at);
    const tally = hours.get(hour) ?? { hour, answered: 0, skipped: 0, failed: 0, total_ms: 0 };
    for (const field of ['answered', 'skipped', 'failed', 'total_ms'] as const) tally[field] += change[field] ?? 0;
    hours.set(hour, tally);
  }
  // In order, so that two transactions cannot wait for each other.
  yield* queryEach(
    ADD,
    [...hours.values()].sort((a, b) => a.hour - b.hour),
  );
}
