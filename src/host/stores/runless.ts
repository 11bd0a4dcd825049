import { type Database, query, queryEach, type Statements } from './driver.js';
import { lookupKey } from './encoding.js';
import { type MessageRow, type PlacedMessage, type StoredMessage, toMessage, toMessageRow } from './messages.js';

// The rows of `messages` that no run has: what intake dealt with by itself, and reports of undelivered messages.
// A row's position is its key, and the first write of a key stands, also once it is erased.

export type Runless = Pick<StoredMessage, 'position' | 'target' | 'shown' | 'post' | 'owners'>;
/** Where a row is among all of them. */
export type RunlessCursor = [at: number, afterSeq: number, position: string];

const BY_AGE = '$schema.messages INDEXED BY messages_by_age WHERE run IS NULL';
const NEWEST_FIRST = 'ORDER BY sent_at DESC, after_seq DESC, position DESC';
const ADD = `INSERT INTO $schema.messages
    (position, revision, state, chat, after_seq, place, sent_at, stamp, post, is_split, owners, progress, target, shown)
  SELECT given.position, 0, 'current', given.chat, (SELECT coalesce(max(seq), 0) FROM $schema.runs), $nextPlace,
    given.sent_at, given.stamp, given.post, 0, given.owners, '{}', given.target, given.shown
  FROM $given(position text, chat bigint, sent_at float8, stamp integer, post bigint, owners text, target text, shown text)
  WHERE true ON CONFLICT DO NOTHING`;

/** A report is a row of its own, so it needs no index of all posts, and may come before the message's row. */
const reportOf = (adapter: string, post: number | null) => `undelivered ${lookupKey(adapter)} ${post}`;

export function createRunless({ read, transaction }: Database) {
  return {
    /** Adds nothing if one of the runs `unless` exists. */
    addRunless: (message: Runless, now: number, unless: string[] = []) => transaction(add(message, now, unless)),

    markUndelivered: (adapter: string, messageId: string, now: number) =>
      transaction(add({ position: reportOf(adapter, lookupKey(messageId)) }, now, [])),

    /** Those of the lookup keys of an adapter's posts that were reported as undelivered. */
    async undeliveredOf(adapter: string, posts: number[]): Promise<Set<number>> {
      // No join, for which Postgres might read all the rows.
      const sql = `SELECT given.post AS post FROM $given(position text, post bigint) WHERE 1 =
        (SELECT 1 FROM $schema.messages INDEXED BY messages_runless WHERE run IS NULL AND position = given.position)`;
      const given = posts.map((post) => ({ post, position: JSON.stringify(reportOf(adapter, post)) }));
      return new Set((await read<{ post: number }>(sql, given)).map(({ post }) => post));
    },

    /** Newest first, from before a cursor. */
    async listRunless(before: RunlessCursor | undefined, limit: number): Promise<PlacedMessage[]> {
      const [at, afterSeq, position] = before ?? [Number.MAX_SAFE_INTEGER, 0, ''];
      const sql = `SELECT * FROM ${BY_AGE} AND (sent_at, after_seq, position) < ($1, $2, $3) ${NEWEST_FIRST} LIMIT $4`;
      return (await read<MessageRow>(sql, [at, afterSeq, JSON.stringify(position), limit])).map(toMessage);
    },
  };
}

function* add(message: Runless, now: number, unless: string[]): Statements<void> {
  const ids = unless.map((id) => ({ id }));
  if ((yield* queryEach('SELECT 1 FROM $given(id text), $schema.runs WHERE runs.id = given.id', ids)).length > 0)
    return;
  const progress = { kind: 'reply' as const, posts: [] };
  yield* queryEach(ADD, [toMessageRow('', { ...message, revision: 0, state: 'current', progress }, now)]);
}

/** Deletes up to `limit` rows from before a time, and returns how many. Call it in the transaction that prunes the runs. */
export function* pruneRunless(before: number, limit: number): Statements<number> {
  const old = `SELECT position FROM ${BY_AGE} AND sent_at < $1 LIMIT $2 FOR UPDATE SKIP LOCKED`;
  const remove = `DELETE FROM $schema.messages INDEXED BY messages_runless WHERE run IS NULL AND position IN (${old}) RETURNING 1`;
  const removed = yield* query(remove, before, limit);
  // A transcript is ordered by the highest seq, which must not fall below a row that is left. An empty run holds it.
  yield* query(`INSERT INTO $schema.runs (seq, id, created_at, finished_at, agent, lane, max_runs)
    SELECT after_seq, position, sent_at, sent_at, '', '', 0 FROM (SELECT * FROM ${BY_AGE} ${NEWEST_FIRST} LIMIT 1) AS newest
    WHERE after_seq > (SELECT coalesce(max(seq), 0) FROM $schema.runs) ON CONFLICT DO NOTHING`);
  return removed.length;
}
