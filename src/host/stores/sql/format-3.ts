import { fromJsonText } from '../rows.js';
import { query, type Statements } from './statements.js';

/** The third migration of both databases. Format 2 kept what the two columns hold in the journal. */
export const FORMAT_3 = `
  -- What a run adds to its conversation if it is cancelled between two attempts.
  ALTER TABLE $schema.runs ADD COLUMN turn_so_far text;
  UPDATE $schema.runs SET turn_so_far = value FROM $schema.journal WHERE run_id = id AND key = '"turn-so-far"';
  DELETE FROM $schema.journal WHERE key = '"turn-so-far"';

  ALTER TABLE $schema.runs ADD COLUMN in_outage integer NOT NULL DEFAULT 0;
  UPDATE $schema.runs SET in_outage = 1
  WHERE id IN (SELECT run_id FROM $schema.journal WHERE key = '"tries"' AND value LIKE '%"outage"%');

  CREATE INDEX runs_waiting ON $schema.runs (lane) WHERE status = 'waiting';
`;

const HAS_COPY = `LIKE '%earlierMessages%'`;

/** Format 2 kept a copied thread as the text of a message. This moves it to its turn's `quoted`, where erasure looks. */
export function* moveThreadCopies(): Statements<void> {
  // One row at a time, since all of them might not fit in memory.
  const one = 'WHERE conversation = $1 AND seq = $2';
  for (const row of yield* query<Record<string, unknown>>(
    `SELECT conversation, seq FROM $schema.turns WHERE data ${HAS_COPY}`,
  )) {
    const id = [row.conversation, row.seq];
    for (const { data } of yield* query<{ data: string }>(`SELECT data FROM $schema.turns ${one}`, ...id)) {
      const turn = fromJsonText(data);
      if (moveCopies(turn)) yield* query(`UPDATE $schema.turns SET data = $3 ${one}`, ...id, JSON.stringify(turn));
    }
  }
  const sql = `SELECT id, turn_so_far FROM $schema.runs WHERE turn_so_far ${HAS_COPY}`;
  for (const { id, turn_so_far } of yield* query<{ id: string; turn_so_far: string }>(sql)) {
    const soFar = fromJsonText<{ data?: unknown } | null>(turn_so_far);
    if (moveCopies(soFar?.data))
      yield* query('UPDATE $schema.runs SET turn_so_far = $2 WHERE id = $1', id, JSON.stringify(soFar));
  }
}

/** Changes a turn in place, and says whether it had a copy. */
function moveCopies(stored: unknown): boolean {
  const turn = Object(stored) as { messages?: { role?: unknown; content?: unknown }[]; quoted?: unknown[] };
  if (!Array.isArray(turn.messages)) return false;
  const copies = turn.messages.filter((message) => {
    const { role, content } = Object(message) as typeof message;
    return (
      role === 'user' &&
      typeof content === 'string' &&
      content.startsWith('{"earlierMessages":') &&
      fromJsonText(content)
    );
  });
  turn.quoted = copies.map(({ content }) => fromJsonText(content as string));
  turn.messages = turn.messages.filter((message) => !copies.includes(message));
  return copies.length > 0;
}
