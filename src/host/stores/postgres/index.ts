import { z } from 'zod';
import type { Json } from '../../../core/messages.js';
import { checkOptions } from '../../../core/options.js';
import { fromMark, isFrom, markId, toMark } from '../cancelling.js';
import { lookupKey } from '../lookup.js';
import {
  type ApprovalRow,
  fromJsonText,
  type RunRow,
  requestOf,
  toApprovalRecord,
  toJsonText,
  toRunRecord,
} from '../rows.js';
import { createSqlReports } from '../sql-reports.js';
import type { Store } from '../store.js';
import { type Connection, connect, loadDrivers } from './connect.js';
import * as values from './values.js';

const optionsSchema = z.strictObject({
  connectionString: z.string().trim().min(1),
  schema: z
    .string()
    .regex(/^[a-z_][a-z0-9_]{0,39}$/, 'expected up to 40 lower-case letters, digits or "_"')
    .optional(),
});

/** A store that any number of processes share. It uses two schemas: `schema` (default `chatlane`) and `<schema>_queue`. */
export function createPostgresStore(options: { connectionString: string; schema?: string }): Store {
  checkOptions('createPostgresStore', optionsSchema, options);
  const { connectionString, schema = 'chatlane' } = options;
  let connection: Connection | undefined;

  function db(): Connection {
    if (!connection) throw new Error('The Postgres store is closed.');
    return connection;
  }

  return {
    ...createSqlReports(
      (sql, values) => db().query(sql, values),
      () => '$schema.runs',
    ),
    async check() {
      await loadDrivers();
    },
    async open(hooks, { guest } = { guest: false }) {
      if (connection) throw new Error('Another engine has this store open. Give each engine a store of its own.');
      connection = await connect(connectionString.trim(), schema, hooks, guest);
    },
    async close(hurry) {
      const closing = connection;
      connection = undefined;
      await closing?.close(hurry);
    },

    add: async (run) => db().queue.add(run),
    claim: async (agent, limit) => db().queue.claim(agent, limit),
    release: async (now) => db().queue.release(now),
    retry: async (id) => db().transaction((tx) => db().queue.requeue(tx, id, 'failed')),
    cancel: async (id, now) => (await db().transaction((tx) => db().queue.cancel(tx, [id], now))).length > 0,
    cancelFrom: async (sender, now) =>
      db().transaction(async (tx) => {
        const mark = await values.getLocked(tx, markId(sender));
        if (mark) return fromMark(mark);
        const sql = 'SELECT * FROM $schema.runs WHERE author_key = $1 AND finished_at IS NULL';
        const rows = await tx.query<RunRow>(sql, [lookupKey(sender.authorId)]);
        const own = rows.filter((row) => isFrom(sender, requestOf(row))).map(({ id }) => id);
        const ids = await db().queue.cancel(tx, own, now);
        await values.set(tx, markId(sender), toMark(sender, ids));
        return { ids, deduplicated: false };
      }),
    async latestAt(agent, address) {
      const sql = 'SELECT * FROM $schema.runs WHERE address_key = $1 AND agent = $2 ORDER BY seq DESC LIMIT 1';
      return (await db().query<RunRow>(sql, [lookupKey(address), agent])).map(requestOf)[0];
    },
    async laterRuns(id, limit) {
      const sql = `SELECT later.* FROM $schema.runs AS own JOIN $schema.runs AS later USING (agent, lane)
        WHERE own.id = $1 AND later.job_id IS NOT NULL AND later.status = 'queued' AND later.seq > own.seq
        ORDER BY later.seq LIMIT $2`;
      return (await db().query<RunRow>(sql, [id, limit])).map(toRunRecord);
    },
    async getFile(ref) {
      return (await db().query<{ data: Buffer }>('SELECT data FROM $schema.files WHERE ref = $1 LIMIT 1', [ref]))[0]
        ?.data;
    },
    async record(runId, key, value) {
      // With the lock it waits for an erasure that is under way, and then finds no run.
      await db().query(
        `INSERT INTO $schema.journal SELECT id, $2, $3 FROM $schema.runs
         WHERE id = $1 AND status NOT IN ('done', 'erased') FOR KEY SHARE
         ON CONFLICT (run_id, key) DO UPDATE SET value = excluded.value`,
        [runId, toJsonText(key), toJsonText(value)],
      );
    },
    async busy(agents) {
      const sql = 'SELECT 1 FROM $schema.runs WHERE agent = ANY($1) AND job_id IS NOT NULL ORDER BY agent LIMIT 1';
      return (await db().query(sql, [agents])).length > 0;
    },
    async unfinished() {
      return db().query(`SELECT agent, count(*)::int AS count FROM $schema.runs
        WHERE job_id IS NOT NULL OR due_at IS NOT NULL GROUP BY agent`);
    },
    async prune(before, limit, now = before) {
      const sql = `DELETE FROM $schema.runs
        WHERE id IN (SELECT id FROM $schema.runs WHERE finished_at < $1 LIMIT $2 FOR UPDATE SKIP LOCKED) RETURNING id`;
      return Math.max((await db().query(sql, [before, limit])).length, await values.prune(db(), now, limit));
    },

    async addApproval(approval) {
      await db().query(
        `INSERT INTO $schema.approvals SELECT $1, id, $2, $3 FROM $schema.runs
         WHERE id = $4 AND status <> 'erased' FOR KEY SHARE ON CONFLICT DO NOTHING`,
        [approval.id, approval.expiresAt, toJsonText(approval), approval.runId],
      );
    },
    async getApproval(id) {
      const rows = await db().query<ApprovalRow>('SELECT * FROM $schema.approvals WHERE id = $1', [id]);
      return rows.map(toApprovalRecord)[0];
    },
    async pendingApprovals() {
      const sql = `SELECT approvals.* FROM $schema.approvals JOIN $schema.runs ON runs.id = run_id
        WHERE decision IS NULL AND finished_at IS NULL AND NOT cancelled ORDER BY expires_at`;
      return (await db().query<ApprovalRow>(sql)).map(toApprovalRecord);
    },
    decide: async (id, decision) =>
      db().transaction(async (tx) => {
        // The run's row first: a run that is just going to wait then either sees the decision or is seen waiting.
        const [run] = await tx.query<{ id: string }>(
          `SELECT id FROM $schema.runs
           WHERE id = (SELECT run_id FROM $schema.approvals WHERE id = $1)
             AND finished_at IS NULL AND NOT cancelled FOR UPDATE`,
          [id],
        );
        const sql =
          'UPDATE $schema.approvals SET decision = $2, decided_at = $3 WHERE id = $1 AND decision IS NULL RETURNING id';
        if (!run || (await tx.query(sql, [id, toJsonText(decision), decision.at ?? 0])).length === 0) return false;
        await db().queue.requeue(tx, run.id, 'waiting');
        return true;
      }),

    async turns(conversation) {
      const sql = 'SELECT data FROM $schema.turns WHERE conversation = $1 ORDER BY seq';
      return (await db().query<{ data: string }>(sql, [conversation])).map(({ data }) => fromJsonText<Json>(data));
    },
    async erase(conversation) {
      await db().query('DELETE FROM $schema.turns WHERE conversation = $1', [conversation]);
    },
    erasePerson: async (erasure) => db().transaction((tx) => db().queue.erase(tx, erasure)),

    getValue: async (id) => values.get(db(), id),
    setValue: async (id, value) => values.set(db(), id, value),
    updateValue: async (id, change) => values.update(db(), id, change),
  };
}
