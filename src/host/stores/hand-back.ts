import { query, type Statements } from './driver.js';
import { lookupKey } from './encoding.js';
import type { Lanes, QueueRow } from './lanes.js';
import { addPendingTurns } from './pending-turns.js';
import { requeue } from './queue.js';
import { type RunRow, requestOf } from './runs.js';

// What becomes of a chat's runs when its pause ends. The chat's `pauseLock` is held.

const NOTE = 'Staff have handed this chat back to you. Answer it again from here on, and go by what they have said.';
const HANDED_BACK = { messages: [{ role: 'user' as const, content: JSON.stringify({ note: NOTE }) }], taint: [] };

const SINCE_FIRST_SKIPPED = `SELECT * FROM $schema.runs WHERE chat = $1 AND request IS NOT NULL
  AND seq >= (SELECT min(seq) FROM $schema.runs WHERE chat = $1 AND skipped = '"paused"') ORDER BY seq DESC`;
const LATEST_OF_AGENTS = `SELECT *, CAST(EXISTS (
    SELECT 1 FROM $schema.pending_turns AS pending WHERE pending.chat = $1 AND pending.agent = runs.agent
  ) AS integer) AS has_pending
  FROM $schema.runs WHERE seq IN (SELECT max(seq) FROM $schema.runs WHERE chat = $1 GROUP BY agent)`;

/** A transaction that begins or ends a pause, or ends a run because of one, locks this before any lane. */
export const pauseLock = (address: string) => `pause:${lookupKey(address)}`;

export const isAnswerOfStaff = (run: RunRow) => requestOf(run).say !== undefined && !run.failed && run.skipped === null;

/** The runs of each person's last message, for each agent, that a pause has skipped and staff have not answered. */
export function* findUnanswered(address: string): Statements<RunRow[]> {
  const last = new Map<string, RunRow>();
  for (const run of yield* query<RunRow>(SINCE_FIRST_SKIPPED, lookupKey(address))) {
    const { address: its, triggered, input } = requestOf(run);
    // An answer has become a part of the run that asked.
    if (its !== address || run.skipped === '"answered"') continue;
    if (isAnswerOfStaff(run)) break;
    const key = `${run.sender} ${run.agent}`;
    if (!triggered && input?.interaction?.type !== 'reaction' && !last.has(key)) last.set(key, run);
  }
  return [...last.values()].filter(({ skipped }) => skipped === '"paused"');
}

/** Tells the agents, and lets the runs go on that have waited or are unanswered. Their lanes are locked. */
export function* handBack(lanes: Lanes, address: string, queued: QueueRow[], unanswered: RunRow[]): Statements<void> {
  const latest = yield* query<RunRow & { has_pending: number }>(LATEST_OF_AGENTS, lookupKey(address));
  const afterSeq = Math.max(...latest.map(({ seq }) => seq));
  const remembering = latest.filter((run) => run.has_pending || requestOf(run).conversation);
  yield* addPendingTurns(remembering.map(({ agent }) => ({ agent, address, afterSeq, data: HANDED_BACK })));
  for (const run of queued) if (run.state === 'paused') yield* lanes.comeBack(run);
  yield* requeue(lanes, unanswered);
}
