import type { RunRequest } from '../../core/host.js';
import type { Json } from '../../core/messages.js';
import {
  APPROVAL_COLUMNS,
  type ApprovalRecord,
  type ApprovalRow,
  type Decision,
  decide,
  toApprovalRecord,
} from './approvals.js';
import { fromJsonText, lookupKey, toJsonText } from './encoding.js';
import { recordOnce } from './journal.js';
import { changeLanes, type Shared } from './lanes.js';
import { type RunRow, requestOf, SELECT_QUEUED } from './runs.js';

// A question to the sender is a row of `approvals` that has `asked_in`. Its answer is in the journal of the run that asks.

const OPEN = `SELECT ${APPROVAL_COLUMNS}, after_seq
  FROM $schema.approvals INDEXED BY approvals_open_questions CROSS JOIN $schema.queue CROSS JOIN $schema.messages
  WHERE asked_in = $1 AND decision IS NULL AND queue.seq = approvals.run
    AND messages.run = approvals.run AND approval = approvals.id AND shown IS NOT NULL
  ORDER BY approvals.seq DESC`;
const LATER = `${SELECT_QUEUED} AND queue.chat = $1 AND queue.seq > $2 AND state <> 'waiting' AND cancelled = 0 ORDER BY queue.seq`;

export function createQuestions(shared: Shared) {
  const { read } = shared;

  return {
    /** The open questions of a chat, by the id of the unfinished run that answers each. The latest is answered first. */
    async answersIn(address: string): Promise<Map<string, ApprovalRecord>> {
      const chat = lookupKey(address);
      const rows = await read<ApprovalRow & { after_seq: number }>(OPEN, [chat]);
      const open = rows.map((row) => ({ question: toApprovalRecord(row), afterSeq: row.after_seq }));
      const since = Math.min(...open.map(({ afterSeq }) => afterSeq));
      const answers = new Map<string, ApprovalRecord>();
      for (const run of open.length > 0 ? await read<RunRow>(LATER, [chat, since]) : []) {
        const index = open.findIndex(
          ({ question, afterSeq }) =>
            run.seq > afterSeq && run.created_at < question.expiresAt && mayAnswer(requestOf(run), question),
        );
        if (index !== -1) for (const { question } of open.splice(index, 1)) answers.set(run.id, question);
      }
      return answers;
    },

    /** Like `decide`. With the decision it stores the answer, and marks the run that brought it, if one did. */
    answer: (question: ApprovalRecord, decision: Decision, adapter: string, answer: object): Promise<boolean> =>
      changeLanes(shared, function* (lanes) {
        if (!(yield* decide(lanes, question.id, decision))) return false;
        const { id, runId } = question;
        yield* recordOnce(runId, { kind: 'answer', position: id, value: answer as Json }, adapter);
        if (decision.runId) yield* recordOnce(decision.runId, { kind: 'answered', position: '', value: runId });
        return true;
      }),

    /** For an answer that came after its asker was claimed. */
    async readAnswer(run: { seq: number }, questionId: string): Promise<unknown> {
      const sql = "SELECT value FROM $schema.journal WHERE run = $1 AND kind = 'answer' AND position = $2";
      return fromJsonText((await read<{ value: string }>(sql, [run.seq, toJsonText(questionId)]))[0]?.value ?? null);
    },
  };
}

/** Only a message does: no click, command, edit, reaction or reminder. */
function mayAnswer({ agent, channel, address, input, triggered }: RunRequest, question: ApprovalRecord): boolean {
  const isThere = agent === question.agent && channel === question.channel && address === question.address;
  return isThere && !triggered && !input?.interaction && input?.message?.author?.id === question.author?.id;
}
