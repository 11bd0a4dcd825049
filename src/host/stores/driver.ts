// What the shared SQL needs of a database. In that SQL:
//
//   $1, $2        are values, and `$schema.` precedes each table.
//   $given(...)   is a table of the objects that are passed in place of values, and is read as `given.name`.
//                 Postgres runs such a statement once for all of them, and SQLite once for each.
//   $nextSeq      is the next run's seq, and `$nextPlace` a number above every `place` in the given chat.
//
// Postgres leaves out `INDEXED BY`. SQLite has one writer, so it leaves out the row locks.

export type Query = <Row>(sql: string, values?: readonly unknown[]) => Promise<Row[]>;

/** One transaction. SQLite's answers at once, and Postgres's with promises. */
export interface Transaction {
  query(sql: string, values?: readonly unknown[]): unknown[] | Promise<unknown[]>;
  /** Runs statements that define tables. */
  exec(sql: string): unknown;
  /** Waits for the other transactions that have locked one of these names. SQLite needs none. */
  lock?(names: string[]): unknown;
  /** Gives runs that may start a job each, where `Jobs` hands them to the workers. */
  offer?(runs: Offer[]): unknown;
  finish?(jobs: Job[]): unknown;
}

export type Offer = { seq: number; agent: string; lane: string; adapter: string; rank: number; ticket: string };

/** One delivery of an offer to this process. */
export interface Job {
  seq: number;
  lane: string;
  ticket: string;
  /** Each later delivery of the same offer has a higher one. */
  delivery: number;
  /** Aborts if another process may have taken the run over: with an `Interruption`, if the store was away. */
  lost: AbortSignal;
  /** Ends its heartbeats. */
  drop(): void;
}

/** Leaves out the runs from the adapters in `except`, and those with a rank above `maxRank`. */
export type ClaimFilter = { except?: string[]; maxRank?: number };

/** Shares the runs that may start among several processes. */
export interface Jobs {
  /** The lowest ranks first. */
  take(agent: string, limit: number, only: ClaimFilter): Promise<Job[]>;
  /** Whether the server has lately been away, so that a job which comes back is no sign of a death. */
  readonly wasAway: boolean;
}

/** A write has been committed when it resolves. */
export interface Database {
  read: Query;
  /** Commits one statement. */
  write: Query;
  /** It begins to run `statements` only after it has returned. */
  transaction<Result>(statements: Statements<Result>): Promise<Result>;
  readonly jobs?: Jobs;
}

/** A guest executes no runs, and leaves alone those of an engine that does. Once `stopping` aborts, no server is waited for. */
export type Role = { guest: boolean; stopping?: AbortSignal };

export interface Connection extends Database {
  /** Whether another process may have written since the last call. */
  hasChanged(): boolean;
  /** Rids the files of what was deleted from them. */
  scrub?(): Promise<void>;
  /** Once `hurry` aborts, it waits for no server. */
  close(hurry?: AbortSignal): Promise<void>;
}

export interface Driver {
  readonly name: string;
  /** Loads its packages, and touches no database. */
  load(): Promise<unknown>;
  connect(role: Role, report: (error: Error) => void): Promise<Connection>;
}

/** The server is away, so a later `connect` may work. */
export class UnreachableError extends Error {}

/** The store has reported this itself, so the calls that fail with it need not be reported too. */
export class ReportedError extends Error {}

/** Code for a transaction on any driver: it yields each call, and is given the result. */
export type Statements<Result> = Generator<(tx: Transaction) => unknown, Result, unknown>;

export function* query<Row>(sql: string, ...values: unknown[]): Statements<Row[]> {
  return (yield (tx) => tx.query(sql, values)) as Row[];
}

/** Runs a statement that has `$given`. */
export function* queryEach<Row>(sql: string, given: readonly object[]): Statements<Row[]> {
  return given.length === 0 ? [] : ((yield (tx) => tx.query(sql, given)) as Row[]);
}

export function* lock(names: string[]): Statements<void> {
  if (names.length > 0) yield (tx) => tx.lock?.(names);
}
