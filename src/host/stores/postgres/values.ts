import { toStoredValue, type ValueRow } from '../rows.js';
import type { Store, StoredValue } from '../store.js';
import type { Database, Executor } from './database.js';

/** Every write takes it. A row lock would not do, since the row may not exist yet. */
const LOCK = 'pg_advisory_xact_lock(hashtextextended($1, 0))';

export async function get({ query }: Executor, id: string): Promise<StoredValue | undefined> {
  const [row] = await query<ValueRow>('SELECT json, expires_at FROM $schema.keyed_values WHERE id = $1', [id]);
  return row && toStoredValue(row);
}

export async function set({ query }: Executor, id: string, value: StoredValue | undefined): Promise<void> {
  const remove = `DELETE FROM $schema.keyed_values USING ${LOCK} WHERE id = $1`;
  const upsert = `INSERT INTO $schema.keyed_values SELECT $1, $2, $3, $4 FROM ${LOCK}
    ON CONFLICT (id) DO UPDATE SET json = excluded.json, expires_at = excluded.expires_at, subject = excluded.subject`;
  await (value ? query(upsert, [id, value.json, value.expiresAt, value.subject]) : query(remove, [id]));
}

/** Reads a value, which nobody else then writes until the transaction ends. */
export async function getLocked(tx: Executor, id: string): Promise<StoredValue | undefined> {
  await tx.query(`SELECT ${LOCK}`, [id]);
  return get(tx, id);
}

export function update(db: Database, ...[id, change]: Parameters<Store['updateValue']>): Promise<void> {
  return db.transaction(async (tx) => {
    const before = await getLocked(tx, id);
    const after = change(before);
    if (after !== before) await set(tx, id, after);
  });
}

export async function prune({ query }: Executor, now: number, limit: number): Promise<number> {
  const sql = `DELETE FROM $schema.keyed_values
    WHERE id IN (SELECT id FROM $schema.keyed_values WHERE expires_at <= $1 LIMIT $2 FOR UPDATE SKIP LOCKED) RETURNING id`;
  return (await query(sql, [now, limit])).length;
}
