import { type Database, lock, query, type Statements } from './driver.js';
import { fromJsonText, lookupKey } from './encoding.js';
import { OF_RUN_NOT_DONE } from './journal.js';
import { type Person, tagOf } from './people.js';

export interface Pause {
  address: string;
  since: number;
  until: number;
  /** How long it lasts from each message of staff. */
  forMs: number;
  reason?: string;
  /** The run that handed the chat over. */
  runId?: string;
  /** With whom it is erased. */
  person?: Person;
}

type Change = (pause: Pause | undefined) => Pause | undefined;
/** An entry in a run's journal. */
type Once = { runId: string; kind: string };
type Row = { data: string };

/** A damaged one is left out. */
const toPauses = (rows: Row[]) => rows.flatMap(({ data }) => fromJsonText<Pause | null>(data) ?? []);

export function createPauses({ read, write, transaction }: Database) {
  const soonest = async () =>
    (await read<{ at: number | null }>('SELECT min(ends_at) AS at FROM $schema.pauses'))[0]?.at ?? undefined;

  return {
    /**
     * Reads and writes with no other write in between. `change` must not throw.
     * With `once`, it also writes that entry, and does nothing if it is there or the run is gone.
     */
    changePause: (address: string, change: Change, once?: Once) => transaction(changePause(address, change, once)),

    /** Those that have run out are listed too, until `endPauses` has removed them. */
    pauses: async (): Promise<Pause[]> => toPauses(await read('SELECT data FROM $schema.pauses')),

    /** Removes and returns the pauses that have run out, and says when the next one will. */
    async endPauses(now: number): Promise<{ ended: Pause[]; next?: number }> {
      // Most sweeps find none, and should not wait for a commit.
      const next = await soonest();
      if (next === undefined || next > now) return { ended: [], next };
      const ended = toPauses(await write('DELETE FROM $schema.pauses WHERE ends_at <= $1 RETURNING data', [now]));
      return { ended, next: await soonest() };
    },
  };
}

function* changePause(address: string, change: Change, once?: Once): Statements<void> {
  const chat = lookupKey(address);
  yield* lock([`pause:${chat}`]);
  if (once) {
    const sql = `INSERT INTO $schema.journal SELECT seq, $2, '""', NULL, 'true' ${OF_RUN_NOT_DONE} ON CONFLICT DO NOTHING RETURNING kind`;
    if ((yield* query(sql, once.runId, once.kind)).length === 0) return;
  }
  const rows = yield* query<Row>('DELETE FROM $schema.pauses WHERE chat = $1 RETURNING data', chat);
  const pause = change(toPauses(rows).find((pause) => pause.address === address));
  if (!pause) return;
  const owner = pause.person && tagOf(pause.person);
  yield* query('INSERT INTO $schema.pauses VALUES ($1, $2, $3, $4)', chat, pause.until, owner, JSON.stringify(pause));
}
