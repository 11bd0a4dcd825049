import type { Database } from './driver.js';
import { fromJsonText } from './encoding.js';
import type { Visible } from './messages.js';

/** Runs that follow each other. `latest` has the ids of those that are their chat's latest. */
type Stretch = { count: number; oldest?: { seq: number; at: number }; latest: string[] };

/** Each chat of the stretch costs one look into its index, however many runs it has. */
const STRETCH = `WITH stretch AS (SELECT seq, chat FROM $schema.runs WHERE seq < $1 ORDER BY seq DESC LIMIT $2),
  chats AS (SELECT chat, max(seq) AS newest, min(seq) AS oldest, count(*) AS count FROM stretch GROUP BY chat)
  SELECT oldest, CAST(count AS integer) AS count, (SELECT created_at FROM $schema.runs WHERE seq = oldest) AS oldest_at,
    (SELECT CASE WHEN seq = newest THEN id END FROM $schema.runs INDEXED BY runs_of_chat
      WHERE chat = chats.chat ORDER BY chat DESC, seq DESC LIMIT 1) AS latest_id
  FROM chats ORDER BY newest DESC`;

type Row = { oldest: number; count: number; oldest_at: number; latest_id: string | null };

/** No table lists the chats, so that storing has none to keep up. They are found by reading the runs, newest first. */
export function createChatList({ read }: Database) {
  return {
    /** Looks at the `limit` runs before a seq, and decodes none of them. */
    async stretchBefore(seq: number, limit: number): Promise<Stretch> {
      const rows = await read<Row>(STRETCH, [seq, limit]);
      const [last] = rows.toSorted((a, b) => a.oldest - b.oldest);
      return {
        count: rows.reduce((sum, { count }) => sum + count, 0),
        oldest: last && { seq: last.oldest, at: last.oldest_at },
        latest: rows.flatMap(({ latest_id }) => latest_id ?? []),
      };
    },

    async hasTurns(conversations: string[]): Promise<boolean> {
      const sql = 'SELECT 1 FROM $schema.turns WHERE conversation = $1 LIMIT 1';
      return (await Promise.all(conversations.map((id) => read(sql, [id])))).flat().length > 0;
    },

    /** The texts that the runs from one seq to another have shown in their own chats, by seq. */
    async repliesBetween(first: number, last: number): Promise<Map<number, string[]>> {
      const sql = `SELECT run, shown FROM $schema.messages WHERE run BETWEEN $1 AND $2 AND replaced = 0
        AND chat = (SELECT chat FROM $schema.runs WHERE seq = run)`;
      const replies = new Map<number, string[]>();
      for (const { run, shown } of await read<{ run: number; shown: string | null }>(sql, [first, last])) {
        const text = fromJsonText<Visible | undefined>(shown)?.text;
        if (typeof text === 'string') replies.set(run, [...(replies.get(run) ?? []), text]);
      }
      return replies;
    },
  };
}
