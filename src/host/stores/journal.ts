import type { Json } from '../../core/messages.js';
import { type Database, query, type Statements } from './driver.js';
import { fromJsonText, toJsonText } from './encoding.js';
import { quotedIn, toColumn } from './people.js';
import type { NewTurn } from './turns.js';

/** Only the engine knows what the kinds mean. An entry that cannot be read has no `value`. */
export type JournalEntry = { kind: string; position: string; value?: Json };

/** The store's own kind: what a run adds to its conversation if it is cancelled or paused between two attempts. */
export const TURN_SO_FAR = 'turn-so-far';

/** The lock makes a write wait for an erasure that is under way, and then find no run. */
const INSERT = `INSERT INTO $schema.journal SELECT seq, $2, $3, $4, $5
  FROM $schema.runs WHERE id = $1 AND (finished_at IS NULL OR failed = 1) FOR KEY SHARE`;
const REPLACE = 'ON CONFLICT (run, kind, position) DO UPDATE SET quoted = excluded.quoted, value = excluded.value';

export function createJournal({ read, write }: Database) {
  return {
    /** Writes to the journal of a run that is not done. The people whom it quotes are on `adapter`. */
    async record(runId: string, adapter: string, entry: JournalEntry): Promise<void> {
      await write(`${INSERT} ${REPLACE}`, toValues(runId, entry, adapter));
    },

    /** The same for an entry with nobody's words, but false if the claim is lost. A later claim waits for the write, and reads it. */
    async recordIfHeld(claim: Record<'seq' | 'ticket' | 'delivery', unknown>, entry: JournalEntry): Promise<boolean> {
      const sql = `INSERT INTO $schema.journal SELECT seq, $4, $5, NULL, $6 FROM $schema.runs JOIN $schema.queue USING (seq)
        WHERE seq = $1 AND ticket = $2 AND delivery = $3 AND state = 'running'
        FOR KEY SHARE OF runs FOR SHARE OF queue ${REPLACE} RETURNING run`;
      const { kind, position, value } = entry;
      const values = [claim.seq, claim.ticket, claim.delivery, kind, toJsonText(position), JSON.stringify(value)];
      return (await write(sql, values)).length > 0;
    },

    /** How far the unfinished later runs of a lane have got. */
    async laterTurns({ seq, lane }: { seq: number; lane: string }): Promise<NewTurn[]> {
      const sql = `SELECT value FROM $schema.queue CROSS JOIN $schema.journal
        WHERE lane = $1 AND seq > $2 AND run = seq AND kind = '${TURN_SO_FAR}'`;
      return (await read<{ value: string }>(sql, [lane, seq])).flatMap(({ value }) => toTurn(value) ?? []);
    },

    /** Stores the timeline of a run that is running, ahead of the attempt's ending. */
    async saveTimeline(runId: string, timeline: Json): Promise<void> {
      const sql = `UPDATE $schema.runs SET timeline = $2
        WHERE id = $1 AND finished_at IS NULL AND (SELECT state FROM $schema.queue WHERE queue.seq = runs.seq) = 'running'`;
      await write(sql, [runId, toJsonText(timeline)]);
    },
  };
}

function toValues(runId: string, { kind, position, value }: JournalEntry, adapter?: string) {
  const json = JSON.stringify(value);
  return [runId, kind, toJsonText(position), toColumn(quotedIn(json, adapter)), json];
}

/** Like `record`, but an entry that is there stays. Returns whether it wrote one. */
export function* recordOnce(runId: string, entry: JournalEntry, adapter?: string): Statements<boolean> {
  const sql = `${INSERT} ON CONFLICT DO NOTHING RETURNING kind`;
  return (yield* query(sql, ...toValues(runId, entry, adapter))).length > 0;
}

export function* readJournal(run: number): Statements<JournalEntry[]> {
  const sql = `SELECT kind, position, value FROM $schema.journal WHERE run = $1 AND kind <> '${TURN_SO_FAR}'`;
  return (yield* query<Record<keyof JournalEntry, string>>(sql, run)).map((row) => {
    const [position, value] = [fromJsonText<string>(row.position), fromJsonText<Json>(row.value)];
    const isReadable = typeof position === 'string' && (value !== null || row.value === 'null');
    return { kind: row.kind, position, value: isReadable ? value : undefined };
  });
}

export function* writeTurnSoFar(run: number, turn: NewTurn): Statements<void> {
  const json = JSON.stringify(turn);
  const sql = `INSERT INTO $schema.journal VALUES ($1, '${TURN_SO_FAR}', '""', $2, $3) ${REPLACE}`;
  yield* query(sql, run, toColumn(quotedIn(json, turn.sender.adapter)), json);
}

export function* readTurnSoFar(run: number): Statements<NewTurn | undefined> {
  const sql = `SELECT value FROM $schema.journal WHERE run = $1 AND kind = '${TURN_SO_FAR}'`;
  const [row] = yield* query<{ value: string }>(sql, run);
  return row && toTurn(row.value);
}

/** A damaged one is left out. */
function toTurn(json: string): NewTurn | undefined {
  const turn = Object(fromJsonText(json)) as NewTurn;
  const isSound = typeof turn.conversation === 'string' && turn.data && turn.sender && Number.isInteger(turn.keep);
  return isSound && turn.keep > 0 ? turn : undefined;
}
