import type { RunRequest } from '../../core/host.js';
import type { Json } from '../../core/messages.js';
import { batched } from './batch.js';
import { type ClaimFilter, type Job, lock, query, queryEach, type Statements } from './driver.js';
import { fromJsonText } from './encoding.js';
import { type Ending, endAttempts, type Settlement } from './endings.js';
import { type JournalEntry, readJournal } from './journal.js';
import { changeLanes, type Shared } from './lanes.js';
import { readMessages, type StoredMessage } from './messages.js';
import { holds, type Pause } from './pauses.js';
import { adoptTurns, pendingFor } from './pending-turns.js';
import { requestOf } from './runs.js';
import type { OwnedTurn } from './turns.js';

/** A run that this process is to execute. */
export interface Claim {
  id: string;
  seq: number;
  lane: string;
  createdAt: number;
  request: RunRequest;
  /** How many attempts have ended. */
  attempts: number;
  /** How many claims in a row were never settled, because their process died. */
  interruptions: number;
  /** These three are what earlier attempts recorded. */
  timeline?: Json;
  journal: JournalEntry[];
  messages: StoredMessage[];
  /** Its conversation's turns at the time of the claim. Missing if some are pinned: those can be many. */
  turns?: OwnedTurn[];
  /** Whether a pause keeps the bot from answering it. */
  paused: boolean;
  /** Whether its chat has a pause that has run out, and has yet to be ended. */
  pauseIsDue: boolean;
  /** Whether a question in its chat waits for an answer. */
  mayAnswer: boolean;
  /** Whether it was cancelled while an earlier claim held it. */
  cancelled: boolean;
  /** Only this claim can end the attempt. */
  ticket: string;
  delivery: number;
  job?: Job;
}

type ClaimRow = Pick<Claim, 'id' | 'seq' | 'lane' | 'attempts' | 'ticket' | 'delivery'> &
  Record<'request' | 'timeline' | 'turns' | 'pause' | 'in_pause', string | null> &
  Record<'rank' | 'claims' | 'cancelled' | 'created_at' | 'has_record' | 'has_pending' | 'has_question', number> & {
    agent: string;
  };

const OF_RUN = ['id', 'created_at', 'attempts', 'request', 'timeline'];
/** All that a first attempt reads. An agent with memory has a lane for each conversation, under the same id. */
const RETURNING = `RETURNING queue.seq, queue.agent, queue.lane, rank, claims, cancelled, in_pause, queue.ticket, queue.delivery,
  CAST(EXISTS (SELECT 1 FROM ${pendingFor('queue.lane', 'queue.chat', 'queue.agent')}) AS integer) AS has_pending,
  CAST(EXISTS (SELECT 1 FROM $schema.approvals WHERE asked_in = queue.chat AND decision IS NULL) AS integer) AS has_question,
  (SELECT data FROM $schema.pauses WHERE pauses.chat = queue.chat) AS pause,
  CASE WHEN NOT EXISTS (SELECT 1 FROM $schema.turns WHERE conversation = queue.lane AND pinned = 1) THEN
    (SELECT coalesce(string_agg(coalesce(owners, '') || ' ' || data, '\n' ORDER BY turns.seq), '')
      FROM $schema.turns WHERE conversation = queue.lane)
  END AS turns,
  CAST(EXISTS (SELECT 1 FROM $schema.journal WHERE run = queue.seq)
    OR EXISTS (SELECT 1 FROM $schema.messages WHERE run = queue.seq) AS integer) AS has_record`;

/** For the only process on a database, which picks the runs itself. SQLite cannot return the columns of a join. */
const CLAIM_NEXT = `UPDATE $schema.queue SET state = 'running', started_at = $3, claims = claims + 1, delivery = delivery + 1
  WHERE seq IN (
    SELECT seq FROM $schema.queue INDEXED BY queue_ready
    WHERE agent = $1 AND state = 'ready' AND rank <= $5 AND instr($4, json_quote(adapter)) = 0
    ORDER BY rank, seq LIMIT $2
  ) ${RETURNING}, ${OF_RUN.map((name) => `(SELECT ${name} FROM $schema.runs WHERE runs.seq = queue.seq) AS ${name}`).join()}`;
/** A run that is still running has lost its worker. That counts as a death, unless the server was away. */
const CLAIM_JOBS = `UPDATE $schema.queue SET state = 'running', started_at = given.now, delivery = given.delivery,
    claims = claims + CASE WHEN given.was_away AND state = 'running' THEN 0 ELSE 1 END
  FROM $given(seq bigint, ticket text, delivery integer, now float8, was_away boolean), $schema.runs
  WHERE queue.seq = given.seq AND runs.seq = given.seq AND queue.ticket = given.ticket AND queue.delivery < given.delivery
    AND state IN ('ready', 'running') ${RETURNING}, ${OF_RUN.join()}`;

const isUnfiltered = ({ except, maxRank }: ClaimFilter) => !except?.length && maxRank === undefined;

function toOwnedTurn(line: string): OwnedTurn {
  const space = line.indexOf(' ');
  return { owners: line.slice(0, space), data: line.slice(space + 1) };
}

/** How a process takes runs, and gives them back. `claimed` has those that it holds. */
export function createClaims(shared: Shared, claimed: Set<Claim>) {
  const { ranks } = shared;
  const settle = batched<Settlement, boolean>((take) => changeLanes(shared, (lanes) => endAttempts(lanes, take)));

  /** Jobs that are no longer wanted are dropped, and others taken in their place. */
  async function claimJobs(agent: string, limit: number, now: number, only: ClaimFilter): Promise<Claim[]> {
    for (;;) {
      const jobs = (await shared.jobs?.take(agent, limit, only)) ?? [];
      if (jobs.length < limit && isUnfiltered(only)) ranks.reset(agent);
      if (jobs.length === 0) return [];
      let claims: Claim[] = [];
      try {
        claims = await shared.transaction(claimFor(jobs, now, shared.jobs?.wasAway));
      } finally {
        for (const job of jobs) if (!claims.some((claim) => claim.job === job)) job.drop();
      }
      if (claims.length < jobs.length) shared.hooks.wake(agent);
      if (claims.length > 0) return claims;
    }
  }

  function* claimFor(jobs: Job[], now: number, was_away?: boolean): Statements<Claim[]> {
    // Otherwise this and a cancellation could each hold a row that the other needs.
    if (jobs.length > 1) yield* lock(jobs.map(({ lane }) => lane));
    const given = jobs.map(({ seq, ticket, delivery }) => ({ seq, ticket, delivery, now, was_away }));
    const claims = yield* toClaims(yield* queryEach<ClaimRow>(CLAIM_JOBS, given), now);
    const unwanted = new Map(jobs.map((job) => [job.ticket, job]));
    for (const claim of claims) {
      claim.job = unwanted.get(claim.ticket);
      unwanted.delete(claim.ticket);
    }
    yield (tx) => tx.finish?.([...unwanted.values()]);
    return claims;
  }

  function* claimNext(agent: string, limit: number, now: number, only: ClaimFilter): Statements<Claim[]> {
    const { except = [], maxRank = Number.MAX_SAFE_INTEGER } = only;
    const rows = yield* query<ClaimRow>(CLAIM_NEXT, agent, limit, now, JSON.stringify(except), maxRank);
    const claims = yield* toClaims(rows, now);
    if (claims.length < limit && isUnfiltered(only)) ranks.reset(agent);
    return claims;
  }

  function* toClaims(rows: ClaimRow[], now: number): Statements<Claim[]> {
    const last = rows.sort((a, b) => a.rank - b.rank || a.seq - b.seq).at(-1);
    if (last) ranks.serve(last.agent, last.rank);
    const claims: Claim[] = [];
    for (const row of rows) {
      const { id, seq, lane, attempts, ticket, delivery, turns } = row;
      const request = requestOf(row);
      const pause = fromJsonText<Pause | undefined>(row.pause);
      const hasPause = Boolean(pause && pause.address === request.address && !request.say);
      const paused = row.in_pause ? row.in_pause === 'silent' : hasPause && holds(pause, now);
      const adopts = row.has_pending && request.conversation && request.input?.message?.author && !request.say;
      // A message that is only to be remembered goes in front of what staff wrote after it.
      if (adopts) yield* adoptTurns(lane, request, paused ? seq : Number.MAX_SAFE_INTEGER);
      claims.push({
        id,
        seq,
        lane,
        attempts,
        ticket,
        delivery,
        createdAt: row.created_at,
        request,
        interruptions: row.claims - 1,
        timeline: fromJsonText(row.timeline),
        journal: row.has_record ? yield* readJournal(seq) : [],
        messages: row.has_record ? yield* readMessages(seq) : [],
        turns: turns === null || adopts ? undefined : turns.split('\n').filter(Boolean).map(toOwnedTurn),
        paused,
        pauseIsDue: hasPause && !paused && (pause?.until ?? Infinity) <= now,
        mayAnswer: row.has_question === 1,
        cancelled: row.cancelled === 1,
        job: undefined,
      });
    }
    return claims;
  }

  return {
    /** Takes up to `limit` runs that may start. */
    async claim(agent: string, limit: number, now: number, only: ClaimFilter = {}): Promise<Claim[]> {
      const wanted = [agent, limit, now, only] as const;
      const claims = await (shared.jobs ? claimJobs(...wanted) : shared.transaction(claimNext(...wanted)));
      for (const claim of claims) claimed.add(claim);
      return claims;
    },

    /**
     * Ends a claim in one transaction; false if it was lost.
     * A waiting run whose approval is already decided is queued instead, and a cancelled one is done, whatever the ending.
     */
    async settle(claim: Claim, ending: Ending): Promise<boolean> {
      const settled = await settle({ claim, ending });
      claim.job?.drop();
      claimed.delete(claim);
      return settled;
    },
  };
}
