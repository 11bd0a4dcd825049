import type { Turn } from '../../core/run.js';
import { type Database, lock, query, queryEach, type Statements } from './driver.js';
import { fromJsonText, threadKey } from './encoding.js';
import { type Person, quotedIn, tagOf, tagsIn, toColumn } from './people.js';

export type TurnData = Turn & { pinned?: boolean; run?: string };
/** `data` is a JSON text. */
export type OwnedTurn = { owners: string | null; data: string };

/** What a finished run adds to its conversation, of which the newest `keep` turns stay. */
export interface NewTurn {
  conversation: string;
  data: TurnData;
  keep: number;
  sender: Person;
  /** The ids of those whom the run's own message quotes. */
  quotedAuthors?: string[];
  /** Nothing was said or done in it. */
  isBlank?: boolean;
}

/** A conversation's new turns, as JSON texts. Those that are not among `loaded` were made by a step. */
export type Rewrite = { conversation: string; loaded: string[]; turns: string[]; sender: Person };
/** With a `thread`, only its turns and those outside any. */
export type TurnFilter = { thread?: { id: string | undefined }; pinned?: boolean };

type TurnRow = ReturnType<typeof toTurnRow>;

/** A transaction that rewrites or erases turns locks this first. Otherwise an erasure could miss a rewritten row. */
export const TURNS_LOCK = 'chatlane:turns';

export const INSERT_TURN = `INSERT INTO $schema.turns (conversation, pinned, thread, owners, quoted, data)
  SELECT given.conversation, given.pinned, given.thread, given.owners, given.quoted, given.data
  FROM $given(conversation text, pinned integer, thread bigint, owners text, quoted text, data text)`;
const COUNT =
  'CAST((SELECT count(*) FROM $schema.turns AS others WHERE others.conversation = turns.conversation) AS integer)';
const TRIM = `DELETE FROM $schema.turns USING $given(conversation text, keep integer)
  WHERE turns.conversation = given.conversation AND seq <= (
    SELECT seq FROM $schema.turns WHERE conversation = given.conversation ORDER BY seq DESC LIMIT 1 OFFSET given.keep
  )`;

export const ALL_TURNS = 2 ** 31 - 1;

export function createTurns({ read, transaction }: Database) {
  return {
    /** Oldest first. */
    turns(conversation: string, { thread, pinned }: TurnFilter = {}): Promise<OwnedTurn[]> {
      const sql = `SELECT owners, data FROM $schema.turns INDEXED BY turns_by_conversation
        WHERE conversation = $1 AND pinned IN (${pinned === undefined ? '0, 1' : Number(pinned)})
        ${thread ? 'AND thread IN (0, $2)' : ''} ORDER BY seq`;
      return read<OwnedTurn>(sql, thread ? [conversation, threadKey(thread.id)] : [conversation]);
    },

    forget: (conversation: string): Promise<void> => transaction(forget(conversation)),
  };
}

function* forget(conversation: string): Statements<void> {
  yield* lock([TURNS_LOCK]);
  for (const table of ['pending_turns', 'turns'])
    yield* query(`DELETE FROM $schema.${table} WHERE conversation = $1`, conversation);
}

export function toTurnRow(conversation: string, data: string, turn: TurnData, owners: string[], quoted: string[]) {
  const [pinned, thread] = [Number(Boolean(turn.pinned)), threadKey(turn.thread || undefined)];
  return { conversation, pinned, thread, owners: toColumn(owners), quoted: toColumn(quoted), data };
}

export function* addTurns(turns: NewTurn[]): Statements<void> {
  const [keeping, bounded] = [
    turns.filter(({ keep }) => keep === ALL_TURNS),
    turns.filter(({ keep }) => keep < ALL_TURNS),
  ];
  yield* queryEach(INSERT_TURN, keeping.map(fromNewTurn));
  const sql = `${INSERT_TURN} RETURNING conversation, ${COUNT} AS count`;
  const counted = yield* queryEach<{ conversation: string; count: number }>(sql, bounded.map(fromNewTurn));
  // Postgres does not count the rows that the statement itself adds.
  const counts = new Map<string, number>();
  for (const { conversation, count } of counted) counts.set(conversation, (counts.get(conversation) ?? count) + 1);
  const isFull = ({ conversation, keep }: NewTurn) => (counts.get(conversation) ?? 0) > keep;
  yield* queryEach(
    TRIM,
    bounded.filter(isFull).map(({ conversation, keep }) => ({ conversation, keep })),
  );
}

/** A run's turn, unless someone whom its message quotes has been erased since its attempt began. */
export function* unlessQuoteErased(run: number, turn: NewTurn | undefined): Statements<NewTurn | undefined> {
  if (!turn?.quotedAuthors?.length) return turn;
  const [row] = yield* query<{ quoted: string | null }>('SELECT quoted FROM $schema.runs WHERE seq = $1', run);
  const isQuoted = (authorId: string) => row?.quoted?.includes(tagOf({ adapter: turn.sender.adapter, authorId }));
  return turn.quotedAuthors.every(isQuoted) ? turn : undefined;
}

function fromNewTurn({ conversation, data, sender, quotedAuthors = [] }: NewTurn): TurnRow {
  const json = JSON.stringify(data);
  const quoted = quotedIn(json, sender.adapter);
  // If a step has reworded the prompt so that a quote cannot be taken out, the whole turn goes with its author.
  const reworded = quotedAuthors
    .map((authorId) => tagOf({ adapter: sender.adapter, authorId }))
    .filter((tag) => !quoted.includes(tag));
  return toTurnRow(conversation, json, data, [tagOf(sender), ...reworded], quoted);
}

/** Replaces a conversation's turns. A turn that a step made may hold words from any of them. `TURNS_LOCK` is held. */
export function* rewriteTurns({ conversation, loaded, turns, sender }: Rewrite): Statements<void> {
  const sql = 'SELECT * FROM $schema.turns WHERE conversation = $1 ORDER BY seq';
  const stored = yield* query<TurnRow & { seq: number }>(sql, conversation);
  const rows = new Map(stored.map((row) => [row.data, row]));
  const wasLoaded = new Set(loaded);
  // Otherwise an erasure has come between, and a new turn could bring back what it removed.
  const isIntact = loaded.every((data) => rows.has(data));
  const owners = [
    ...new Set([tagOf(sender), ...stored.flatMap((row) => [...tagsIn(row.owners), ...tagsIn(row.quoted)])]),
  ];
  const wanted = turns.flatMap((data): TurnRow | TurnRow[] => {
    if (wasLoaded.has(data)) return rows.get(data) ?? [];
    return isIntact ? toTurnRow(conversation, data, fromJsonText(data), owners, quotedIn(data, sender.adapter)) : [];
  });

  // The leading turns that are still in order stay where they are.
  const staying = new Set<TurnRow>();
  let last = 0;
  for (const row of wanted as (TurnRow & { seq?: number })[]) {
    if (!row.seq || row.seq <= last) break;
    staying.add(row);
    last = row.seq;
  }
  const leaving = stored.filter((row) => !staying.has(row)).map(({ seq }) => ({ seq }));
  yield* queryEach('DELETE FROM $schema.turns USING $given(seq bigint) WHERE turns.seq = given.seq', leaving);
  yield* queryEach(INSERT_TURN, wanted.slice(staying.size));
}
