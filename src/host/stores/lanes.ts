import { randomUUID } from 'node:crypto';
import { type Database, lock, type Offer, query, queryEach, type Statements } from './driver.js';
import { COMING_BACK, RANK_COMING_BACK, type Ranks, STAFF } from './ranks.js';

/**
 * Where an unfinished run is. The three in `HOLDS_A_PLACE` each use one of their lane's `max_runs`.
 *
 *   scheduled ─▶ behind ─▶ ready ─▶ running ─▶ done or failed
 *                  ▲         ▲        │ │
 *                  │     retrying ◀───┘ │
 *                  └─ waiting, paused ◀─┘
 *
 * `waiting` is for an approval or an answer, and `paused` is a reminder or a trigger until its chat's pause ends.
 */
export type QueueState = 'scheduled' | 'behind' | 'ready' | 'running' | 'retrying' | 'waiting' | 'paused';

/** Why a run is to send nothing more. */
export type Halt = 'cancelled' | 'paused';

export interface QueueRow {
  seq: number;
  agent: string;
  adapter: string;
  lane: string;
  max_runs: number;
  sender: number | null;
  state: QueueState;
  rank: number | null;
  due_at: number | null;
  cancelled: number;
}

export interface StoreHooks {
  /** Says that a run of this agent may start. With none, anything may have changed, and staff may have written. */
  wake(agent?: string): void;
  /** Names runs that this process may have claimed, and that were cancelled, erased or silenced by a pause. */
  halt(ids: string[], why: Halt): void;
  /** Says when the next run is due. */
  setAlarm(at: number): void;
  report(error: Error): void;
}

/** What the parts of one store share. */
export interface Shared extends Database {
  hooks: StoreHooks;
  readonly ranks: Ranks;
}

const HOLDS_A_PLACE = "state IN ('ready', 'running', 'retrying')";
export const placesTaken = (lane: string) =>
  `(SELECT count(*) FROM $schema.queue AS held WHERE held.lane = ${lane} AND held.${HOLDS_A_PLACE})`;

const NEXT_IN_LANE = `SELECT seq, agent, adapter, queue.lane, max_runs, sender, rank FROM $given(lane text), $schema.queue
  WHERE seq = (SELECT seq FROM $schema.queue WHERE lane = given.lane AND state = 'behind' ORDER BY seq LIMIT 1)
    AND max_runs > ${placesTaken('given.lane')}`;
const LOWEST_RANK = `SELECT rank FROM $schema.queue INDEXED BY queue_ready
  WHERE agent = $1 AND state = 'ready' AND rank > ${COMING_BACK} ORDER BY rank LIMIT 1`;
const MAKE_READY = `UPDATE $schema.queue
  SET state = 'ready', rank = given.rank, ticket = given.ticket, delivery = -1, due_at = NULL
  FROM $given(seq bigint, rank float8, ticket text) WHERE queue.seq = given.seq`;
const COME_BACK = `UPDATE $schema.queue SET state = 'behind', rank = ${RANK_COMING_BACK}, due_at = NULL, started_at = NULL
  WHERE seq = $1`;
const OVERTAKE = `UPDATE $schema.queue SET state = 'behind', ticket = NULL
  WHERE lane = $1 AND state = 'ready' AND seq > $2 AND started_at IS NULL`;

/** Runs a transaction that moves runs, and then wakes the workers of those that may start. */
export async function changeLanes<Result>(shared: Shared, work: (lanes: Lanes) => Statements<Result>): Promise<Result> {
  const lanes = new Lanes(shared.ranks);
  const result = await shared.transaction(work(lanes));
  for (const agent of lanes.agentsToWake) shared.hooks.wake(agent);
  return result;
}

/**
 * Decides which runs may start, within one transaction. Lock every lane that it is to change first, and all in one call:
 * otherwise a run that is stored while another ends could be seen by neither, and never start.
 */
export class Lanes {
  readonly ranks: Ranks;
  readonly agentsToWake = new Set<string | undefined>();

  constructor(ranks: Ranks) {
    this.ranks = ranks;
  }

  /** Locks the lanes of the runs that `sql` selects, and returns those that it then still does. */
  *lockSelected<Row extends { lane: string } = QueueRow>(sql: string, ...values: unknown[]): Statements<Row[]> {
    const lanes = new Set((yield* query<Row>(sql, ...values)).map(({ lane }) => lane));
    if (lanes.size === 0) return [];
    yield* lock([...lanes]);
    return (yield* query<Row>(sql, ...values)).filter(({ lane }) => lanes.has(lane));
  }

  /** Lets the oldest runs of these lanes start, as far as there are free places. */
  *fill(runs: { lane: string }[]): Statements<void> {
    for (let lanes = new Set(runs.map(({ lane }) => lane)); lanes.size > 0; ) {
      const given = [...lanes].map((lane) => ({ lane }));
      const next = yield* queryEach<QueueRow>(NEXT_IN_LANE, given);
      yield* this.makeReady(next);
      lanes = new Set(next.flatMap(({ lane, max_runs }) => (max_runs > 1 ? lane : [])));
    }
  }

  /** A process that is new, or has claimed nothing lately, would otherwise rank runs far from those that are ready. */
  *alignRanks(agent: string): Statements<void> {
    if (this.ranks.aligned.has(agent)) return;
    this.ranks.align(agent, (yield* query<{ rank: number }>(LOWEST_RANK, agent))[0]?.rank);
  }

  *makeReady(runs: QueueRow[]): Statements<void> {
    for (const { agent } of runs) yield* this.alignRanks(agent);
    const ready = runs
      .toSorted((a, b) => a.seq - b.seq)
      .map((run) => ({
        seq: run.seq,
        agent: run.agent,
        lane: run.lane,
        adapter: run.adapter,
        rank: run.rank === COMING_BACK || run.rank === STAFF ? run.rank : this.ranks.take(run),
        ticket: randomUUID(),
      }));
    yield* queryEach(MAKE_READY, ready);
    yield* this.offer(ready);
  }

  /** For runs that have become ready. A job that is offered and no longer wanted is dropped by the worker that gets it. */
  *offer(ready: Offer[]): Statements<void> {
    for (const { agent, rank } of ready) this.agentsToWake.add(rank === STAFF ? undefined : agent);
    if (ready.length > 0) yield (tx) => tx.offer?.(ready);
  }

  /** Puts a run that has begun before ahead of the later ones of its lane that have not. */
  *comeBack(run: { seq: number; lane: string }): Statements<void> {
    yield* query(COME_BACK, run.seq);
    yield* query(OVERTAKE, run.lane, run.seq);
    yield* this.fill([run]);
  }
}
