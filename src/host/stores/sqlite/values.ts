import { toStoredValue, type ValueRow } from '../rows.js';
import type { Store, StoredValue } from '../store.js';
import type { Connection } from './connection.js';

// Call all but `get` inside a write.

export function get(db: Connection, id: string): StoredValue | undefined {
  const row = db.get<ValueRow>('SELECT json, expires_at FROM keyed_values WHERE id = ?', id);
  return row && toStoredValue(row);
}

export function set(db: Connection, id: string, value: StoredValue | undefined): void {
  const upsert = 'INSERT OR REPLACE INTO keyed_values VALUES (?, ?, ?, ?)';
  if (value) db.run(upsert, id, value.json, value.expiresAt ?? null, value.subject ?? null);
  else db.run('DELETE FROM keyed_values WHERE id = ?', id);
}

export function update(db: Connection, ...[id, change]: Parameters<Store['updateValue']>): void {
  const before = get(db, id);
  const after = change(before);
  if (after !== before) set(db, id, after);
}

export function prune(db: Connection, now: number, limit: number): number {
  const sql = 'DELETE FROM keyed_values WHERE id IN (SELECT id FROM keyed_values WHERE expires_at <= ? LIMIT ?)';
  return db.run(sql, now, limit);
}
