import type { RunRequest } from '../../../core/host.js';
import { blankRequest, isSoundRequest } from '../../engine/damage.js';
import { laneOf } from '../../engine/identifiers.js';
import { query, queryEach, type Statements } from '../driver.js';
import { fromJsonText, lookupKey } from '../encoding.js';
import { groupBy } from '../group-by.js';
import type { Lanes, QueueRow } from '../lanes.js';
import { tagOfKey } from '../people.js';
import { toQueued, toRunColumns } from '../queue.js';
import { COMING_BACK, STAFF } from '../ranks.js';
import { addToTallies } from '../stats.js';
import { convertApprovals } from './approvals.js';
import { convertJournal } from './journal.js';
import { Messages } from './messages.js';
import { insert, type OldRun, type RunRow } from './old.js';
import { convertTimeline } from './transcript.js';
import { noteSender, type Senders } from './turns.js';

/** A notice's values are under hashed keys, but begin with `{"approvalId":"` and that id. */
const APPROVAL_OF_VALUE = 'substr(json, 16, 32)';
export const INDEX_NOTICES = `CREATE INDEX old_notices ON $schema.old_keyed_values (${APPROVAL_OF_VALUE})`;
const NOTICES = `SELECT run_id, json FROM $given(id text), $schema.old_approvals CROSS JOIN $schema.old_keyed_values
  WHERE run_id = given.id AND ${APPROVAL_OF_VALUE} = old_approvals.id`;
const COPY_FILES = 'INSERT INTO $schema.files SELECT $1, ref, data FROM $schema.old_files WHERE run_id = $2';
const ofRuns = (table: string, columns = `old_${table}.*`) =>
  `SELECT ${columns} FROM $given(id text), $schema.old_${table} WHERE run_id = given.id`;

/** Converts some runs, and all that belongs to them. */
export function* convertRuns(rows: RunRow[], from: number, lanes: Lanes, senders: Senders): Statements<void> {
  const unfinished = rows.filter(({ status }) => status !== 'done');
  const journals = yield* byRun<OldRun['journal']>(ofRuns('journal'), unfinished);
  const approvals = yield* byRun<OldRun['approvals']>(ofRuns('approvals'), rows);
  const notices = yield* byRun<OldRun['notices']>(NOTICES, from >= 2 ? rows.filter(({ id }) => approvals.has(id)) : []);
  const files = yield* byRun(ofRuns('files', 'run_id'), from >= 2 ? rows : []);
  const sent = yield* byRun<OldRun['sent']>(ofRuns('sent'), from >= 3 ? rows : []);

  const converted = rows.map((row) => {
    const request = fromJsonText<RunRequest>(row.request);
    const isSound = isSoundRequest(request);
    if (isSound && from === 1) noteSender(senders, row.lane, request);
    const own = <Row>(all: Map<string, Row[]>) => all.get(row.id) ?? [];
    const asked = isSound ? { ...request, agent: row.agent } : blankRequest(row.agent);
    const parts = { journal: own(journals), approvals: own(approvals), notices: own(notices), sent: own(sent) };
    return convertRun({ ...row, ...parts, asked }, isSound ? toRunColumns({ request }) : keysOf(row, request), from);
  });
  for (const table of ['runs', 'queue', 'journal', 'messages', 'approvals'] as const) {
    const added = converted.flatMap((run): object[] => run[table]);
    yield* insert(table, added);
  }
  yield* lanes.makeReady(converted.flatMap(({ queue }) => queue).filter(({ state }) => state === 'ready'));
  // Run by run, so that no statement takes long.
  for (const { seq, id } of rows) if (files.has(id)) yield* query(COPY_FILES, seq, id);
  if (from === 1) yield* addToTallies(rows.flatMap(toTally));
}

function* byRun<Rows extends object[]>(sql: string, runs: RunRow[]): Statements<Map<string, Rows[number][]>> {
  const given = runs.map(({ id }) => ({ id }));
  return groupBy(yield* queryEach<Rows[number] & { run_id: string }>(sql, given), ({ run_id }) => run_id);
}

type Keys = Omit<ReturnType<typeof toRunColumns>, 'json'>;

/** What can still be told of a run whose request is damaged. */
function keysOf({ author_key, address_key }: RunRow, request: Partial<RunRequest> | null): Keys {
  const sender = author_key ?? lookupKey(request?.input?.message?.author?.id);
  const owners = sender === null ? null : tagOfKey(sender, undefined);
  return { chat: address_key ?? lookupKey(request?.address), sender, owners, quoted: null };
}

/** Returns its rows for each table. */
function convertRun(old: OldRun, { chat, sender, owners, quoted }: Keys, from: number) {
  const { seq, id, agent, created_at, finished_at, attempts, skipped, error, status } = old;
  // Staff's words were in the bot's lane.
  const { lane, max_runs } = old.asked.say ? { lane: laneOf(old.asked), max_runs: 1 } : old;
  const messages = new Messages(old);
  const journal = convertJournal(old, messages, from);
  const timeline = convertTimeline(old, messages, from);
  const approvals = convertApprovals(old, messages);
  const ending = { finished_at, failed: Number(status === 'failed'), attempts, skipped, error, timeline };
  const request = status === 'erased' ? null : old.request;
  const run = { seq, id, agent, lane, max_runs, created_at, request, chat, sender, owners, quoted, ...ending };
  const queue = finished_at === null ? [{ ...toQueued(run, old.asked), ...placeOf(old) }] : [];
  return { runs: [run], queue, journal, messages: messages.toRows(), approvals };
}

/** A run that had begun keeps its place in its lane. One that was running keeps its claim too, which counts as a death. */
function placeOf(old: OldRun) {
  const { status, due_at, claims, attempts, admitted, begun, lease = -1, journal } = old;
  // Postgres had `lease`, and SQLite the other two.
  const hasBegun = status === 'running' || lease >= 0 || Boolean(admitted && (begun ?? claims + attempts));
  const inLane = status === 'queued' && due_at !== null ? 'retrying' : hasBegun ? 'ready' : 'behind';
  const state: QueueRow['state'] = status === 'scheduled' || status === 'waiting' ? status : inLane;
  const wasInOutage = journal.some(({ key, value }) => key === '"tries"' && value.includes('"outage"'));
  const has = (kind: string) => journal.some(({ key }) => key === JSON.stringify(kind));
  const rank = hasBegun || attempts > 0 || journal.length > 0 ? COMING_BACK : null;
  return {
    state,
    due_at,
    claims,
    rank: old.asked.say ? STAFF : rank,
    in_pause: has('paused') ? 'silent' : status === 'waiting' || has('handed-over') ? 'goes on' : null,
    started_at: hasBegun ? (old.started_at ?? old.created_at) : null,
    in_outage: old.in_outage ?? Number(wasInOutage),
    cancelled: Number(old.cancelled ?? 0),
  };
}

function toTally({ status, created_at, finished_at: at }: RunRow) {
  if (at === null) return [];
  return status === 'failed' ? { at, failed: 1 } : { at, answered: 1, total_ms: at - created_at };
}
