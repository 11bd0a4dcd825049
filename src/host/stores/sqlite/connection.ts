import type { Database, Statement } from 'better-sqlite3';
import { batched } from '../batch.js';
import type { Transaction } from '../sql/statements.js';
import { patiently } from './patience.js';

export type DatabaseFile = { db: Database; close(): void };

const POSTGRES_ONLY = /\$schema\.|FOR UPDATE( SKIP LOCKED)?|FOR KEY SHARE/g;

/** Prepared statements and group commit on one open file. */
export class Connection implements Transaction {
  readonly #file: DatabaseFile;
  readonly #statements = new Map<string, Statement>();
  readonly #commit: (change: () => unknown) => Promise<unknown>;

  /** A write waits up to `patienceMs` for another connection's to end. */
  constructor(file: DatabaseFile, patienceMs: number) {
    this.#file = file;
    const transaction = file.db.transaction((changes: (() => unknown)[]) => changes.map((change) => change()));
    this.#commit = batched((changes: (() => unknown)[]) => patiently(patienceMs, () => transaction.immediate(changes)));
  }

  /** Makes a change, and resolves once it is on disk. The changes of one event-loop turn share a commit. */
  write<T>(change: () => T): Promise<T> {
    return this.#commit(change) as Promise<T>;
  }

  /** Returns how many rows changed. */
  run(sql: string, ...values: unknown[]): number {
    return this.#prepare(sql).run(...values).changes;
  }

  get<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.#prepare(sql).get(...values) as Row | undefined;
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.#prepare(sql).all(...values) as Row[];
  }

  /** Runs the SQL that both stores share. */
  query<Row>(sql: string, values: unknown[] = []): Row[] {
    const statement = this.#prepare(sql);
    const named = Object.fromEntries(values.map((value, index) => [index + 1, value]));
    if (statement.reader) return statement.all(named) as Row[];
    statement.run(named);
    return [];
  }

  /** SQLite has one writer at a time. */
  lock(): void {}

  async close(): Promise<void> {
    // Behind the writes that are still queued.
    await new Promise((resolve) => setImmediate(resolve));
    this.#file.close();
  }

  #prepare(sql: string): Statement {
    if (!this.#statements.has(sql)) this.#statements.set(sql, this.#file.db.prepare(sql.replace(POSTGRES_ONLY, '')));
    return this.#statements.get(sql) as Statement;
  }
}
