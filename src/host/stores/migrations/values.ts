import { type Checkpoint, toStored } from '../../../platforms/telegram/checkpoint.js';
import type { Statements } from '../driver.js';
import { fromJsonText } from '../encoding.js';
import type { Pause } from '../pauses.js';
import { idsIn, quotedIn, tagOf, tagOfKey, toColumn } from '../people.js';
import { eachPage, insert } from './old.js';

/** Only the Chat SDK's values have a `subject`: the lookup key of the id with which their key ends. */
type ValueRow = { id: string; json: string; expires_at: number | null; subject: number | null };
type PauseRow = { address_key: number; ends_at: number; data: string };

/** These have become messages. */
const NOTICE = /^\{"approvalId":"[0-9a-f]{32}","channelId":/;

export function convertValues(): Statements<void> {
  return eachPage<ValueRow>('old_keyed_values', { id: '' }, (rows) => insert('keyed_values', rows.flatMap(toValueRow)));
}

function toValueRow({ subject, ...row }: ValueRow): object | [] {
  if (subject === null) return NOTICE.test(row.json) ? [] : row;
  const value = fromJsonText(row.json);
  const { adapter, pending, ...rest } = Object(value) as Partial<Checkpoint> & { adapter?: string };
  const isCheckpoint = Array.isArray(pending) && pending.every((entry) => entry?.update?.update_id !== undefined);
  const json = isCheckpoint ? JSON.stringify({ ...rest, pending: pending.map(toStored) }) : row.json;
  const ids = idsIn(value, row.expires_at !== null);
  const owners = [tagOfKey(subject, undefined), ...ids.map((authorId) => tagOf({ authorId }))];
  const quoted = quotedIn(json, isCheckpoint ? adapter : undefined);
  return { ...row, json, owners: toColumn(owners), quoted: toColumn(quoted) };
}

export function convertPauses(): Statements<void> {
  function convert({ address_key: chat, ends_at, data }: PauseRow) {
    const person = fromJsonText<Pause | null>(data)?.person;
    return { chat, ends_at, data, owners: person ? tagOf(person) : null };
  }
  const start = { address_key: Number.MIN_SAFE_INTEGER };
  return eachPage<PauseRow>('old_pauses', start, (rows) => insert('pauses', rows.map(convert)));
}
