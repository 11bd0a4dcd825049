import { systemClock, TIMER_MAX_MS, within } from '../../core/clock.js';
import { readFailure } from '../../core/failure.js';
import type { Write } from '../../core/values.js';
import { type Checkpoint, carries, chatOf, type Pending, type PolledUpdate, toStored } from './checkpoint.js';

export const MAX_HELD = 1000;
/** These two bound the downloads, and so their memory. */
const MAX_AT_ONCE = 100;
const MAX_AT_ONCE_PER_CHAT = 10;
/** Most updates have their outcome within this time, and so are never written to the checkpoint. */
const GRACE_MS = 100;
/** How long an album waits for another part. */
const SETTLE_MS = 1000;

/** An update that a poll has brought, and whether it failed. */
export type Outcome = { update: PolledUpdate; error?: unknown };

interface Parts {
  stopped: AbortSignal;
  albumOf(update: PolledUpdate): string | undefined;
  handOver(updates: PolledUpdate[]): Promise<Outcome[]>;
  retryDelayMs(failures: number): number;
  change(change: (checkpoint: Checkpoint | undefined) => Write<Checkpoint> | undefined): Promise<unknown>;
  warn(problem: string, error: unknown): void;
}

interface Held extends Pending {
  phase: 'settling' | 'ready' | 'busy' | 'failed' | 'done';
  /** Whether it is in the checkpoint. It is `maybe` from when a write begins until one has succeeded. */
  saved: 'no' | 'maybe' | 'yes';
  chat?: number;
  album?: string;
  failures: number;
}

/**
 * The polled updates that have no outcome yet. Each chat's are handed over in order, and hold up no other chat.
 * Its waits are in real time, like the adapter's own.
 */
export class Backlog {
  /** Telegram may forget the updates below this: each has its outcome, or is in the checkpoint. */
  offset: number | undefined;
  readonly #parts: Parts;
  readonly #held = new Map<number, Held>();
  /** Those that are being handed over. One that is erased meanwhile stays here. */
  readonly #busy = new Set<Held>();
  /** What Telegram will send again, since `offset` could not move past it. */
  readonly #unconfirmed = new Set<number>();
  #nextOffset: number | undefined;
  #queuedSave: Promise<void> | undefined;
  #saving: Promise<void> = Promise.resolve();
  #onChange: (() => void) | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.stopped.addEventListener('abort', () => this.#onChange?.());
  }

  get room(): number {
    return MAX_HELD - this.#held.size;
  }

  /** Takes up what an earlier process has left. */
  async open(): Promise<void> {
    await this.#save();
    this.offset = this.#nextOffset;
  }

  /** Takes a poll's updates, and moves `offset` past them. If the checkpoint cannot be written, it rejects instead. */
  async take(updates: PolledUpdate[]): Promise<void> {
    for (const update of updates.filter(({ update_id: id }) => !this.#unconfirmed.has(id))) {
      this.#unconfirmed.add(update.update_id);
      this.#nextOffset = update.update_id + 1;
      this.#hold({ update, receivedAt: Date.now() }, 'no');
    }
    this.#advance();
    const mayEndSoon = ({ saved, phase }: Held) => saved === 'no' && (phase === 'ready' || phase === 'busy');
    const ended = this.#until(() => !this.#some(mayEndSoon));
    await within(systemClock, GRACE_MS, ended);
    if (this.#some(({ saved, phase }) => saved !== 'yes' || phase === 'done')) await this.#save();
    this.offset = this.#nextOffset;
    this.#unconfirmed.clear();
  }

  /** Resolves once there is room, or polling has stopped. */
  async hasRoom(): Promise<void> {
    await this.#until(() => this.room > 0 || this.#parts.stopped.aborted);
  }

  /** Resolves once nothing is under way. */
  async idle(): Promise<void> {
    await this.#until(() => this.#busy.size === 0);
    await this.#saving;
  }

  /** Rejects if a message has left the checkpoint since it was handed over, as during its download. */
  async checkNotErased(raw: unknown): Promise<void> {
    const held = [...this.#busy].find(({ saved, update }) => saved === 'yes' && carries(update, raw));
    if (!held) return;
    await this.#save();
    if (!this.#held.has(held.update.update_id)) throw new Error('Its sender was erased while it was on its way.');
  }

  #hold({ update, receivedAt }: Pending, saved: Held['saved']): void {
    if (this.#held.has(update.update_id)) return;
    const album = this.#parts.albumOf(update);
    const phase = album ? 'settling' : 'ready';
    const held: Held = { update, receivedAt, saved, phase, chat: chatOf(update)?.id, album, failures: 0 };
    this.#held.set(update.update_id, held);
    if (album) this.#readyAfter(SETTLE_MS, [held]);
  }

  #readyAfter(ms: number, batch: Held[]): void {
    const wake = () => {
      for (const held of batch) held.phase = 'ready';
      this.#advance();
    };
    // It must not keep a stopped bot's process alive.
    setTimeout(wake, Math.min(ms, TIMER_MAX_MS)).unref();
  }

  #advance(): void {
    const chats = new Map<unknown, Held[]>();
    let free = this.#parts.stopped.aborted ? 0 : MAX_AT_ONCE - this.#busy.size;
    for (const held of this.#held.values()) {
      if (!chats.has(held.chat)) chats.set(held.chat, []);
      if (held.phase !== 'done') chats.get(held.chat)?.push(held);
    }
    for (const chat of chats.values()) {
      const batch = nextOf(chat);
      if (batch.length === 0) continue;
      if (batch.length > free) break;
      free -= batch.length;
      void this.#handOver(batch);
    }
    this.#onChange?.();
  }

  async #handOver(batch: Held[]): Promise<void> {
    for (const held of batch) {
      held.phase = 'busy';
      this.#busy.add(held);
    }
    const failures = await this.#attempt(batch);
    const failed = batch.filter(({ update }) => failures.has(update));
    for (const held of batch) {
      this.#busy.delete(held);
      held.phase = failed.includes(held) ? 'failed' : 'done';
      if (held.phase === 'done' && held.saved === 'no') this.#held.delete(held.update.update_id);
    }
    if (failed.length > 0) {
      const [error] = failures.values();
      const delayMs = this.#parts.retryDelayMs(Math.max(...failed.map((held) => ++held.failures)));
      this.#parts.warn('A polled update failed, and will be tried again', error);
      this.#readyAfter(Math.max(delayMs, readFailure(error).retryAfterMs ?? 0), failed);
    }
    // If this fails, the next poll tries again.
    if (batch.some(({ phase, saved }) => phase === 'done' && saved !== 'no')) this.#save().catch(() => {});
    this.#advance();
  }

  /** Resolves to the errors of those that failed. */
  async #attempt(batch: Held[]): Promise<Map<PolledUpdate, unknown>> {
    const updates = batch.map(({ update }) => update);
    try {
      // Their sender may have been erased while they waited.
      if (batch.some(({ saved }) => saved === 'yes')) await this.#save();
      this.#parts.stopped.throwIfAborted();
      const outcomes = await this.#parts.handOver(updates.filter(({ update_id: id }) => this.#held.has(id)));
      return new Map(outcomes.filter((outcome) => 'error' in outcome).map(({ update, error }) => [update, error]));
    } catch (error) {
      return new Map(updates.map((update) => [update, error]));
    }
  }

  /** One write at a time. Those who ask during one share the next. */
  #save(): Promise<void> {
    this.#queuedSave ??= this.#saving.then(() => {
      this.#queuedSave = undefined;
      return this.#merge();
    });
    this.#saving = this.#queuedSave.catch(() => {});
    return this.#queuedSave;
  }

  /** Changes the checkpoint in place, and then goes by it. Written whole from memory, it would undo an erasure. */
  async #merge(): Promise<void> {
    let known: [number, Held][] = [];
    let kept = new Map<number, Pending>();
    await this.#parts.change((old) => {
      this.#nextOffset ??= old?.offset;
      known = [...this.#held];
      kept = new Map(old?.pending.map((pending) => [pending.update.update_id, pending]));
      for (const [id, held] of known) {
        if (held.phase === 'done') kept.delete(id);
        else if (held.saved !== 'yes') {
          held.saved = 'maybe';
          kept.set(id, toStored(held));
        }
      }
      if (kept.size === 0) return old && { value: undefined };
      if (known.every(([, { phase, saved }]) => phase !== 'done' && saved === 'yes')) return undefined;
      return { value: { offset: this.#nextOffset, pending: [...kept.values()] } };
    });
    for (const [id, held] of known) {
      if (kept.has(id)) held.saved = 'yes';
      else this.#held.delete(id);
    }
    for (const [, pending] of [...kept].sort(([a], [b]) => a - b)) this.#hold(pending, 'yes');
    this.#advance();
  }

  #some(test: (held: Held) => boolean): boolean {
    return [...this.#held.values()].some(test);
  }

  /** Only the polling loop waits, so a new wait takes the place of the last. */
  #until(isMet: () => boolean): Promise<void> {
    return new Promise((resolve) => {
      this.#onChange = () => isMet() && resolve();
      this.#onChange();
    });
  }
}

/** What a chat hands over next. One that waits for a retry is passed, or one bad message would end its chat. */
function nextOf(chat: Held[]): Held[] {
  if (chat.some(({ phase }) => phase === 'busy')) return [];
  const due = chat.filter(({ phase }) => phase !== 'failed');
  const albumAt = due.findIndex(({ album }) => album);
  if (albumAt !== 0) return due.slice(0, albumAt < 0 ? undefined : albumAt).slice(0, MAX_AT_ONCE_PER_CHAT);
  // An album goes alone, since the adapter takes a while to merge it.
  const parts = chat.filter(({ album }) => album === due[0]?.album).slice(0, MAX_AT_ONCE_PER_CHAT);
  return parts.every(({ phase }) => phase === 'ready') ? parts : [];
}
