import type { Statements, Transaction } from '../driver.js';

/** What both builds of SQLite provide. */
interface Engine {
  exec(sql: string): unknown;
  prepare(sql: string): (values: unknown[]) => unknown[];
}

/** `keys` says which value, or which member of a given object, goes to each `?`. */
type Prepared = { run(values: unknown[]): unknown[]; keys: (string | number)[]; isForEach: boolean };

const WORDS: Record<string, string> = {
  '$schema.': '',
  $counter: 'INTEGER PRIMARY KEY',
  $id: 'text',
  $bytes: 'blob',
  $nextSeq: '(SELECT max(seq) + 1 FROM runs)',
  $nextPlace: `(SELECT coalesce(max(place), 0) + 1 FROM messages
    WHERE chat = given.chat AND after_seq = (SELECT coalesce(max(seq), 0) FROM runs))`,
};

function translate(sql: string): string {
  return sql
    .replace(/\$schema\.|\$[a-z]\w+\b(?!\()/g, (word) => WORDS[word] ?? word)
    .replace(/FOR (NO KEY )?UPDATE( SKIP LOCKED)?|FOR (KEY )?SHARE( OF \w+)?/g, '')
    .replace(/(FROM|USING) \$given\([^)]*\)(,?)/, (_, __, more) => (more ? 'FROM' : ''));
}

/** Runs the shared SQL on one open SQLite database. */
export class Session implements Transaction {
  readonly #engine: Engine;
  readonly #prepared = new Map<string, Prepared>();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  query<Row>(sql: string, values: readonly unknown[] = []): Row[] {
    const { run, keys, isForEach } = this.#prepared.get(sql) ?? this.#prepare(sql);
    const runWith = (source: unknown) => run(keys.map((key) => (source as Record<string, unknown>)[key] ?? null));
    try {
      return (isForEach ? values.flatMap(runWith) : runWith(values)) as Row[];
    } catch (error) {
      // In WebAssembly, a statement that has failed also fails its next use.
      this.#prepared.delete(sql);
      throw error;
    }
  }

  exec(sql: string): void {
    this.#engine.exec(translate(sql));
  }

  /** Call it inside a transaction. */
  run<Result>(statements: Statements<Result>): Result {
    let step = statements.next();
    while (!step.done) step = statements.next(step.value(this));
    return step.value;
  }

  #prepare(sql: string): Prepared {
    const keys: Prepared['keys'] = [];
    const text = translate(sql).replace(/\$(\d+)|given\.(\w+)/g, (_, number?: string, name?: string) => {
      keys.push(name ?? Number(number) - 1);
      // The plus hides the value from the planner, which would otherwise compile many statements again at each use.
      return '+?';
    });
    const prepared = { run: this.#engine.prepare(text), keys, isForEach: sql.includes('$given(') };
    this.#prepared.set(sql, prepared);
    return prepared;
  }
}
