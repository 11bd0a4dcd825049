import type { SendOptions } from '../../core/channel.js';
import { ChatError, requestError, ValidationError } from '../../core/errors.js';
import { checkOptions } from '../../core/options.js';
import { type ChannelMessage, messageSchema, type Shown } from '../../core/outgoing.js';
import type { IntakeContext } from '../../pipeline/intake-context.js';
import type { Session } from '../session.js';
import type { Settings } from '../settings.js';
import type { IntakeRecord } from './intake-record.js';

/** WhatsApp redelivers the longest, for seven days. */
const KEPT_MS = 8 * 24 * 3_600_000;
const KEPT_IN_PROCESS = 1000;

/** `taken` once a delivery has begun the send. If it failed, the keys of the parts that had arrived. */
type Progress = 'taken' | string[];

/**
 * Builds the `out` of intake steps, which a redelivery does not repeat. A send is claimed in the host's values
 * before its first post, since two deliveries can be in intake at once, on two workers too.
 */
export function createSendOnce(session: Session, { channel, addresses, report }: Settings) {
  const { values } = session.host;
  /** Stands in for a host that has no values, or whose store is away. */
  const recent = new Map<string, Progress>();

  function reportUnrecorded(cause: unknown): void {
    const message = `Channel "${channel.name}": an intake step's send could not be recorded, so a redelivery may repeat or miss it.`;
    report(requestError(message, { cause }));
  }

  /** Marks a send as taken, and returns how it stood before. */
  async function claim(id: string): Promise<Progress> {
    let before = recent.get(id) ?? [];
    if (before === 'taken') return before;
    recent.set(id, 'taken');
    if (recent.size > KEPT_IN_PROCESS) recent.delete(recent.keys().next().value as string);
    await values
      ?.update<Progress>(id, (stored) => {
        before = stored ?? before;
        return stored === 'taken' ? undefined : { value: 'taken', ttlMs: KEPT_MS };
      })
      .catch(reportUnrecorded);
    // Another worker has it, and may yet give it back.
    if ((before as Progress) === 'taken') recent.delete(id);
    return before;
  }

  async function send(
    ctx: IntakeContext,
    record: IntakeRecord,
    message: ChannelMessage,
    to?: string,
    given?: SendOptions,
  ) {
    const { address, link } = addresses.lookUp(to ?? message?.replaces?.address);
    checkOptions('channel.out', messageSchema, message, ValidationError);
    let shown: Shown | undefined;
    const options: SendOptions = { ...given, onShown: (latest) => (shown = latest) };
    record.noteSending(ctx, address);
    // A served chat gets it in the answer to each delivery, so an earlier one does not count.
    const isClaimed = !link.profile.serve && !options.sent;
    try {
      if (isClaimed) await sendClaimed(`intake send ${ctx.key(address, message.key)}`, message, address, options);
      else await channel.out(message, address, options);
    } finally {
      // What a redelivery adds to a send that broke off is an entry of its own.
      const key = ctx.key('sent', address, message.key, (isClaimed && shown?.postId) || '');
      if (shown) record.noteSent(ctx, { key, address, shown });
    }
  }

  async function sendClaimed(id: string, message: ChannelMessage, to: string, options: SendOptions): Promise<void> {
    const arrived = new Set<string>();
    // Claimed only when a post is due: by then a stopping channel waits for the send.
    let claimed: Promise<Progress> | undefined;
    async function has(key: string): Promise<boolean> {
      const before = await (claimed ??= claim(id));
      return before === 'taken' || before.includes(key) || arrived.has(key);
    }
    try {
      await channel.out(message, to, { ...options, sent: { has, add: (key) => arrived.add(key) } });
    } catch (error) {
      const before = await claimed;
      if (before && before !== 'taken' && !(error instanceof ChatError && error.mayBeDelivered)) {
        const progress = [...before, ...arrived];
        recent.set(id, progress);
        await values?.set(id, progress, KEPT_MS).catch(reportUnrecorded);
      }
      throw error;
    }
  }

  return (...[ctx, record, ...out]: Parameters<typeof send>): Promise<void> => {
    const sending = send(ctx, record, ...out);
    record.sends.push(sending);
    return session.track(sending, () => sending);
  };
}
