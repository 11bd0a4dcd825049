import type { Db, Job, PgBoss } from 'pg-boss';

/** Room for the jobs that wait behind a run of their own lane, or that another process is just taking. */
const SPARE_JOBS = 500;

/** Takes the next jobs. pg-boss works out every key's head on each fetch, so in a backlog it is shown the oldest first. */
export class Fetcher<Data> {
  readonly #boss: PgBoss;
  readonly #db: Db;
  /** The queues whose last fetch got less than it asked for, so that one search will do. */
  readonly #drained = new Set<string>();

  constructor(boss: PgBoss, db: Db) {
    this.#boss = boss;
    this.#db = db;
  }

  async fetch(queue: string, limit: number): Promise<Job<Data>[]> {
    const take = (batchSize: number, db: Db) => this.#boss.fetch<Data>(queue, { batchSize, db });
    const jobs = this.#drained.delete(queue) ? [] : await take(limit, oldestOnly(this.#db, limit + SPARE_JOBS));
    // The oldest may all belong to a few lanes, which must not hold up the others.
    if (jobs.length < limit) jobs.push(...(await take(limit - jobs.length, this.#db)));
    if (jobs.length < limit) this.#drained.add(queue);
    return jobs;
  }
}

/**
 * Narrows the search for heads to the oldest ready jobs, for which pg-boss has no option. Whatever is ahead of one of
 * these is among them, so the heads are the same. A pg-boss that words its SQL otherwise is only slower.
 */
function oldestOnly(db: Db, count: number): Db {
  const narrow = (sql: string) =>
    sql
      .replace(
        /(FROM \S+ h\s+WHERE .+?)(ORDER BY h\.singleton_key)/s,
        `FROM (SELECT * $1 ORDER BY h.priority DESC, h.created_on LIMIT ${count}) h $2`,
      )
      // As a join, the planner would often read the whole table for it.
      .replace(/(h\.created_on LIMIT .+)IN (\(SELECT id FROM strict_fifo_heads\))/s, '$1= ANY(ARRAY$2)');
  return { executeSql: (sql, values) => db.executeSql(narrow(sql), values) };
}
