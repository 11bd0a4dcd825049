import { hash } from 'node:crypto';
import type { Database } from './driver.js';
import { fromJsonText, lookupKey } from './encoding.js';
import type { StoredMessage } from './messages.js';
import { type RunRecord, type RunRow, toRunRecord } from './runs.js';

// What a page asks about one chat again and again. Neither statement costs more as the chat grows.

export type OpenRun = RunRecord & { asksSender: boolean; temporary?: string };

/** A page of the transcript, and one more to tell whether there are earlier ones. */
const LATEST = 101;
const latestRuns = (chat: string) =>
  `(SELECT seq, failed, attempts FROM $schema.runs WHERE chat = ${chat} ORDER BY seq DESC LIMIT ${LATEST}) AS latest`;

const VERSION = `SELECT given.number AS number,
  (SELECT sum(stamp) FROM (SELECT stamp FROM $schema.messages
    WHERE chat = given.chat AND replaced = 0 AND (shown IS NOT NULL OR state = 'open')
    ORDER BY after_seq DESC, place DESC LIMIT ${LATEST}) AS latest) AS messages,
  (SELECT string_agg(seq || ' ' || failed || attempts || coalesce((SELECT state FROM $schema.queue WHERE queue.seq = latest.seq), ''), ',')
    FROM ${latestRuns('given.chat')}) AS runs,
  (SELECT count(*) FROM $schema.pauses WHERE chat = given.chat AND ends_at > given.now) AS pauses
  FROM $given(number integer, chat bigint, now float8)`;

const OPEN_RUNS = `SELECT runs.*, state, due_at, started_at,
    (SELECT count(*) FROM $schema.approvals WHERE run = runs.seq AND asked_in IS NOT NULL AND decision IS NULL) AS questions,
    (SELECT max(content) FROM $schema.messages WHERE run = runs.seq AND messages.state = 'open' AND approval IS NULL) AS temporary
  FROM ${latestRuns('$1')} CROSS JOIN $schema.runs LEFT JOIN $schema.queue ON queue.seq = runs.seq
  WHERE runs.seq = latest.seq AND (state NOT IN ('scheduled', 'paused') OR runs.failed = 1 AND NOT EXISTS
    (SELECT 1 FROM $schema.runs AS later INDEXED BY runs_of_chat
      WHERE later.chat = $1 AND later.seq > runs.seq AND later.sender = runs.sender AND coalesce(later.skipped, '') <> '"answered"'))
  ORDER BY runs.seq`;

export function createChatState({ read }: Database) {
  return {
    /** For each chat, a text that changes with its latest messages, its runs and its pause. */
    async versionsOf(addresses: string[], now: number): Promise<string[]> {
      const given = addresses.map((address, number) => ({ number, chat: lookupKey(address), now }));
      const rows = await read<{ number: number }>(VERSION, given);
      return rows
        .sort((a, b) => a.number - b.number)
        .map((row) => hash('sha256', JSON.stringify({ ...row, number: 0 }), 'base64url'));
    },

    /** A chat's runs that are under way or wait for someone, and one that has failed if its sender has not written since. */
    async openRunsIn(address: string): Promise<OpenRun[]> {
      const rows = await read<RunRow & { questions: number; temporary: string | null }>(OPEN_RUNS, [
        lookupKey(address),
      ]);
      return rows
        .map((row) => ({
          ...toRunRecord(row),
          asksSender: row.questions > 0,
          temporary: fromJsonText<StoredMessage['content']>(row.temporary)?.whole?.body,
        }))
        .filter(({ request }) => request.address === address);
    },
  };
}
