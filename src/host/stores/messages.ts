import type { TranscriptEntry } from '../../core/chats.js';
import type { Button, Extras, PostedPart, Prose } from '../../core/outgoing.js';
import { APPROVAL_COLUMNS, type ApprovalRecord, type ApprovalRow, toApprovalRecord } from './approvals.js';
import { type Database, query, queryEach, type Statements } from './driver.js';
import { fromJsonText, lookupKey, toJsonText } from './encoding.js';

/** A message's content as JSON. A file has its `data`, in base64, only while it is owed. */
export type Described = Prose &
  Omit<Extras, 'files'> & {
    files?: { name: string; size: number; sha256: string; mimeType?: string; data?: string }[];
  };

/** What a chat shows of a message, after the outbound steps. */
export interface Visible extends Pick<Extras, 'format'> {
  text: string;
  files?: { name: string; mimeType?: string; size?: number }[];
  buttons?: Button[];
  /** For a message with buttons in a chat with no platform, so that a click can name it. */
  messageId?: string;
  /** The lookup keys of the platform's ids of its later parts and its files. */
  otherPosts?: (number | null)[];
  /** Set for the words of staff. */
  staff?: { name?: string };
  /** Set for a person's message that no run has. */
  person?: Pick<TranscriptEntry, 'name' | 'messageId' | 'interaction' | 'files'>;
}

/** One version of what a run sends at one position. A `reply` that a retry rewords has several, and an `edit` has its own. */
export interface StoredMessage {
  position: string;
  revision: number;
  /** An `open` notice still has its buttons, and an `open` temporary message is still to be deleted. A later edit of the same run has changed what is `superseded`. */
  state: 'current' | 'owed' | 'open' | 'superseded';
  /** How far the send has got. It holds nobody's words, and is missing if it cannot be read. */
  progress: {
    /** A `guard` is the notice of a guarded action, and `awaiting` the word to a sender whose request waits elsewhere. */
    kind: 'reply' | 'notice' | 'guard' | 'awaiting' | 'question' | 'temporary';
    byStep?: true;
    /** Set for what a step had sent, such as an apology, when its failed run was retried. */
    beforeRetry?: true;
    /** The keys of the posts that have arrived. */
    posts: string[];
    /**
     * Which code owes it, its place among that code's sends, and the position at which its reply began.
     * If it needs an approval, `gatedIn` has the positions of the tool calls and `once`s that it was sent in.
     */
    owed?: { by: string; order: number; reply: string; gatedIn?: string[] };
  };
  /** Erasure takes this and the next two from a message that went to the person, or names them. */
  target?: {
    channel: string;
    address: string;
    /** The platform's messages. Only a reply's first row has them, and `earlierIds`, the ones that it had before. */
    parts?: PostedPart[];
    earlierIds?: string[];
    unanswered?: string;
    /** For a notice: the chat in which its buttons count. */
    channelId?: string;
    /** For a person's message in a direct chat: their id. */
    directWith?: string;
  };
  shown?: Visible;
  /** What the code sent, or a served chat's temporary text, and the text of a stream that broke off. They are deleted when the run is done. */
  content?: { whole?: Described; soFar?: string };
  /** The approval that its buttons decide. */
  approval?: string;
  /** The lookup key of the platform's id of its first part. */
  post?: number | null;
  /** The tag of an approver whom it names. */
  owners?: string | null;
}

/** It takes the transcript's place of the message with the platform's id `replaces`, whichever run sent that. */
export type MessageChange = { message: StoredMessage; replaces?: string };

/** The transcript's sort key. A run's own message is at `[its seq, 0]`. */
export type Place = [seq: number, count: number];
export type PlacedMessage = StoredMessage & { runId?: string; at: number; place: Place };

export type MessageRow = Pick<StoredMessage, 'revision' | 'state' | 'post' | 'owners'> &
  Record<'position' | 'progress' | 'run_id', string> &
  Record<'target' | 'shown' | 'content' | 'approval', string | null> &
  Record<'run' | 'after_seq' | 'place' | 'sent_at', number>;

const SELECT = 'SELECT *, (SELECT id FROM $schema.runs WHERE seq = run) AS run_id FROM $schema.messages';
const IN_TRANSCRIPT = 'shown IS NOT NULL AND replaced = 0';
const NEWEST_FIRST = 'ORDER BY after_seq DESC, place DESC';
const WITH_POST = `${SELECT} WHERE chat = $1 AND post = $2 AND ${IN_TRANSCRIPT} ${NEWEST_FIRST} LIMIT 1`;
const onceShown = (column: string) =>
  `${column} = CASE WHEN old.shown IS NULL THEN excluded.${column} ELSE old.${column} END`;
/** The lock makes it wait for an erasure that is under way, and then find no run. */
const WRITE = `INSERT INTO $schema.messages AS old
    (run, position, revision, state, chat, after_seq, place, sent_at, stamp, post, is_split, approval, owners, progress, target, shown, content)
  SELECT seq, given.position, given.revision, given.state, given.chat,
    coalesce(given.after_seq, (SELECT max(seq) FROM $schema.runs)), coalesce(given.place, $nextPlace), given.sent_at,
    given.stamp, given.post, given.is_split, given.approval, given.owners, given.progress, given.target, given.shown,
    CASE WHEN finished_at IS NULL OR failed = 1 THEN given.content END
  FROM $given(run_id text, position text, revision integer, state text, chat bigint, after_seq bigint, place bigint, sent_at float8,
    stamp integer, post bigint, is_split integer, approval text, owners text, progress text, target text, shown text, content text), $schema.runs
  WHERE id = given.run_id AND request IS NOT NULL FOR KEY SHARE OF runs
  ON CONFLICT (run, position, revision) DO UPDATE SET ${['after_seq', 'place', 'sent_at'].map(onceShown).join(', ')},
    stamp = excluded.stamp, state = excluded.state, chat = excluded.chat, post = excluded.post, is_split = excluded.is_split, approval = excluded.approval,
    owners = excluded.owners, progress = excluded.progress, target = excluded.target, shown = excluded.shown, content = excluded.content`;

export function createMessages({ read, write, transaction }: Database) {
  const select = async (sql: string, values: unknown[]) => (await read<MessageRow>(sql, values)).map(toMessage);

  return {
    /** Writes a run's messages, all or none. */
    async saveMessages(runId: string, changes: MessageChange[], now: number): Promise<void> {
      const rows = changes.map(({ message }) => toMessageRow(runId, message, now));
      if (changes.every(({ replaces }) => replaces === undefined)) await write(WRITE, rows);
      else await transaction(replacing(changes, rows));
    },

    /** What a chat's transcript has before a place, newest first. It goes by the address's lookup key. */
    messagesAt: (address: string, before: Place, limit: number): Promise<PlacedMessage[]> =>
      select(
        `${SELECT} WHERE chat = $1 AND (after_seq, place) < ($2, $3) AND ${IN_TRANSCRIPT} ${NEWEST_FIRST} LIMIT $4`,
        [lookupKey(address), ...before, limit],
      ),

    /** The transcript's message with this id at its platform, by both lookup keys. */
    messagesWith: (address: string, messageId: string) => select(WITH_POST, [lookupKey(address), lookupKey(messageId)]),

    /** In any order, and to any chat. */
    messagesOf: (run: { seq: number }, { inTranscript = false } = {}): Promise<PlacedMessage[]> =>
      select(`${SELECT} WHERE run = $1 ${inTranscript ? `AND ${IN_TRANSCRIPT}` : ''}`, [run.seq]),

    /** The notices with buttons that may have this id at their platform. Check each against its `target`. */
    noticesWith(messageId: string): Promise<PlacedMessage[]> {
      const notices = `${SELECT} WHERE approval IS NOT NULL`;
      return select(`${notices} AND is_split = 0 AND post = $1 UNION ALL ${notices} AND is_split = 1`, [
        lookupKey(messageId),
      ]);
    },

    /** The temporary messages that no attempt is about to delete, since their runs have ended or wait. */
    staleTemporary: (): Promise<PlacedMessage[]> =>
      select(
        `${SELECT} INDEXED BY messages_open WHERE state = 'open' AND approval IS NULL AND NOT EXISTS
          (SELECT 1 FROM $schema.queue WHERE queue.seq = run AND queue.state NOT IN ('waiting', 'paused'))`,
        [],
      ),

    /** The notices that still have their buttons, though their approvals are decided. */
    async staleNotices(): Promise<{ notice: StoredMessage; approval: ApprovalRecord }[]> {
      const sql = `SELECT messages.*, ${APPROVAL_COLUMNS} FROM $schema.messages INDEXED BY messages_open CROSS JOIN $schema.approvals
        WHERE state = 'open' AND approvals.id = approval AND decision IS NOT NULL ORDER BY decided_at`;
      return (await read<MessageRow & ApprovalRow>(sql)).map((row) => ({
        notice: toMessage(row),
        approval: toApprovalRecord(row),
      }));
    },
  };
}

export function* readMessages(run: number): Statements<StoredMessage[]> {
  return (yield* query<MessageRow>(`${SELECT} WHERE run = $1`, run)).map(toMessage);
}

export function* markBeforeRetry(run: number): Statements<void> {
  const sql = 'UPDATE $schema.messages SET progress = $4 WHERE run = $1 AND position = $2 AND revision = $3';
  for (const row of yield* query<MessageRow>(`${SELECT} WHERE run = $1 AND ${IN_TRANSCRIPT}`, run)) {
    const progress = fromJsonText<StoredMessage['progress'] | null>(row.progress);
    if (progress?.byStep && progress.kind === 'reply')
      yield* query(sql, run, row.position, row.revision, JSON.stringify({ ...progress, beforeRetry: true }));
  }
}

function* replacing(changes: MessageChange[], rows: ReturnType<typeof toMessageRow>[]): Statements<void> {
  for (const [index, row] of rows.entries()) {
    const replaces = lookupKey(changes[index]?.replaces);
    const [old] = replaces === null ? [] : yield* query<MessageRow>(WITH_POST, row.chat, replaces);
    const isOther =
      old && (old.run_id !== row.run_id || old.position !== row.position || old.revision !== row.revision);
    if (isOther) {
      const replace = 'UPDATE $schema.messages SET replaced = 1 WHERE run = $1 AND position = $2 AND revision = $3';
      yield* query(replace, old.run, old.position, old.revision);
    }
    yield* queryEach(WRITE, [
      isOther ? { ...row, after_seq: old.after_seq, place: old.place, sent_at: old.sent_at } : row,
    ]);
  }
}

/** Most messages are shown as they were sent, and then `shown` stands for their content too. */
export function toMessageRow(runId: string, message: StoredMessage, now: number) {
  const { position, revision, state, progress, target, shown, content, approval, post, owners } = message;
  const { title, body, format, files, buttons } = content?.whole ?? {};
  const asShown =
    shown && body === shown.text && format === shown.format && !(title ?? files ?? buttons ?? content?.soFar);
  return {
    run_id: runId,
    position: JSON.stringify(position),
    revision,
    state,
    chat: lookupKey(target?.address),
    sent_at: now,
    stamp: Math.floor(Math.random() * 2 ** 31),
    post,
    is_split: Number((target?.parts?.length ?? 0) > 1),
    approval,
    owners,
    progress: JSON.stringify(asShown ? { ...progress, asShown } : progress),
    target: toJsonText(target),
    shown: toJsonText(shown),
    content: asShown || !(content?.whole ?? content?.soFar) ? null : JSON.stringify(content),
  };
}

export function toMessage(row: MessageRow): PlacedMessage {
  const { revision, state, post, owners } = row;
  const { asShown, ...progress } = Object(fromJsonText(row.progress)) as StoredMessage['progress'] & { asShown?: true };
  const shown = withTexts<Visible>(row.shown, 'text') ?? undefined;
  return {
    position: fromJsonText(row.position),
    revision,
    state,
    progress,
    target: withTexts(row.target, 'channel', 'address') as StoredMessage['target'],
    shown,
    content: asShown && shown ? { whole: { body: shown.text, format: shown.format } } : fromJsonText(row.content),
    approval: row.approval ?? undefined,
    post,
    owners,
    runId: row.run_id ?? undefined,
    at: row.sent_at,
    place: [row.after_seq, row.place],
  };
}

/** Like `fromJsonText`, and an object that lacks one of these texts is damaged too. */
function withTexts<T>(json: string | null, ...fields: string[]): T | null | undefined {
  const value = fromJsonText<Record<string, unknown> | undefined>(json);
  return (value === undefined || fields.every((field) => typeof value?.[field] === 'string') ? value : null) as T;
}
