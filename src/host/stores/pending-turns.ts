import type { RunRequest } from '../../core/host.js';
import { directThreadOf } from '../../core/run.js';
import { query, queryEach, type Statements } from './driver.js';
import { fromJsonText, lookupKey } from './encoding.js';
import { senderOf, tagOf } from './people.js';
import { INSERT_TURN, type TurnData, toTurnRow } from './turns.js';

// Staff write outside a conversation's lane, where a run could be rewriting its turns. So their words wait here,
// and the conversation's next run takes them into its memory. So do those of a trigger that knew no conversation.

/** With no `conversation`, it is for whichever the agent's next run at the address has. */
export interface PendingTurn {
  agent: string;
  address: string;
  conversation?: string;
  /** The newest run that came before it. */
  afterSeq: number;
  /** The seq of a run that it is deleted with. */
  run?: number;
  owner?: string;
  data: TurnData;
}

type Row = { seq: number; conversation: string | null; owners: string | null; address: string; data: string };

const INSERT = `INSERT INTO $schema.pending_turns (agent, chat, address, conversation, after_seq, run, owners, data)
  SELECT given.agent, given.chat, given.address, given.conversation, given.after_seq, given.run, given.owners, given.data
  FROM $given(agent text, chat bigint, address text, conversation text, after_seq bigint, run bigint, owners text, data text)`;

export const pendingFor = (conversation: string, chat: string, agent: string) =>
  `$schema.pending_turns AS pending WHERE (pending.conversation = ${conversation}
    OR (pending.chat = ${chat} AND pending.agent = ${agent} AND pending.conversation IS NULL))`;

export function addPendingTurns(turns: PendingTurn[]): Statements<unknown> {
  const rows = turns.map(({ address, afterSeq, owner, data, ...turn }) => ({
    ...turn,
    chat: lookupKey(address),
    address: JSON.stringify(address),
    after_seq: afterSeq,
    owners: owner,
    data: JSON.stringify(data),
  }));
  return queryEach(INSERT, rows);
}

/** Moves the turns that wait for a run's conversation into it, as far as they came before the run `beforeSeq`. */
export function* adoptTurns(conversation: string, request: RunRequest, beforeSeq: number): Statements<void> {
  const { agent, address, input } = request;
  const sql = `SELECT * FROM ${pendingFor('$1', '$2', '$3')} AND after_seq < $4 ORDER BY after_seq, seq FOR UPDATE`;
  const found = yield* query<Row>(sql, conversation, lookupKey(address), agent, beforeSeq);
  const rows = found.filter((row) => row.conversation !== null || fromJsonText(row.address) === address);
  const turns = rows.map((row) => {
    const turn = Object(fromJsonText(row.data)) as TurnData;
    // Only this run can tell whether the chat is a direct one, and with whom.
    if (row.conversation === null) turn.thread = directThreadOf(input);
    const owner = row.conversation === null && input.event === 'direct' ? tagOf(senderOf(request)) : row.owners;
    return toTurnRow(conversation, JSON.stringify(turn), turn, owner ? [owner] : [], []);
  });
  const seqs = rows.map(({ seq }) => ({ seq }));
  yield* queryEach(
    'DELETE FROM $schema.pending_turns USING $given(seq bigint) WHERE pending_turns.seq = given.seq',
    seqs,
  );
  yield* queryEach(INSERT_TURN, turns);
}
