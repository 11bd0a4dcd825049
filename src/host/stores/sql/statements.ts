// Both databases run the SQL in this folder. Its values are `$1`, `$2` and so on, and `$schema.` precedes each table.
// Postgres leaves out SQLite's `INDEXED BY`. SQLite has one writer, so it leaves out Postgres's row locks.

/** One transaction. SQLite's answers at once, and Postgres's with promises. */
export interface Transaction {
  query(sql: string, values?: unknown[]): object[] | Promise<object[]>;
  /** Waits for other transactions that have locked this name. */
  lock(name: string): unknown;
}

/** Code for a transaction on either database: it yields each call, and is given the result. */
export type Statements<Result, Tx = Transaction> = Generator<(tx: Tx) => unknown, Result, unknown>;

export function* call<Result, Tx = Transaction>(work: (tx: Tx) => Result | Promise<Result>): Statements<Result, Tx> {
  return (yield work) as Result;
}

export function query<Row>(sql: string, ...values: unknown[]): Statements<Row[]> {
  return call((tx) => tx.query(sql, values) as Row[]);
}

export function runSync<Result, Tx>(tx: Tx, statements: Statements<Result, Tx>): Result {
  let step = statements.next();
  while (!step.done) step = statements.next(step.value(tx));
  return step.value;
}

export async function runAsync<Result, Tx>(tx: Tx, statements: Statements<Result, Tx>): Promise<Result> {
  let step = statements.next();
  while (!step.done) step = statements.next(await step.value(tx));
  return step.value;
}
