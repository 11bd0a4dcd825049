import { sleep, systemClock, within } from '../../core/clock.js';
import { ChatError } from '../../core/errors.js';
import type { UpdateRows } from '../own-state.js';
import type { Tell } from './problems.js';
import { Slots } from './slots.js';
import { authorOf, carries, chatOf, type Outcome, type PolledUpdate } from './updates.js';

const MAX_AT_ONCE = 100;
const MAX_AT_ONCE_PER_CHAT = 10;
/** Most updates have their outcome within this time, and so never get a row. */
const GRACE_MS = 100;
/** How long an album waits for another part. */
const SETTLE_MS = 1000;
const FIRST_RETRY_MS = 1000;
const MAX_BACKOFF_MS = 30_000;
/** A day's worth, which is as long as Telegram itself keeps an update. */
const MAX_TRIES = (24 * 3_600_000) / MAX_BACKOFF_MS;

export const backoffMs = (firstMs: number, failures: number) =>
  Math.min(firstMs * 2 ** Math.min(failures - 1, 30), MAX_BACKOFF_MS);

interface Parts {
  rows: UpdateRows<PolledUpdate>;
  stopped: AbortSignal;
  albumOf(update: PolledUpdate): string | undefined;
  handOver(updates: PolledUpdate[]): Promise<Outcome[]>;
  tell: Tell;
}

/** All that memory has of an update once it has a row. */
type Held = { id: number; chat?: number; album?: string; hasFile: boolean; settledAt: number; failures: number };

/** The polled updates that have no outcome yet. Each chat's are handed over in order, and hold up no other chat. */
export class Backlog {
  readonly #parts: Parts;
  readonly #held = new Set<number>();
  /** Those that are not known to have a row. `write` is the latest try to give them one. */
  readonly #unsaved = new Map<number, { update: PolledUpdate; write?: Promise<unknown> }>();
  readonly #busy = new Set<PolledUpdate[]>();
  readonly #chats = new Map<unknown, { line: Held[]; emptied: Promise<void> }>();
  /** Files have slots of their own, which bound their memory and leave room for texts. */
  readonly #slots = { files: new Slots(MAX_AT_ONCE), others: new Slots(MAX_AT_ONCE) };

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  get size(): number {
    return this.#held.size;
  }

  /** Takes up the rows that an earlier process has left. */
  async open(after = -1): Promise<void> {
    const page = await this.#parts.rows.page(after);
    for (const update of page) if (!this.#held.has(update.update_id)) void this.#hold(update);
    const last = page.at(-1);
    if (last) await this.open(last.update_id);
  }

  /** Begins on a poll's updates, and waits a moment for their outcomes. */
  async take(updates: PolledUpdate[]): Promise<void> {
    const fresh = updates.filter(({ update_id: id }) => !this.#held.has(id));
    for (const update of fresh) this.#unsaved.set(update.update_id, { update });
    await within(systemClock, GRACE_MS, Promise.all(fresh.map((update) => this.#hold(update))));
  }

  /** Gives a row to each that has none. Telegram may forget them once this resolves. */
  async save(): Promise<void> {
    const unsaved = [...this.#unsaved];
    if (unsaved.length === 0) return;
    const write = this.#parts.rows.add(unsaved.map(([id, { update }]) => ({ id, update, authorId: authorOf(update) })));
    for (const [, entry] of unsaved) entry.write = write.catch(() => {});
    await write;
    for (const [id] of unsaved) this.#unsaved.delete(id);
  }

  /** Resolves once nothing is under way. */
  async idle(): Promise<void> {
    await Promise.all([...this.#chats.values()].map(({ emptied }) => emptied));
  }

  /** Rejects if a message has lost its row since it was handed over, as during its download. */
  async checkNotErased(raw: unknown): Promise<void> {
    const saved = [...this.#busy].flat().find((update) => !this.#unsaved.has(update.update_id) && carries(update, raw));
    if (saved && (await this.#parts.rows.get([saved.update_id])).length === 0)
      throw new Error('Its sender was erased while it was on its way.');
  }

  #hold(update: PolledUpdate): Promise<void> {
    const [id, chat, album] = [update.update_id, chatOf(update)?.id, this.#parts.albumOf(update)];
    const hasFile = JSON.stringify(update).includes('"file_id":');
    this.#held.add(id);
    return this.#enqueue({ id, chat, album, hasFile, settledAt: performance.now() + SETTLE_MS, failures: 0 });
  }

  /** Resolves once its chat's line is empty. */
  #enqueue(held: Held): Promise<void> {
    const line = this.#chats.get(held.chat)?.line ?? [];
    // The work begins once all of a poll's updates are in line.
    const emptied = this.#chats.get(held.chat)?.emptied ?? Promise.resolve().then(() => this.#work(held.chat, line));
    line.push(held);
    this.#chats.set(held.chat, { line, emptied });
    return emptied;
  }

  async #work(chat: unknown, line: Held[]): Promise<void> {
    while (line.length > 0 && !this.#parts.stopped.aborted) {
      const batch = nextOf(line);
      const settleMs = Math.max(0, ...batch.map(({ album, settledAt }) => (album ? settledAt - performance.now() : 0)));
      if (settleMs > 0) {
        await sleep(systemClock, settleMs);
        continue;
      }
      for (const held of batch) line.splice(line.indexOf(held), 1);
      const slots = batch.some(({ hasFile }) => hasFile) ? this.#slots.files : this.#slots.others;
      await slots.use(batch.length, () => this.#handOver(batch));
    }
    this.#chats.delete(chat);
  }

  async #handOver(batch: Held[]): Promise<void> {
    if (this.#parts.stopped.aborted) return;
    const failed = await this.#attempt(batch).catch((error: unknown) => this.#failed(batch, error));
    const ended = batch.filter((held) => !failed.includes(held));
    // One whose row stays is handed over again, and known by its key.
    await this.#forget(ended).catch(() => failed.push(...ended));
    if (failed.length === 0) return;
    const delayMs = backoffMs(FIRST_RETRY_MS, Math.max(1, ...failed.map(({ failures }) => failures)));
    // Later ones pass meanwhile, or one bad message would end its chat. The timer must not keep a process alive.
    setTimeout(() => failed.map((held) => this.#enqueue(held)), delayMs).unref();
  }

  /** Resolves to those that are to be tried again. One that has lost its row was erased. */
  async #attempt(batch: Held[]): Promise<Held[]> {
    const unsaved = batch.flatMap(({ id }) => this.#unsaved.get(id)?.update ?? []);
    const savedIds = batch.map(({ id }) => id).filter((id) => !this.#unsaved.has(id));
    const updates = [...(savedIds.length > 0 ? await this.#parts.rows.get(savedIds) : []), ...unsaved];
    this.#busy.add(updates);
    const outcomes = await this.#parts.handOver(updates).finally(() => this.#busy.delete(updates));
    const heldOf = (update: PolledUpdate) => batch.filter(({ id }) => id === update.update_id);
    return outcomes.flatMap((outcome) =>
      'error' in outcome ? this.#failed(heldOf(outcome.update), outcome.error) : [],
    );
  }

  /** Counts a failure, and returns those that have tries left. */
  #failed(batch: Held[], error: unknown): Held[] {
    // The channel has reported its own.
    if (!(error instanceof ChatError)) this.#parts.tell('failed', error);
    const left = batch.filter((held) => ++held.failures < MAX_TRIES);
    if (left.length < batch.length) this.#parts.tell('givenUp', error);
    return left;
  }

  async #forget(ended: Held[]): Promise<void> {
    const ids = ended.map(({ id }) => id);
    const writes = ids.flatMap((id) => this.#unsaved.get(id)?.write ?? []);
    const mayHaveRows = writes.length > 0 || ids.some((id) => !this.#unsaved.has(id));
    for (const id of ids) this.#unsaved.delete(id);
    if (mayHaveRows) await Promise.all(writes).then(() => this.#parts.rows.remove(ids));
    for (const id of ids) this.#held.delete(id);
  }
}

/** An album goes alone, since the adapter takes a while to merge it. */
function nextOf(line: Held[]): Held[] {
  const album = line[0]?.album;
  const next = (album ? line.filter((held) => held.album === album) : line).slice(0, MAX_AT_ONCE_PER_CHAT);
  const end = next.findIndex((held) => held.album !== album);
  return end < 0 ? next : next.slice(0, end);
}
