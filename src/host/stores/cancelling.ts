import type { CancelRequest } from '../../core/host.js';
import { withdrawApprovals } from './approvals.js';
import { query, type Statements } from './driver.js';
import { fromJsonText, lookupKey } from './encoding.js';
import { asCancelled, type Finished, finish, forgetRecords, type Left, RETURNING_LEFT } from './endings.js';
import { readTurnSoFar } from './journal.js';
import { changeLanes, type Lanes, type QueueRow, type Shared } from './lanes.js';
import { FAILED_RUN } from './queue.js';
import { type RunRow, requestOf } from './runs.js';
import { addToTallies } from './stats.js';
import { lockValue, writeValue } from './values.js';

type Row = QueueRow & RunRow;
/** With `deduplicated`, the runs are those that the key cancelled the first time. */
type Cancelled = { ids: string[]; threadIds: string[]; deduplicated: boolean };

const UNFINISHED = `SELECT queue.*, id, attempts, request FROM $schema.runs CROSS JOIN $schema.queue WHERE queue.seq = runs.seq`;

/** A run that is running keeps its place in its lane until its attempt has ended. Any other ends at once. */
export function createCancelling(shared: Shared) {
  return {
    /** Ends an unfinished run and withdraws its approvals, or dismisses a failed one; false for any other. */
    cancel: (id: string, now: number): Promise<boolean> =>
      changeLanes(shared, function* (lanes) {
        // With its lane locked, it cannot fail or be retried between the next two reads.
        yield* lanes.lockSelected('SELECT lane FROM $schema.runs WHERE id = $1', id);
        const runs = yield* query<Row>(`${UNFINISHED} AND id = $1`, id);
        const [failed] = yield* query<RunRow>(FAILED_RUN, id);
        yield* failed ? dismiss(failed, now) : cancel(lanes, runs, now);
        return runs.length > 0 || failed !== undefined;
      }),

    /** Cancels a sender's unfinished runs, unless it knows the key. It remembers the key until `expiresAt`. */
    cancelFrom: (sender: CancelRequest, now: number, expiresAt: number): Promise<Cancelled> =>
      changeLanes(shared, function* (lanes) {
        const markId = `cancel:${sender.key}`;
        const mark = yield* lockValue(markId);
        if (mark)
          return { ids: [fromJsonText<string[] | null>(mark.json) ?? []].flat(), threadIds: [], deduplicated: true };

        const sql = `${UNFINISHED} AND runs.sender = $1 AND state NOT IN ('scheduled', 'paused')`;
        const inChat = (yield* lanes.lockSelected<Row>(sql, lookupKey(sender.authorId))).filter((run) =>
          isFrom(sender, run),
        );
        const inThread = inChat.filter((run) => threadOf(run) === sender.threadId);
        const runs = inThread.length > 0 ? inThread : inChat;
        const ids = runs.map(({ id }) => id);
        yield* writeValue(markId, { json: JSON.stringify(ids), expiresAt });
        yield* cancel(lanes, runs, now);
        return { ids, threadIds: [...new Set(runs.map(threadOf))], deduplicated: false };
      }),
  };
}

const threadOf = (run: Row) => requestOf(run).input.threadId;

function isFrom(sender: CancelRequest, run: Row): boolean {
  const { channel, input, triggered } = requestOf(run);
  return (
    (!triggered || input?.scheduled === true) &&
    channel === sender.channel &&
    input?.adapter === sender.adapter &&
    input.channelId === sender.channelId &&
    input.message?.author?.id === sender.authorId
  );
}

/** It keeps its error, and the turn that it has left. */
function* dismiss(run: RunRow, now: number): Statements<void> {
  const { seq, finished_at } = run;
  yield* query(
    `UPDATE $schema.runs SET failed = 0, skipped = '"cancelled"', finished_at = $2 WHERE seq = $1`,
    seq,
    now,
  );
  yield* withdrawApprovals(seq, now);
  yield* forgetRecords([{ seq, has_journal: 1, has_content: 1 }]);
  yield* addToTallies([{ at: finished_at as number, failed: -1, skipped: Number(!requestOf(run).say) }]);
}

function* cancel(lanes: Lanes, runs: Row[], now: number): Statements<void> {
  const finished: Finished[] = [];
  for (const run of runs) {
    const { seq, attempts } = run;
    lanes.ranks.forget(run);
    yield* withdrawApprovals(seq, now);
    // A claim takes no lock, so the run may have begun since it was read.
    const [left] = yield* query<Left>(
      `DELETE FROM $schema.queue WHERE seq = $1 AND state <> 'running' ${RETURNING_LEFT}`,
      seq,
    );
    if (left) finished.push({ run: left, ending: asCancelled({ now, attempts }, yield* readTurnSoFar(seq)) });
    else yield* query('UPDATE $schema.queue SET cancelled = 1 WHERE seq = $1', seq);
  }
  yield* finish(lanes, finished);
}
