import { requestError } from '../../core/errors.js';
import type { CancelResult, IntakeEntry } from '../../core/host.js';
import { isId } from '../../core/ids.js';
import type { IntakeContext } from '../../pipeline/intake-context.js';
import type { Session } from '../session.js';
import type { Place } from './chat-order.js';

type Sent = NonNullable<IntakeEntry['sent']>;

/**
 * Gives the host's transcripts what no run will have: a message that intake refused or acted on, and what its steps sent.
 * It writes nothing before the message has an outcome, so that a send comes after the message that it answers.
 */
export class IntakeRecord {
  readonly #session: Session;
  readonly #place: Place;
  readonly #unwritten: Sent[] = [];
  /** The chats that steps have begun to send to. */
  readonly #sentTo: string[] = [];
  #hasCancelled = false;
  #hasMessage = false;
  readonly sends: Promise<void>[] = [];
  /** The writes so far, one after the other. It never rejects. */
  writing: Promise<void> | undefined;

  constructor(session: Session, place: Place) {
    this.#session = session;
    this.#place = place;
  }

  noteCancel(result: CancelResult): CancelResult {
    this.#hasCancelled ||= result.cancelled > 0;
    return result;
  }

  noteSending(ctx: IntakeContext, address: string): void {
    this.#sentTo.push(address);
    this.update(ctx);
  }

  noteSent(ctx: IntakeContext, sent: Sent): void {
    this.#unwritten.push(sent);
    this.update(ctx);
  }

  /** Writes what has become due. */
  update(ctx: IntakeContext): void {
    const { outcome, allowed, incoming } = ctx;
    if (!outcome || (outcome.status !== 'refused' && !this.#hasCancelled && this.#sentTo.length === 0)) return;
    const address = allowed && !incoming.message.author.isMe && addressOf(ctx);
    if (!address || !this.#session.host.record) return;

    const hasRun = 'runs' in outcome && Boolean(outcome.runs?.length);
    const isForBot = ctx.subscribed || this.#hasCancelled || this.#sentTo.includes(address);
    if (isForBot && !hasRun && !this.#hasMessage && isMessage(ctx, this.#sentTo.length > 0)) {
      this.#hasMessage = true;
      this.#write(ctx, address);
    }
    for (const sent of this.#unwritten.splice(0)) this.#write(ctx, address, sent);
  }

  #write(ctx: IntakeContext, address: string, sent?: Sent): void {
    const { incoming, payload, channel } = ctx;
    const entry = { key: ctx.key(), channel: channel.name, address, incoming, payload, sent };
    const earlier = this.writing ?? this.#place.turn();
    const write = async () => {
      if (earlier) await earlier;
      await this.#session.host.record?.(entry);
    };
    const written = write().catch((cause: unknown) => {
      const message = `Channel "${channel.name}", adapter "${incoming.adapter}": a message could not be added to its chat's transcript.`;
      ctx.report(requestError(message, { cause }));
    });
    this.writing = this.#session.track(written, () => {});
  }
}

/** No transcript has reactions. An edit needs an answer to count, since a live location is edited every few seconds. */
function isMessage({ incoming: { interaction } }: IntakeContext, isAnswered: boolean): boolean {
  return interaction?.type === 'edit' ? isAnswered : interaction?.type !== 'reaction';
}

/** Nothing if the message's ids are bad: it could then be neither found nor erased. */
function addressOf({ channel, incoming }: IntakeContext): string | undefined {
  try {
    return isId(incoming.message.id) && isId(incoming.message.author.userId) ? channel.to(incoming) : undefined;
  } catch {
    return undefined;
  }
}
