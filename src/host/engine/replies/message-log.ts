import { z } from 'zod';
import type { Receipt, Shown } from '../../../core/outgoing.js';
import type { Claim } from '../../stores/claims.js';
import { lookupKey } from '../../stores/encoding.js';
import type { StoredMessage } from '../../stores/messages.js';
import type { Runtime } from '../runtime.js';
import { toVisible } from './content.js';

/** What the source chat shows of a stream that did not get to its end. */
export type HalfReply = { position: string; text: string };
export type Chat = Omit<Receipt, 'ids' | 'owed'>;
type Run = Pick<Claim, 'id' | 'request' | 'messages'>;
type Origin = Pick<StoredMessage['progress'], 'kind' | 'byStep'>;

const text = z.string();
const messageSchema = z.object({
  position: text,
  progress: z.object({ posts: z.array(text), owed: z.object({ by: text, reply: text }).optional() }),
  target: z.object({ channel: text, address: text, parts: z.array(z.object({ id: text })).optional() }).optional(),
  content: z.object({ whole: z.object({ body: text }).optional(), soFar: text.optional() }).optional(),
});

/** Whether a message's content counts as sent. Until then, a retry may come up with another at no cost. */
export const hasBegun = ({ revision, progress }: StoredMessage) => revision > 0 || progress.posts.length > 0;

/** Every id that a reply has had at its platform, since a replay may have the receipt of an earlier version. */
export const idsOf = ({ target }: StoredMessage) => [
  ...(target?.earlierIds ?? []),
  ...(target?.parts ?? []).map(({ id }) => id),
];

/** The messages of one run, as its attempts have left them. Change one in place, and then `save` it. */
export class MessageLog {
  /** Whether a stored message could not be read, and was left out. */
  readonly damaged: boolean;
  readonly #claim: Run;
  readonly #runtime: Runtime;
  readonly #all: StoredMessage[] = [];
  /** By position, and then by revision. */
  readonly #messages = new Map<string, StoredMessage[]>();
  /** The keys of all their posts. */
  readonly #arrived = new Set<string>();
  /** Each with the platform's id of a message that it replaces in the transcript. */
  readonly #unsaved = new Map<StoredMessage, string | undefined>();
  #nextWrite: Promise<void> | undefined;
  /** Both resolve once all that was saved is stored. The first rejects if that was given up. */
  stored: Promise<void> | undefined;
  flushed: Promise<void> | undefined;

  constructor(claim: Run, runtime: Runtime) {
    this.#claim = claim;
    this.#runtime = runtime;
    const sound = claim.messages.filter((message) => messageSchema.safeParse(message).success);
    for (const message of sound) this.#add(message);
    this.damaged = sound.length < claim.messages.length;
  }

  /** One revision of what is sent at a position, by default the latest. A new one is stored once it is saved. */
  at(position: string, chat: Chat, origin: Origin, revision?: number): StoredMessage {
    const revisions = this.#messages.get(position);
    const known = revision === undefined ? revisions?.at(-1) : revisions?.[revision];
    const target = { channel: chat.channel, address: chat.address };
    const progress = { kind: origin.kind, byStep: origin.byStep, posts: [] };
    return known ?? this.#add({ position, revision: revision ?? 0, state: 'current', progress, target });
  }

  find(position: string): StoredMessage | undefined {
    return this.#messages.get(position)?.at(-1);
  }

  hasArrived(key: string): boolean {
    return this.#arrived.has(key);
  }

  /** Whether the reply that began at a position has arrived, or an edit that took its place. */
  isInChat(position: string): boolean {
    const first = this.#messages.get(position)?.[0];
    return first !== undefined && first.state !== 'owed' && (hasBegun(first) || idsOf(first).length > 0);
  }

  noteArrival(message: StoredMessage, key: string): Promise<void> {
    if (!this.#arrived.has(key)) message.progress.posts.push(key);
    this.#arrived.add(key);
    return this.save(message);
  }

  /** Puts a message in its chat's transcript, or with no `shown` takes it out. Nothing waits for the write. */
  noteShown(message: StoredMessage, shown: Shown | undefined): void {
    if (message.progress.kind === 'temporary') {
      // No platform has it, so its readers get it from the store, with the chat's status.
      if (shown?.isServed) void this.save(Object.assign(message, { content: { whole: { body: shown.text } } }));
      return;
    }
    const { say } = this.#claim.request;
    const visible = shown && toVisible(shown, message.shown?.otherPosts);
    if (visible && say) visible.staff = { name: say.by };
    const post = lookupKey(shown?.postId);
    if (post === message.post && JSON.stringify(visible) === JSON.stringify(message.shown)) return;
    if (!message.shown) this.#unsaved.set(message, shown?.replaces);
    message.shown = visible;
    message.post = post;
    void this.save(message);
  }

  /** The position of the reply that a receipt stands for, if this run sent it. */
  positionOf(receipt: Receipt): string | undefined {
    return this.#replies.find(
      (message) =>
        message.target?.parts &&
        message.target.channel === receipt.channel &&
        message.target.address === receipt.address &&
        (receipt.owed === message.position || idsOf(message).some((id) => receipt.ids.includes(id))),
    )?.position;
  }

  /** What the work at a position could not send, oldest first. */
  owedBy(position: string): StoredMessage[] {
    const owed = this.#all.filter(({ state, progress }) => state === 'owed' && progress.owed?.by === position);
    return owed.sort((a, b) => (a.progress.owed?.order ?? 0) - (b.progress.owed?.order ?? 0));
  }

  /** The temporary messages that are still in the chat. */
  get temporary(): StoredMessage[] {
    return this.#all.filter(({ state, progress }) => state === 'open' && progress.kind === 'temporary');
  }

  get halfReply(): HalfReply | undefined {
    const half = this.#all.find(({ content }) => content?.soFar !== undefined);
    return half && { position: half.position, text: half.content?.soFar as string };
  }

  set halfReply(half: HalfReply | undefined) {
    for (const message of this.#all) {
      const soFar = message.position === half?.position && message.revision === 0 ? half.text : undefined;
      if (soFar === message.content?.soFar) continue;
      message.content = { ...message.content, soFar };
      void this.save(message);
    }
  }

  /** Whether a message of the agent's has arrived anywhere. A guarded action's notice and a question count only with `orGuard`. */
  agentHasSent({ orGuard = false } = {}): boolean {
    const counts = (kind: Origin['kind']) => orGuard || (kind !== 'guard' && kind !== 'question');
    return this.#agents.some(({ progress }) => progress.posts.length > 0 && counts(progress.kind));
  }

  /** The position of the agent's latest reply. */
  get agentsLast(): string | undefined {
    return this.#agents.findLast(({ progress }) => progress.kind === 'reply')?.position;
  }

  /** Whether a reply of the run has arrived, a step's included, or a part of one. A notice is no reply. */
  get hasReplied(): boolean {
    return this.#replies.some((message) => hasBegun(message) || idsOf(message).length > 0);
  }

  /** How many of the agent's posts have arrived. Rewording a reply is not progress. */
  get progress(): number {
    return this.#agents.reduce((sum, { revision, progress }) => sum + (revision === 0 ? progress.posts.length : 0), 0);
  }

  /** Resolves once the store has the message. All that one post changes goes into one write. */
  save(message: StoredMessage): Promise<void> {
    if (!this.#unsaved.has(message)) this.#unsaved.set(message, undefined);
    if (this.#nextWrite) return this.#nextWrite;
    this.stored = this.#nextWrite = this.#write(this.flushed);
    // It fails only if the engine stops while the store is away, which has been reported.
    this.flushed = this.stored.catch(() => {});
    return this.#nextWrite;
  }

  async #write(earlier: Promise<void> | undefined): Promise<void> {
    // One at a time, since a store may finish two writes in either order.
    if (earlier) await earlier;
    await new Promise((resolve) => process.nextTick(resolve));
    const changes = Array.from(this.#unsaved, ([message, replaces]) => ({ message, replaces }));
    this.#unsaved.clear();
    this.#nextWrite = undefined;
    await this.#runtime.store.saveMessages(this.#claim.id, changes, this.#runtime.clock.now());
    this.#runtime.followers.saved(this.#claim.id, changes);
  }

  #add(message: StoredMessage): StoredMessage {
    const revisions = this.#messages.get(message.position) ?? [];
    revisions[message.revision] = message;
    this.#all.push(message);
    this.#messages.set(message.position, revisions);
    for (const key of message.progress.posts) this.#arrived.add(key);
    return message;
  }

  get #replies(): StoredMessage[] {
    return this.#all.filter(({ progress }) => progress.kind === 'reply');
  }

  get #agents(): StoredMessage[] {
    return this.#all.filter(({ progress }) => !progress.byStep && progress.kind !== 'awaiting');
  }
}
