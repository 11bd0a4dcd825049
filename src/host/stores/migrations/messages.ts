import { decodeAddress } from '../../../core/address.js';
import { approvalIdOf } from '../../engine/identifiers.js';
import { type StoredMessage, toMessageRow } from '../messages.js';
import type { OldRun } from './old.js';

type Chat = { channel: string; address: string };
/** With no `entry` it is in no transcript, and a text that it has is only for the timeline. */
type Message = StoredMessage & { entry?: { after_seq: number; place: number; sent_at: number } };

/** A position has steps' and `once`s' names in quotes, and those can hold anything. */
const NAME = /"(?:[^"\\]|\\.)*"/g;
/** A post's key is its position, then `~revision` or a stream's `~attempt.number`, then `#` and what part it is. */
const POST_KEY = new RegExp(`^((?:[^"#~]|${NAME.source})*)(?:~(\\d{1,6})(?![\\d.]))?`);

/** A verdict is in the chat of its question. */
export const questionOf = (position: string) => position.replace(/:verdict$/, '');

/** Nothing for a damaged address. */
export function adapterAt(address: string | undefined): string | undefined {
  try {
    return decodeAddress(address ?? '', Infinity).adapter;
  } catch {
    return undefined;
  }
}

/** Gathers a run's messages from the places in which the old formats kept a piece of each. */
export class Messages {
  readonly all: Message[] = [];
  /** The platform's ids of the notices with buttons, by position. */
  readonly noticeIds = new Map<string, string[]>();
  readonly #run: OldRun;
  readonly #byKey = new Map<string, Message>();
  readonly #chats = new Map<string, Chat>();

  constructor(run: OldRun) {
    this.#run = run;
  }

  at(position: string, revision = 0): Message {
    const key = `${revision}~${position}`;
    const known = this.#byKey.get(key);
    if (known) return known;
    const byStep = position.startsWith(`${this.#run.id}:step:`) || undefined;
    const progress = { kind: this.#kindOf(position), byStep, posts: [] };
    const message: Message = { position, revision, state: 'current', progress };
    this.#byKey.set(key, message);
    this.all.push(message);
    return message;
  }

  latestAt(position: string): Message {
    const revisions = this.all.flatMap((message) => (message.position === position ? message.revision : []));
    return this.at(position, Math.max(0, ...revisions));
  }

  /** The message to which a post belongs. */
  of(postKey: string): Message {
    const [, position = postKey, revision = 0] = POST_KEY.exec(postKey) ?? [];
    return this.at(position, Number(revision));
  }

  chatOf(position: string): Chat | undefined {
    return this.#chats.get(questionOf(position));
  }

  /** The first word on a position's chat stands. */
  noteChat(position: string, { channel = this.#run.asked.channel, address }: Partial<Chat> & { address: string }) {
    if (!this.chatOf(position)) this.#chats.set(questionOf(position), { channel, address });
  }

  toRows() {
    const { id, seq, created_at } = this.#run;
    return this.all.map(({ entry, ...message }) => {
      const target = message.target ?? this.chatOf(message.position);
      const { run_id: _, ...row } = toMessageRow(id, { ...message, target }, created_at);
      const replaced = Number(message.shown !== undefined && !entry);
      return { ...row, run: seq, after_seq: seq, place: 0, replaced, ...entry };
    });
  }

  #kindOf(position: string): StoredMessage['progress']['kind'] {
    const words = position.replace(NAME, '');
    if (words.endsWith(':awaiting')) return 'awaiting';
    if (words.includes(':leave')) return 'guard';
    const isAsked = this.#run.approvals.some(({ id }) => id === approvalIdOf(position));
    return isAsked || words.endsWith(':verdict') ? 'notice' : 'reply';
  }
}
