import type { Decision } from './approvals.js';
import { type Claim } from './claims.js';
import { lock, query, queryEach, type Statements } from './driver.js';
import { fromJsonText, lookupKey } from './encoding.js';
import { TURN_SO_FAR } from './journal.js';
import { changeLanes, type Lanes, type QueueRow, type Shared } from './lanes.js';
import { type MessageRow, toMessage } from './messages.js';
import { type Person, senderOf, tagOf, tagsIn, toColumn, withoutQuotes } from './people.js';
import { type RunRow, requestOf } from './runs.js';
import { TURNS_LOCK } from './turns.js';

/** The person's own runs show which chats are their direct ones. `direct` has more, whose runs may have been pruned. */
export type Erasure = Person & { now: number; direct: { addresses: string[]; conversations: string[] } };
type Erased = { runIds: string[]; turns: number; files: number };

/** Stands for an approver who was erased. With no `by` at all, the decision would pass for the owner's. */
const NOBODY = { id: '', name: '(erased)' };
/** Each table that can quote someone: the column with the JSON, and those that find a row. */
const QUOTING = [
  ['runs', 'request', ['seq']],
  ['journal', 'value', ['run', 'kind', 'position']],
  ['turns', 'data', ['seq']],
  ['keyed_values', 'json', ['id']],
] as const;

/** Whether a column has one of the two tags that stand for a person: with their adapter, or with none. */
const names = (column: string) => `(${column} LIKE '%' || $1 || '%' OR ${column} LIKE '%' || $2 || '%')`;

export function createErasure(shared: Shared, claimed: Set<Claim>) {
  return {
    /**
     * Removes a person in one transaction. The claims on their runs are lost, and nothing more is stored for those.
     * It scans the tables, so that storing a message has no more indexes to keep up.
     */
    async erasePerson(erasure: Erasure): Promise<Erased> {
      const erased = await changeLanes(shared, (lanes) => erase(lanes, erasure));
      for (const claim of claimed) claim.turns = undefined;
      return erased;
    },
  };
}

function* erase(lanes: Lanes, erasure: Erasure): Statements<Erased> {
  const tags = [tagOf(erasure), tagOf({ authorId: erasure.authorId })];
  yield* lock([TURNS_LOCK]);
  const own = (yield* query<RunRow>(`SELECT * FROM $schema.runs WHERE ${names('owners')}`, ...tags)).filter((run) =>
    isOwn(erasure, run),
  );
  const direct = own.filter((run) => requestOf(run).input?.event === 'direct');
  const addresses = new Set([...erasure.direct.addresses, ...direct.map((run) => requestOf(run).address)]);
  const runless = `SELECT * FROM $schema.messages WHERE run IS NULL AND ${names('owners')}`;
  for (const { target } of (yield* query<MessageRow>(runless, ...tags)).map(toMessage))
    if (target?.directWith === erasure.authorId) addresses.add(target.address);
  const runs = [...own, ...(yield* triggeredIn(addresses, direct))];
  // The runs go before the turns, since an ending that is being written may add a turn.
  const files = yield* eraseRuns(lanes, runs, erasure.now);

  const blank =
    'UPDATE $schema.messages SET target = NULL, shown = NULL, content = NULL, approval = NULL, post = NULL, owners = NULL';
  const chats = [...addresses].map((address) => ({ chat: lookupKey(address) }));
  yield* query(`${blank} WHERE ${names('owners')}`, ...tags);
  yield* queryEach(`${blank}, chat = NULL FROM $given(chat bigint) WHERE messages.chat = given.chat`, chats);
  for (const table of ['pauses', 'pending_turns']) {
    yield* query(`DELETE FROM $schema.${table} WHERE ${names('owners')}`, ...tags);
    yield* queryEach(`DELETE FROM $schema.${table} USING $given(chat bigint) WHERE ${table}.chat = given.chat`, chats);
  }
  yield* query(`DELETE FROM $schema.keyed_values WHERE ${names('owners')}`, ...tags);
  yield* query(`DELETE FROM $schema.updates WHERE ${names('owners')}`, ...tags);

  // Before the turns, since it waits for the ending of a run that quotes them.
  yield* eraseQuotes(tags, erasure.authorId);
  const turns = yield* eraseTurns(tags, [...erasure.direct.conversations, ...direct.map(({ lane }) => lane)]);
  yield* eraseDecisions(tags);
  return { runIds: runs.map(({ id }) => id), turns, files };
}

/** Two people may share a tag. If the request is damaged, the tag is all there is to go by. */
function isOwn({ adapter, authorId }: Person, run: RunRow): boolean {
  const request = requestOf(run);
  if (!request.input?.message?.author?.id) return true;
  const sender = senderOf(request);
  return sender.adapter === adapter && sender.authorId === authorId;
}

/** Triggers and staff's words name nobody if they were stored before the person wrote. They go by the chat, with all its threads. */
function* triggeredIn(addresses: Set<string>, direct: RunRow[]): Statements<RunRow[]> {
  const chatOf = (run: RunRow) => JSON.stringify([requestOf(run).input?.adapter, requestOf(run).input?.channelId]);
  const chats = new Set(direct.map(chatOf));
  const unnamed = yield* query<RunRow>('SELECT * FROM $schema.runs WHERE owners IS NULL AND request IS NOT NULL');
  return unnamed.filter((run) => addresses.has(requestOf(run).address) || chats.has(chatOf(run)));
}

/** Returns how many files they had. Each leaves a row with only its id, which turns a redelivery away until it is pruned. */
function* eraseRuns(lanes: Lanes, runs: RunRow[], now: number): Statements<number> {
  const given = runs.map(({ id }) => ({ id }));
  yield* lock(runs.flatMap(({ lane, finished_at, failed }) => (finished_at === null || failed ? lane : [])));
  const itsSeq = '(SELECT seq FROM $schema.runs WHERE id = given.id)';
  const files = yield* queryEach<{ ref: string }>(
    `SELECT ref FROM $given(id text), $schema.files WHERE run = ${itsSeq}`,
    given,
  );
  const queued = yield* queryEach<QueueRow>(
    `DELETE FROM $schema.queue USING $given(id text) WHERE seq = ${itsSeq} RETURNING lane`,
    given,
  );
  // Their journals, messages, approvals and files go with them.
  const remove =
    'DELETE FROM $schema.runs USING $given(id text) WHERE runs.id = given.id RETURNING seq, runs.id, finished_at';
  const removed = (yield* queryEach<RunRow>(remove, given)).map(({ seq, id, finished_at }) => ({
    seq,
    id,
    at: finished_at ?? now,
  }));
  const leave = `INSERT INTO $schema.runs (seq, id, created_at, finished_at, agent, lane, max_runs)
    SELECT given.seq, given.id, given.at, given.at, '', '', 0 FROM $given(seq bigint, id text, at float8)`;
  yield* queryEach(leave, removed);
  yield* lanes.fill(queued);
  return new Set(files.map(({ ref }) => ref)).size;
}

/** A turn that names nobody is from a direct chat, and so is of whoever that conversation is with. */
function* eraseTurns(tags: string[], direct: string[]): Statements<number> {
  type Row = { conversation: string };
  const own = yield* query<Row>(`DELETE FROM $schema.turns WHERE ${names('owners')} RETURNING conversation`, ...tags);
  const theirs = [...new Set([...direct, ...own.map(({ conversation }) => conversation)])].map((id) => ({ id }));
  const sql =
    'DELETE FROM $schema.turns USING $given(id text) WHERE conversation = given.id AND owners IS NULL RETURNING seq';
  return own.length + (yield* queryEach(sql, theirs)).length;
}

function* eraseQuotes(tags: string[], authorId: string): Statements<void> {
  type Row = Record<string, string>;
  for (const [table, column, keys] of QUOTING) {
    const found = `FROM $schema.${table} WHERE ${names('quoted')}`;
    // A value is rewritten under its lock, so that neither this nor a write that crosses with it undoes the other.
    if (table === 'keyed_values')
      yield* lock((yield* query<{ id: string }>(`SELECT id ${found}`, ...tags)).map(({ id }) => id));
    const isRow = keys.map((key, index) => `${key} = $${index + 3}`).join(' AND ');
    for (const row of yield* query<Row>(`SELECT * ${found} FOR NO KEY UPDATE`, ...tags)) {
      const json = withoutQuotes(row[column] as string, (id) => id === authorId);
      const quoted = toColumn(tagsIn(row.quoted ?? null).filter((tag) => !tags.includes(tag)));
      yield* query(
        `UPDATE $schema.${table} SET ${column} = $1, quoted = $2 WHERE ${isRow}`,
        json,
        quoted,
        ...keys.map((key) => row[key]),
      );
      // A step may have reworded the quote in it.
      if (table === 'runs')
        yield* query(`DELETE FROM $schema.journal WHERE run = $1 AND kind = '${TURN_SO_FAR}'`, row.seq);
    }
  }
}

function* eraseDecisions(tags: string[]): Statements<void> {
  const sql = `SELECT id, decision FROM $schema.approvals WHERE ${names('decider')}`;
  for (const { id, decision } of yield* query<{ id: string; decision: string }>(sql, ...tags)) {
    const nameless = JSON.stringify({ ...fromJsonText<Decision>(decision), by: NOBODY });
    yield* query('UPDATE $schema.approvals SET decision = $2, decider = NULL WHERE id = $1', id, nameless);
  }
}
