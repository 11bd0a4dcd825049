import Database from 'better-sqlite3';

/** The least that is as durable as the SQLite store: one table, and one commit for each message. */
export function openPlainTable(path: string) {
  const db = new Database(path);
  db.pragma('journal_mode = WAL');
  db.pragma('synchronous = FULL');
  db.exec('CREATE TABLE messages (key TEXT PRIMARY KEY, body TEXT)');
  const insert = db.prepare('INSERT OR IGNORE INTO messages VALUES (?, ?)');
  return {
    add: (key: string, message: unknown) => insert.run(key, JSON.stringify(message)).changes,
    close: () => void db.close(),
  };
}
