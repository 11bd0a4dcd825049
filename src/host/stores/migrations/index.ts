import type { Statements } from '../driver.js';
import { Lanes } from '../lanes.js';
import { Ranks } from '../ranks.js';
import { SCHEMA } from '../schema.js';
import { eachPage, type RunRow } from './old.js';
import { convertRuns, INDEX_NOTICES } from './runs.js';
import { convertTurns, type Senders } from './turns.js';
import { convertPauses, convertValues } from './values.js';

export const OLDER_RELEASE =
  'an older release of chatlane is running on it. Restart that bot on this release, or stop it, and try again.';

/** The tables that formats 1, 2 and 3 added. Each comes after those that it refers to. */
const TABLES = [
  ['runs', 'journal', 'approvals', 'turns'],
  ['tallies', 'files', 'keyed_values'],
  ['pauses', 'rounds', 'sent'],
];
/** The names that Postgres gave to indexes and sequences, and would give to the new ones. */
const POSTGRES_NAMES = ['runs_pkey', 'approvals_pkey', 'turns_pkey', 'runs_seq_seq', 'turns_seq_seq'];
const CONTINUE_SEQUENCES = `SELECT setval('$schema.runs_seq_seq', nextval('$schema.old_runs_seq_seq')),
  setval('$schema.places', (SELECT coalesce(max(place), 0) + 1 FROM $schema.messages))`;
/** Postgres had several rows for an hour. Hour -1 counted the failed runs. */
const COPY_TALLIES = `INSERT INTO $schema.tallies SELECT hour, sum(answered), sum(skipped), sum(failed), sum(total_ms)
  FROM $schema.old_tallies WHERE hour >= 0 GROUP BY hour`;

/** Brings a database from a format to the current one, in one transaction. An empty one has format 0. */
export function* migrate(from: number, dialect: 'sqlite' | 'postgres'): Statements<void> {
  if (from === 0) return yield* exec(SCHEMA);
  const [tables, isPostgres] = [TABLES.slice(0, from).flat(), dialect === 'postgres'];
  for (const name of [...tables, ...(isPostgres ? POSTGRES_NAMES : [])])
    yield* exec(`ALTER TABLE $schema.${name} RENAME TO old_${name}`);
  yield* exec(SCHEMA);
  yield* convert(from);
  if (isPostgres) yield* exec(CONTINUE_SEQUENCES);
  for (const table of tables.toReversed()) yield* exec(`DROP TABLE $schema.old_${table}`);
  if (isPostgres) yield* exec('DROP FUNCTION IF EXISTS $schema.tally');
}

function* convert(from: number): Statements<void> {
  const [lanes, senders] = [new Lanes(new Ranks()), new Map() as Senders];
  if (from >= 2) yield* exec(INDEX_NOTICES);
  yield* eachPage<RunRow>('old_runs', { seq: -1 }, (rows) => convertRuns(rows, from, lanes, senders));
  // Only now are all the places known that runs hold in their lanes.
  yield* eachPage<{ seq: number; lane: string }>('queue', { seq: -1 }, (runs) => lanes.fill(runs));
  yield* convertTurns(from, senders);
  if (from >= 2) yield* convertValues();
  if (from >= 2) yield* exec(COPY_TALLIES);
  if (from >= 3) yield* convertPauses();
}

function* exec(sql: string): Statements<void> {
  yield (tx) => tx.exec(sql);
}
