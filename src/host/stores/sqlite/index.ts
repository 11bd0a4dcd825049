import { resolve } from 'node:path';
import { z } from 'zod';
import type { Json } from '../../../core/messages.js';
import { checkOptions } from '../../../core/options.js';
import { importPeer } from '../../peers.js';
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
import { createSqlReports, type Select } from '../sql-reports.js';
import type { Store } from '../store.js';
import { Connection } from './connection.js';
import { erase, scrub } from './erase.js';
import { GUEST_PATIENCE_MS, openFile } from './file.js';
import * as queue from './queue.js';
import * as values from './values.js';
import { Watch } from './watch.js';

const optionsSchema = z.strictObject({
  path: z
    .string()
    .refine((path) => path.trim() !== '' && path !== ':memory:', 'expected a file. For none, use createMemoryStore()'),
});

const loadDriver = () => importPeer(() => import('better-sqlite3'), 'The SQLite store', 'better-sqlite3@12');

/** A store in one file, for one started engine. The file is created when the engine starts. */
export function createSqliteStore(options: { path: string }): Store {
  checkOptions('createSqliteStore', optionsSchema, options);
  const path = resolve(options.path);
  let connection: Connection | undefined;
  let watch: Watch | undefined;
  let taken = false;

  function db(): Connection {
    if (!connection) throw new Error('The SQLite store is closed.');
    return connection;
  }
  async function write<T>(change: (db: Connection) => T): Promise<T> {
    const open = db();
    return open.write(() => change(open));
  }

  const select: Select = async (sql, values) => db().shared(sql, values);

  return {
    ...createSqlReports(select, (index) => `runs INDEXED BY ${index}`),
    async check() {
      await loadDriver();
    },
    async open(hooks, { guest } = { guest: false }) {
      if (taken) throw new Error('Another engine has this store open. Give each engine a store of its own.');
      taken = true;
      try {
        const file = await openFile((await loadDriver()).default, path, guest);
        connection = new Connection(file, guest ? GUEST_PATIENCE_MS : 0);
        if (!guest) watch = new Watch(connection, hooks);
      } finally {
        taken = connection !== undefined;
      }
    },
    async close() {
      const closing = connection;
      watch?.stop();
      [connection, watch, taken] = [undefined, undefined, false];
      await closing?.close();
    },

    async add(run) {
      // Outside the shared commit, which one value that is no JSON must not fail.
      const json = JSON.stringify(run.request);
      const open = db();
      return open.write(() => queue.add(open, run, json));
    },
    claim: (agent, limit) => write((db) => queue.claim(db, agent, limit).map((claim) => watch?.follow(claim) ?? claim)),
    release: (now) => write((db) => queue.release(db, now)),
    retry: (id) => write((db) => queue.requeue(db, id, 'failed')),
    cancel: (id, now) => write((db) => queue.cancel(db, id, now)),
    cancelFrom: (sender, now) => write((db) => queue.cancelFrom(db, sender, now)),
    async latestAt(agent, address) {
      const sql =
        'SELECT * FROM runs INDEXED BY runs_by_address WHERE address_key = ? AND agent = ? ORDER BY seq DESC LIMIT 1';
      return db().all<RunRow>(sql, lookupKey(address), agent).map(requestOf)[0];
    },
    async laterRuns(id, limit) {
      const sql = `SELECT runs.* FROM (SELECT lane AS own_lane, seq AS own_seq FROM runs WHERE id = ?)
        CROSS JOIN runs INDEXED BY runs_in_lane ON lane = own_lane AND admitted = 0 AND seq > own_seq AND ${queue.IN_LANE}
        ORDER BY seq LIMIT ?`;
      return db().all<RunRow>(sql, id, limit).map(toRunRecord);
    },
    getFile: async (ref) => db().get<{ data: Buffer }>('SELECT data FROM files WHERE ref = ?', ref)?.data,
    async record(runId, key, value) {
      const sql =
        "INSERT OR REPLACE INTO journal SELECT id, ?, ? FROM runs WHERE id = ? AND status NOT IN ('done', 'erased')";
      const row = [toJsonText(key), toJsonText(value), runId];
      await write((db) => db.run(sql, ...row));
    },
    async busy(agents) {
      const sql = `SELECT 1 FROM runs INDEXED BY runs_in_lane
        WHERE ${queue.IN_LANE} AND agent IN (SELECT value FROM json_each(?))`;
      return db().get(sql, toJsonText(agents)) !== undefined;
    },
    async unfinished() {
      return db().all(
        'SELECT agent, count(*) AS count FROM runs INDEXED BY runs_unfinished WHERE finished_at IS NULL GROUP BY agent',
      );
    },
    prune(before, limit, now = before) {
      const sql = 'DELETE FROM runs WHERE seq IN (SELECT seq FROM runs WHERE finished_at < ? LIMIT ?)';
      return write((db) => Math.max(db.run(sql, before, limit), values.prune(db, now, limit)));
    },

    async addApproval(approval) {
      const sql = `INSERT INTO approvals (id, run_id, expires_at, data)
        SELECT ?, id, ?, ? FROM runs WHERE id = ? AND status <> 'erased' ON CONFLICT DO NOTHING`;
      const row = [approval.id, approval.expiresAt, toJsonText(approval), approval.runId];
      await write((db) => db.run(sql, ...row));
    },
    async getApproval(id) {
      return db().all<ApprovalRow>('SELECT * FROM approvals WHERE id = ?', id).map(toApprovalRecord)[0];
    },
    async pendingApprovals() {
      const sql = `SELECT approvals.* FROM approvals JOIN runs ON runs.id = run_id
        WHERE decision IS NULL AND finished_at IS NULL AND NOT cancelled ORDER BY expires_at`;
      return db().all<ApprovalRow>(sql).map(toApprovalRecord);
    },
    decide: (id, decision) =>
      write((db) => {
        const sql = `UPDATE approvals SET decision = ?, decided_at = ? WHERE id = ? AND decision IS NULL
          AND (SELECT finished_at IS NULL AND NOT cancelled FROM runs WHERE runs.id = run_id) RETURNING run_id`;
        const decided = db.get<{ run_id: string }>(sql, toJsonText(decision), decision.at ?? 0, id);
        if (decided) queue.requeue(db, decided.run_id, 'waiting');
        return decided !== undefined;
      }),

    async turns(conversation) {
      const rows = db().all<{ data: string }>(
        'SELECT data FROM turns WHERE conversation = ? ORDER BY seq',
        conversation,
      );
      return rows.map(({ data }) => fromJsonText<Json>(data));
    },
    erase: (conversation) => write((db) => void db.run('DELETE FROM turns WHERE conversation = ?', conversation)),
    erasePerson: (erasure) => write((db) => erase(db, erasure)),
    scrub: async () => scrub(db()),

    getValue: async (id) => values.get(db(), id),
    setValue: (id, value) => write((db) => values.set(db, id, value)),
    updateValue: (id, change) => write((db) => values.update(db, id, change)),
  };
}
