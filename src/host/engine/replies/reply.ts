import { ValidationError } from '../../../core/errors.js';
import type { ChannelMessage, Receipt } from '../../../core/outgoing.js';
import { closeMarkup } from '../../../text/markdown/partial.js';
import type { Described, StoredMessage } from '../../stores/messages.js';
import { positions } from '../attempt/positions.js';
import { findChannel } from '../runtime.js';
import { collect, describe, digestOf, type FullContent, isSame, type WholeContent } from './content.js';
import { hasBegun } from './message-log.js';
import { keepOwnPost } from './own-posts.js';
import { PostedReply } from './posted-reply.js';
import { type Destination, recordAt, type Sender, send, sendOnce } from './send.js';
import { NO_ROOM, StreamUpdates } from './stream-updates.js';

/** The reply that begins at a position. */
export function replyAt(sender: Sender, position: string, receipt: Receipt): PostedReply {
  const { replies, messages, runtime } = sender.attempt;
  const to = { channel: findChannel(runtime, receipt.channel), address: receipt.address };
  const posted =
    replies.get(position) ?? new PostedReply(messages, recordAt(sender, position, to, 'reply', 0), receipt);
  replies.set(position, posted);
  return posted;
}

/**
 * The reply that an edit is for. Anyone can make up a receipt, so a tainted run needs to have sent the reply,
 * and to a chat where it needs no approval.
 */
export function replyFor(sender: Sender, position: string, receipt: Receipt): PostedReply {
  const { attempt } = sender;
  const own = attempt.messages.positionOf(receipt);
  const { channel, address, ids } = receipt;
  const isNew = ids.length === 0 && attempt.isSource(channel, address);
  const mayEdit = attempt.taint.length === 0 || isNew || (own && !attempt.isGated(channel, address));
  if (mayEdit) return replyAt(sender, own ?? position, receipt);
  throw new ValidationError('edit: a tainted run can edit only what it has sent itself, and needed no approval for.');
}

/** Brings one message in a chat up to date, for the `reply`, `edit` or `emit` at one position. */
export class Reply {
  readonly #sender: Sender;
  readonly #position: string;
  readonly #posted: PostedReply;
  readonly #to: Destination;
  readonly #toSource: boolean;
  #record: StoredMessage;

  constructor(sender: Sender, position: string, posted: PostedReply) {
    const { channel, address } = posted.receipt;
    this.#sender = sender;
    this.#position = position;
    this.#posted = posted;
    this.#to = { channel: findChannel(sender.attempt.runtime, channel), address };
    this.#toSource = sender.attempt.isSource(channel, address);
    this.#record = recordAt(sender, position, this.#to, 'reply');
  }

  /** Makes the chat show this content, in place of whatever an earlier attempt sent. */
  async show(given: FullContent): Promise<Receipt> {
    const [posted, { messages }] = [this.#posted, this.#sender.attempt];
    // Keeps a replay from finishing a half-sent version that this edit replaces.
    if (posted.latest && posted.latest !== this.#record && posted.latest.state !== 'superseded') {
      posted.latest.state = 'superseded';
      await messages.save(posted.latest);
    }

    const content = await this.#stream(given);
    const earlier = this.#earlier;
    if (earlier && (posted.changed || !isSame(earlier, content))) {
      this.#record = recordAt(this.#sender, this.#position, this.#to, 'reply', this.#record.revision + 1);
      this.#record.content = { whole: describe(content) };
      // Recorded before the edit, since an edit that fails may still have been made.
      await messages.save(this.#record);
      posted.changed = true;
    }
    return await this.#sendOrOwe(content);
  }

  /** Like `show`, but what an earlier attempt has begun to send stands. */
  async showUnlessBegun(given: FullContent): Promise<Receipt> {
    const content = await this.#stream(given);
    const earlier = this.#earlier;
    if (!earlier || isSame(earlier, content)) return this.#sendOrOwe(content);

    this.#sender.attempt.report(
      'emitted other content than an earlier attempt had in that place. It was not sent; reply() would have',
    );
    const files = content.files?.filter((file) => earlier.files?.some(({ sha256 }) => sha256 === digestOf(file)));
    return this.#sendOrOwe({ ...earlier, files });
  }

  /** Leaves a message that needs an approval to the outbox, which asks for that once the work `gatedIn` has ended. */
  async owe(content: WholeContent, gatedIn: string[]): Promise<Receipt> {
    return this.#earlier ? this.#posted.receipt : this.#sendOrOwe(content, gatedIn);
  }

  /** What an earlier attempt has begun to send here. */
  get #earlier(): Described | undefined {
    return hasBegun(this.#record) ? this.#record.content?.whole : undefined;
  }

  async #sendOrOwe(content: WholeContent, gatedIn?: string[]): Promise<Receipt> {
    const [record, posted] = [this.#record, this.#posted];
    const outbox = record.state === 'superseded' ? undefined : this.#sender.outbox;
    const send = () => this.#send(content);
    const owable = { record, reply: posted.key, content, gatedIn, throwsIfFinal: this.#sender.throwsIfFinal };
    const outcome = await (outbox?.sendOrOwe(owable, send) ?? send());
    if (outcome !== 'dropped' && this.#toSource) this.#sender.said?.(posted.key, content);
    if (outcome !== 'owed') return posted.receipt;
    // On record, so that an edit with this receipt is known as the run's own.
    await posted.save();
    return { ...posted.receipt, ids: [], owed: posted.key };
  }

  async #send(content: WholeContent): Promise<'sent' | 'dropped'> {
    const { attempt, effects } = this.#sender;
    const [record, posted] = [this.#record, this.#posted];
    const key = positions.revision(this.#position, record.revision);
    // It is stored with the first post that arrives.
    if (!hasBegun(record) && record.state !== 'owed') record.content = { ...record.content, whole: describe(content) };
    const isSuperseded = record.state === 'superseded';
    const arrived =
      isSuperseded || (await sendOnce(this.#sender, this.#toMessage(key, content), this.#to, record, posted));
    // A stream's text so far has been deleted with it.
    if (!arrived && posted.provisional) attempt.messages.noteShown(record, undefined);
    posted.provisional = false;
    if (attempt.halfReply?.position === this.#position) attempt.halfReply = undefined;
    if (!arrived) {
      effects.hadSendDropped = true;
      return 'dropped';
    }

    posted.latest = record;
    if (isSuperseded) return 'sent';
    attempt.timeline.noteOnce({ type: 'send' }, key);
    await keepOwnPost(attempt, posted, record);
    return 'sent';
  }

  /** Reads a body to its end. It is shown as it grows, unless an earlier attempt has sent a whole one. */
  async #stream(content: FullContent): Promise<WholeContent> {
    if (typeof content.body === 'string') return content as WholeContent;
    const { attempt, effects, outbox } = this.#sender;
    const { channel, address } = this.#to;
    const {
      editEveryMs: everyMs,
      appendOnly,
      spendOnUpdate,
    } = (!hasBegun(this.#record) && channel.actionsAt(address)) || {};
    let count = 0;
    const update = async (soFar: string) => {
      // A chunk may end in the first half of a surrogate pair.
      const text = soFar.replace(/[\uD800-\uDBFF]$/, '');
      if (!text.trim() || effects.abandoned.aborted || outbox?.isOwing) return;
      const endRequest = spendOnUpdate?.(count === 0);
      if (spendOnUpdate && !endRequest) return NO_ROOM;
      const body = content.format === 'markdown' && !appendOnly ? closeMarkup(text) : text;
      if (!body.trim()) return;
      const key = positions.streamUpdate(this.#position, attempt.number, ++count);
      const options = { posted: this.#posted, partial: true };
      const message = this.#toMessage(key, { ...content, body });
      if (!(await send(this.#sender, message, this.#to, this.#record, options).finally(endRequest))) return;
      this.#posted.provisional = true;
      if (this.#toSource) attempt.halfReply = { position: this.#position, text };
    };
    const updates = everyMs === undefined ? undefined : new StreamUpdates(update, attempt.runtime.clock, everyMs);

    this.#posted.streaming = true;
    try {
      return await collect(content, (text) => {
        effects.abandoned.throwIfAborted();
        if (effects.closed.aborted) attempt.throwIfSilenced();
        updates?.offer(text);
      });
    } finally {
      await updates?.end();
      if (this.#posted.unanswered) await this.#posted.save();
      this.#posted.streaming = false;
    }
  }

  #toMessage(key: string, content: WholeContent): ChannelMessage {
    const isEdit = this.#posted.parts.some(({ send }) => send !== key);
    return { kind: 'message', key, ...content, ...(isEdit && { replaces: this.#posted.receipt }) };
  }
}
