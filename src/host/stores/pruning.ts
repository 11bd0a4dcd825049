import { type Database, query, type Statements } from './driver.js';
import { pruneRunless } from './runless.js';
import { oldestTally } from './stats.js';

export function createPruning({ write, transaction }: Database) {
  return {
    /**
     * Deletes up to `limit` each of the runs and the messages with no run from before a time, and of the values expired by `now`.
     * Returns the largest count, so `limit` means that there may be more. Old tallies go too.
     */
    async prune(before: number, limit: number, now: number): Promise<number> {
      await write('DELETE FROM $schema.tallies WHERE hour < $1', [oldestTally(now)]);
      return Math.max(
        await transaction(pruneChats(before, limit)),
        (await write(removal('keyed_values', 'expires_at <= $1'), [now, limit])).length,
      );
    },
  };
}

const removal = (table: string, isOld: string) => `DELETE FROM $schema.${table}
  WHERE id IN (SELECT id FROM $schema.${table} WHERE ${isOld} LIMIT $2 FOR UPDATE SKIP LOCKED) RETURNING id`;

function* pruneChats(before: number, limit: number): Statements<number> {
  const runs = yield* query(removal('runs', 'created_at < $1 AND finished_at < $1'), before, limit);
  return Math.max(runs.length, yield* pruneRunless(before, limit));
}
