import type { NewTurn, Rewrite } from '../store.js';
import { rewritten, type TurnRow, toTurnRow } from '../turns.js';
import { query, type Statements } from './statements.js';

/** A transaction that rewrites or erases turns locks this first. Otherwise an erasure could miss a rewritten row. */
export const TURNS_LOCK = 'chatlane:turns';

/** Stores what a run's ending adds to its conversation. With a `rewrite`, the caller has locked `TURNS_LOCK`. */
export function* storeTurns({ turn, rewrite }: { turn?: NewTurn; rewrite?: Rewrite }): Statements<void> {
  if (rewrite) {
    const { conversation } = rewrite;
    const stored = yield* query<TurnRow>('DELETE FROM $schema.turns WHERE conversation = $1 RETURNING *', conversation);
    for (const row of rewritten(stored, rewrite)) yield* insert(conversation, row);
  }
  if (!turn) return;
  yield* insert(turn.conversation, toTurnRow(JSON.stringify(turn.data), turn.sender));
  yield* query(
    `DELETE FROM $schema.turns WHERE conversation = $1
       AND seq <= (SELECT seq FROM $schema.turns WHERE conversation = $1 ORDER BY seq DESC LIMIT 1 OFFSET $2)`,
    turn.conversation,
    turn.keep,
  );
}

export function* eraseConversation(conversation: string): Statements<void> {
  yield (tx) => tx.lock(TURNS_LOCK);
  yield* query('DELETE FROM $schema.turns WHERE conversation = $1', conversation);
}

function insert(conversation: string, { data, adapter, author_key }: TurnRow): Statements<unknown> {
  const sql = 'INSERT INTO $schema.turns (conversation, data, adapter, author_key) VALUES ($1, $2, $3, $4)';
  return query(sql, conversation, data, adapter, author_key);
}
