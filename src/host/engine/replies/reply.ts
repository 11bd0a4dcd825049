import { hash } from 'node:crypto';
import type { ChatChannel } from '../../../channel/chat-channel.js';
import type { SendOptions } from '../../../core/channel.js';
import { ValidationError } from '../../../core/errors.js';
import type { Json } from '../../../core/messages.js';
import { type ChannelMessage, type OutgoingFile, paragraphs, type Shown } from '../../../core/outgoing.js';
import { closeMarkup } from '../../../text/markdown/partial.js';
import type { Attempt } from '../attempt/attempt.js';
import type { Scope } from '../attempt/scope.js';
import { clip } from '../attempt/timeline.js';
import { collect, type FullContent, type WholeContent } from './content.js';
import type { ShownReply } from './posted-reply.js';
import { Updates } from './stream-updates.js';

export interface Destination {
  channel: ChatChannel;
  address: string;
}

export type Sender = Pick<Scope, 'attempt' | 'leash'>;

/** One send of a run, by its position. */
export interface Position extends Destination {
  key: string;
  shown: ShownReply;
}

/** Content as JSON, with each file by its digest. */
export type Described = Omit<WholeContent, 'files'> & { files?: { name: string; size: number; sha256: string }[] };
type Said = { content: Described; revision: number };

/** Sends a message, but for the posts of it that an earlier attempt has made. `onSent` is recorded along with each, and `before` ahead of it. */
export async function sendOnce(
  sender: Sender,
  message: ChannelMessage,
  { channel, address }: Destination,
  { shown, onSent, before }: { shown?: Shown; onSent?: () => unknown; before?: () => Promise<void> } = {},
): Promise<void> {
  const { attempt } = sender;
  const sent = {
    has(key: string) {
      // Each post asks first, so a message of several parts ends here.
      attempt.throwIfCancelled();
      return attempt.recall(`sent:${key}`) !== undefined;
    },
    async add(key: string) {
      if (before) await before();
      await Promise.all([onSent?.(), attempt.record(`sent:${key}`, true)]);
    },
  };
  if (!sent.has(message.key) || shown?.parts.some(({ send }) => send !== message.key)) {
    await attempt.send(() => channel.out(message, address, { sent, shown, ...optionsOf(sender) }));
  }
}

/** Makes the chat show this content, whatever an earlier attempt had it show. Returns it whole. */
export async function sendLatest(sender: Sender, at: Position, given: FullContent): Promise<WholeContent> {
  const { attempt } = sender;
  // A replay must not finish off a version that this edit has replaced.
  const replaced = at.shown.latest && `edited:${at.shown.latest}`;
  if (replaced && !attempt.recall(replaced)) await attempt.record(replaced, true);
  const content = await stream(sender, at, given);
  const earlier = saidAt(attempt, at.key);
  let said: Said = earlier ?? { content: describe(content), revision: 0 };
  if (earlier && (at.shown.changed || !isSame(earlier.content, content))) {
    // First, since an edit that fails may have been made.
    said = { content: describe(content), revision: earlier.revision + 1 };
    await attempt.record(`said:${at.key}`, said as Json);
    at.shown.changed = true;
  }
  await sendSaid(sender, at, content, said);
  return content;
}

/** Sends content unless an earlier attempt has begun to, in which case its words stand. Returns what the chat has. */
export async function sendFirst(sender: Sender, at: Position, given: FullContent): Promise<WholeContent> {
  const { attempt } = sender;
  let content = await stream(sender, at, given);
  const earlier = saidAt(attempt, at.key);
  if (earlier && !isSame(earlier.content, content)) {
    attempt.report(
      'emitted other content than an earlier attempt had in that place. It was not sent; reply() would have',
    );
    const files = content.files?.filter((file) =>
      earlier.content.files?.some(({ sha256 }) => sha256 === digestOf(file)),
    );
    content = { ...earlier.content, files };
  }
  await sendSaid(sender, at, content, earlier ?? { content: describe(content), revision: 0 });
  return content;
}

async function sendSaid(sender: Sender, at: Position, content: WholeContent, said: Said): Promise<void> {
  const { attempt } = sender;
  const key = said.revision > 0 ? `${at.key}~${said.revision}` : at.key;
  const onSent = () => saidAt(attempt, at.key) ?? attempt.record(`said:${at.key}`, said as Json);
  if (!attempt.recall(`edited:${key}`))
    await sendOnce(sender, toMessage(at, key, content), at, { shown: at.shown, onSent });
  at.shown.latest = key;
  const files = content.files?.map(({ name }) => name);
  const address = at.address === attempt.claim.request.address ? undefined : at.address;
  attempt.note({ type: 'send', text: clip(paragraphs(content.title, content.body)), files, address }, key);
}

/** Reads a body to its end, and shows it as it grows, unless an earlier attempt's is there whole. */
async function stream(sender: Sender, at: Position, content: FullContent): Promise<WholeContent> {
  if (typeof content.body === 'string') return content as WholeContent;
  const { attempt, leash } = sender;
  const { channel, address, key, shown } = at;
  const everyMs = saidAt(attempt, key) ? undefined : channel.gesturesAt(address)?.editEveryMs;
  let count = 0;
  const update = async (text: string) => {
    // Half of a character may be all that has come of it.
    const whole = text.replace(/[\uD800-\uDBFF]$/, '');
    const body = content.format === 'markdown' ? closeMarkup(whole) : whole;
    if (!body.trim() || leash.failed.aborted) return;
    const message = toMessage(at, `${key}~${attempt.number}.${++count}`, { ...content, body });
    const keys = new Set<string>();
    const sent = {
      has(key: string) {
        attempt.throwIfCancelled();
        return keys.has(key);
      },
      add: (key: string) => void keys.add(key),
    };
    await attempt.send(() => channel.out(message, address, { sent, shown, partial: true, ...optionsOf(sender) }));
  };
  const updates = everyMs === undefined ? undefined : new Updates(update, attempt.runtime.clock, everyMs);

  shown.streaming = true;
  try {
    return await collect(content, (text) => {
      leash.failed.throwIfAborted();
      attempt.throwIfCancelled();
      if (/\S/.test(text)) updates?.offer(text);
    });
  } finally {
    await updates?.end();
    shown.streaming = false;
  }
}

function toMessage({ shown }: Position, key: string, content: WholeContent): ChannelMessage {
  const replaces = shown.parts.some(({ send }) => send !== key) ? { replaces: shown.receipt } : undefined;
  return { kind: 'message', key, ...content, ...replaces };
}

function optionsOf({ attempt, leash }: Sender): SendOptions {
  return { signal: leash.failed.signal, runId: attempt.claim.id, meta: attempt.claim.request.meta };
}

/** Whether a message of the agent's has arrived anywhere. With `orAsked`, the notice of an approval counts too. */
export function hasSent({ claim }: Attempt, orAsked = false): boolean {
  const counts = (key: string) =>
    key.startsWith('sent:') && !key.includes(':step:') && (orAsked || !key.includes(':leave'));
  return [...claim.journal.keys()].some(counts);
}

export function describe({ title, body, format, buttons, files }: WholeContent): Described {
  const described = files?.map((file) => ({ name: file.name, size: file.data.length, sha256: digestOf(file) }));
  return JSON.parse(JSON.stringify({ title, body, format, buttons, files: described })) as Described;
}

function digestOf({ data }: OutgoingFile): string {
  return hash('sha256', data);
}

function isSame(earlier: Described, content: WholeContent): boolean {
  return JSON.stringify(earlier) === JSON.stringify(describe(content));
}

function saidAt(attempt: Attempt, key: string): Said | undefined {
  return attempt.recall(`said:${key}`) as Said | undefined;
}

export function findChannel({ runtime: { channels } }: Attempt, name: string): ChatChannel {
  const channel = channels.get(name);
  if (channel) return channel;
  throw new ValidationError(`The engine has no such channel. It has: ${[...channels.keys()].join(', ')}.`);
}
