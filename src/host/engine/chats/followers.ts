import type { ChatStatus, Transcripts } from '../../../core/chats.js';
import type { Clock } from '../../../core/clock.js';
import { batched } from '../../stores/batch.js';
import type { MessageChange } from '../../stores/messages.js';
import type { UseStore } from '../store-handle.js';
import { type Followed, readFollowed, readStatus, toProgress } from './progress.js';

type Known = { runs: (Followed | undefined)[]; status: ChatStatus };
interface Follower {
  /** What it last read, with the texts that runs here have written since. None while it has to read again. */
  known?: Known;
  /** Whether something has changed since its read began. */
  isStale: boolean;
  hasNews: boolean;
  wake(): void;
}
type Chat = {
  followers: Set<Follower>;
  read(ids: string[]): Promise<Known>;
  version?: string;
  isWrittenHere?: boolean;
};

/** Wakes those who follow a chat's runs. A run in this process does that itself, and the store tells of the others. */
export class Followers {
  readonly #chats = new Map<string, Chat>();
  readonly #use: UseStore;
  readonly #clock: Clock;

  constructor(use: UseStore, clock: Clock) {
    this.#use = use;
    this.#clock = clock;
  }

  readonly follow: Transcripts['follow'] = (address, runIds, signal) => {
    const follower: Follower = { isStale: true, hasNews: true, wake() {} };
    const chat = this.#chats.get(address) ?? { followers: new Set(), read: this.#readerOf(address) };
    if (!signal.aborted) {
      this.#chats.set(address, chat);
      chat.followers.add(follower);
    }
    signal.addEventListener('abort', () => {
      chat.followers.delete(follower);
      if (chat.followers.size === 0) this.#chats.delete(address);
      follower.wake();
    });

    return async () => {
      if (!follower.hasNews && !signal.aborted) await new Promise<void>((resolve) => (follower.wake = resolve));
      if (follower.isStale || signal.aborted) follower.known = undefined;
      follower.hasNews = follower.isStale = false;
      const { runs, status } = (follower.known ??= await chat.read(runIds).catch((error: unknown) => {
        follower.hasNews = true;
        throw error;
      }));
      return { runs: runs.map((run) => run && toProgress(run)), status };
    };
  };

  /** Has the followers of a chat read it again. */
  changed(address: string): void {
    for (const follower of this.#chats.get(address)?.followers ?? []) tell(follower, true);
  }

  /** Says that a run's messages were stored. A text that has only changed is passed on with no read. */
  saved(runId: string, changes: MessageChange[]): void {
    for (const { message } of changes) {
      const chat = this.#chats.get(message.target?.address ?? '');
      if (!chat) continue;
      chat.isWrittenHere = true;
      for (const follower of chat.followers) {
        const followed = follower.known?.runs.find((one) => one?.run.id === runId || one?.goesOnAs.id === runId);
        if (follower.known && !followed && message.progress.kind !== 'temporary') continue;
        const row = followed?.sent.find(
          ({ position, revision }) => position === message.position && revision === message.revision,
        );
        if (row) Object.assign(row, { shown: message.shown, progress: message.progress });
        tell(follower, !row);
      }
    }
  }

  /** Asks the store, in one statement, which chats have changed. `othersOnly` passes over those that a run here is writing to. */
  look({ othersOnly = false } = {}): void {
    for (const [address, chat] of this.#chats) {
      if (!(othersOnly && chat.isWrittenHere)) void this.#compare({ address, chat });
      chat.isWrittenHere = false;
    }
  }

  readonly #compare = batched<{ address: string; chat: Chat }, void>(async (take) => {
    await new Promise((resolve) => process.nextTick(resolve));
    const asked = take();
    const addresses = asked.map(({ address }) => address);
    // While the store is away, each follower's own read fails, and says so.
    const versions = await this.#use((store) => store.versionsOf(addresses, this.#clock.now())).catch(() => []);
    for (const [index, { address, chat }] of asked.entries()) {
      if (versions[index] !== chat.version) this.changed(address);
      chat.version = versions[index];
    }
    return [];
  });

  /** A chat's followers are woken together, and so share one read of its status. */
  #readerOf(address: string): Chat['read'] {
    return batched(async (take) => {
      await new Promise((resolve) => process.nextTick(resolve));
      return this.#use(async (store) => {
        const all = await Promise.all(take().map((ids) => Promise.all(ids.map((id) => readFollowed(store, id)))));
        // After the runs, so that it is no older than an ending that they show.
        const status = await readStatus(store, address, this.#clock.now());
        return all.map((runs) => ({ runs, status }));
      });
    });
  }
}

function tell(follower: Follower, isStale: boolean): void {
  follower.hasNews = true;
  follower.isStale ||= isStale;
  follower.wake();
}
