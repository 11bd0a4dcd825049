import { lookupKeys } from '../lookup.js';
import { fromJsonText } from '../rows.js';
import type { Query } from './database.js';

/**
 * The `chatlane_version` table counts how many of these a schema has had. Add to the end; never edit a released one.
 * Times are milliseconds as float8, which holds them exactly and which the driver reads as a number.
 */
const MIGRATIONS = [
  `
  CREATE TABLE $schema.runs (
    id text COLLATE "C" PRIMARY KEY,
    seq bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    agent text NOT NULL,
    lane text COLLATE "C" NOT NULL,
    max_runs float8 NOT NULL,
    -- Which of its lane's max_runs queue keys it is under.
    slot integer NOT NULL DEFAULT 0,
    -- The job that stands for it in the queue, and the latest delivery of that job to claim it.
    job_id uuid,
    lease integer NOT NULL DEFAULT -1,
    status text NOT NULL DEFAULT 'queued',
    -- When a retry's delay, or the wait for an approval, ends.
    due_at float8,
    attempts integer NOT NULL DEFAULT 0,
    -- How often it was claimed since it was last settled.
    claims integer NOT NULL DEFAULT 0,
    error text,
    created_at float8 NOT NULL,
    finished_at float8,
    request text NOT NULL
  );
  CREATE INDEX ON $schema.runs (agent, lane) WHERE job_id IS NOT NULL;
  CREATE INDEX ON $schema.runs (due_at) WHERE due_at IS NOT NULL;
  CREATE INDEX ON $schema.runs (finished_at) WHERE finished_at IS NOT NULL;

  CREATE TABLE $schema.journal (
    run_id text COLLATE "C" REFERENCES $schema.runs ON DELETE CASCADE,
    key text,
    value text NOT NULL,
    PRIMARY KEY (run_id, key)
  );

  CREATE TABLE $schema.approvals (
    id text PRIMARY KEY,
    run_id text COLLATE "C" NOT NULL REFERENCES $schema.runs ON DELETE CASCADE,
    expires_at float8 NOT NULL,
    data text NOT NULL,
    decision text
  );
  CREATE INDEX ON $schema.approvals (run_id);
  CREATE INDEX ON $schema.approvals (expires_at) WHERE decision IS NULL;

  CREATE TABLE $schema.turns (
    conversation text,
    seq bigint GENERATED ALWAYS AS IDENTITY,
    data text NOT NULL,
    PRIMARY KEY (conversation, seq)
  );
  `,
  `
  ALTER TABLE $schema.runs ADD COLUMN skipped text;
  ALTER TABLE $schema.runs ADD COLUMN cancelled boolean NOT NULL DEFAULT false,
    ADD COLUMN author_key bigint, ADD COLUMN address_key bigint;
  CREATE INDEX ON $schema.runs (author_key, seq);
  CREATE INDEX ON $schema.runs (address_key, seq);
  CREATE INDEX ON $schema.runs (author_key) WHERE finished_at IS NULL;

  CREATE TABLE $schema.files (
    ref text COLLATE "C" NOT NULL,
    run_id text COLLATE "C" NOT NULL REFERENCES $schema.runs ON DELETE CASCADE,
    data bytea NOT NULL
  );
  CREATE INDEX ON $schema.files (ref);
  CREATE INDEX ON $schema.files (run_id);

  CREATE TABLE $schema.keyed_values (id text COLLATE "C" PRIMARY KEY, json text NOT NULL, expires_at float8);
  CREATE INDEX ON $schema.keyed_values (expires_at) WHERE expires_at IS NOT NULL;
  `,
];

/** Here and not in SQL, where one request that is no JSON, or has a NUL, would fail them all. */
async function fillLookupKeys(query: Query): Promise<void> {
  const page = 'SELECT seq, request FROM $schema.runs WHERE seq > $1 ORDER BY seq LIMIT 1000';
  for (let after: string | undefined = '0'; after !== undefined; ) {
    const rows: { seq: string; request: string }[] = await query(page, [after]);
    const keys = rows.map(({ request }) => lookupKeys(fromJsonText(request)));
    await query(
      `UPDATE $schema.runs SET author_key = found.author, address_key = found.address
       FROM unnest($1::bigint[], $2::bigint[], $3::bigint[]) AS found (seq, author, address)
       WHERE runs.seq = ANY($1) AND runs.seq = found.seq`,
      [rows.map(({ seq }) => seq), keys.map(([author]) => author), keys.map(([, address]) => address)],
    );
    after = rows.at(-1)?.seq;
  }
}

/** Brings a schema up to date. Call it in a transaction, so that one which is refused stays untouched. */
export async function migrate(query: Query, schema: string): Promise<void> {
  await query('SELECT pg_advisory_xact_lock(hashtext($1))', [`chatlane:${schema}`]);
  const tables = await query<{ tablename: string }>('SELECT tablename FROM pg_tables WHERE schemaname = $1', [schema]);
  if (tables.length === 0) {
    await query(`CREATE SCHEMA IF NOT EXISTS $schema;
      CREATE TABLE $schema.chatlane_version AS SELECT 0 AS version`);
  } else if (!tables.some(({ tablename }) => tablename === 'chatlane_version')) {
    throw new Error(`it holds another program's tables. Choose another "schema".`);
  }

  const [{ version = 0 } = {}] = await query<{ version?: number }>('SELECT version FROM $schema.chatlane_version');
  if (version > MIGRATIONS.length) {
    throw new Error(`its version ${version} is newer than ${MIGRATIONS.length}. Upgrade chatlane.`);
  }
  for (const migration of MIGRATIONS.slice(version)) await query(migration);
  if (version === 1) await fillLookupKeys(query);
  await query('UPDATE $schema.chatlane_version SET version = $1', [MIGRATIONS.length]);
}
