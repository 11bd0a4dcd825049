import { turnKeys } from '../erasing.js';
import { toJsonText } from '../rows.js';
import type { NewTurn } from '../store.js';
import { query, type Statements } from './statements.js';

export function* addTurn(turn: NewTurn): Statements<void> {
  const { conversation, data, keep } = turn;
  const insert = 'INSERT INTO $schema.turns (conversation, data, adapter, author_key) VALUES ($1, $2, $3, $4)';
  yield* query(insert, conversation, toJsonText(data), ...turnKeys(turn));
  yield* query(
    `DELETE FROM $schema.turns WHERE conversation = $1
       AND seq <= (SELECT seq FROM $schema.turns WHERE conversation = $1 ORDER BY seq DESC LIMIT 1 OFFSET $2)`,
    conversation,
    keep,
  );
}
