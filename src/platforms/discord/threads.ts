import type { Message } from 'chat';
import { isFinalRefusal, readFailure } from '../../core/failure.js';
import { wrap } from '../wrap.js';

// The adapter opens a thread for a mention before anyone has allowed its sender. A thread gets its message's id,
// so we hand the message over under that id, and open the thread once there is a run or a post for it.

export interface ThreadsInside {
  createDiscordThread(channelId: string, messageId: string): Promise<{ id?: string }>;
  resolveThreadChannelId(channelId: string, threadId?: string): Promise<string>;
  discordFetch(path: string, method: string, body?: object): Promise<unknown>;
}

const UNKNOWN_CHANNEL = 10003;
/** Text and announcement channels. */
const TYPES_WITH_THREADS = new Set([0, 5]);
const REMEMBERED = 1000;

export class Threads {
  readonly #create: ThreadsInside['createDiscordThread'];
  /** The messages that the adapter is reading, of channels that have no threads. */
  readonly #threadless = new Set<string>();
  /** Where each recent mention is answered: in its thread, or in its channel if Discord refused one. */
  readonly #places = new Map<string, Promise<string>>();

  constructor(adapter: ThreadsInside) {
    this.#create = adapter.createDiscordThread.bind(adapter);
    adapter.createDiscordThread = async (_, id) => (this.#threadless.has(id) ? {} : { id });
    wrap(adapter, 'resolveThreadChannelId', (resolve) => async (channelId, threadId) => {
      if (!threadId) return channelId;
      const known = this.#places.get(`${channelId}/${threadId}`);
      if (known) return known;
      try {
        return await resolve(channelId, threadId);
      } catch (error) {
        if ((error as { originalError?: { code?: number } }).originalError?.code !== UNKNOWN_CHANNEL) throw error;
        // This throws for a deleted private thread, which has no message. Its replies must not go to the channel.
        await adapter.discordFetch(`/channels/${channelId}/messages/${threadId}`, 'GET');
        return this.#open(channelId, threadId);
      }
    });
  }

  /** Has the adapter read a message from a channel of that type. */
  async reading<Result>(id: string, channelType: number, read: () => Promise<Result>): Promise<Result> {
    if (!TYPES_WITH_THREADS.has(channelType)) this.#threadless.add(id);
    return read().finally(() => this.#threadless.delete(id));
  }

  /** Opens the thread that a mention was handed over in. If that fails, the first post tries again. */
  async openFor({ id, threadId, raw }: Message): Promise<void> {
    const [, , channelId = '', thread] = threadId.split(':');
    // A forum's post has its thread's id too, but is written in that thread.
    const isInChannel = (raw as { channel_id?: string } | undefined)?.channel_id === channelId;
    if (thread === id && isInChannel) await this.#open(channelId, id).catch(() => {});
  }

  #open(channelId: string, id: string): Promise<string> {
    const key = `${channelId}/${id}`;
    const place =
      this.#places.get(key) ??
      this.#create(channelId, id).then(
        () => id,
        (error: unknown) => {
          if (isFinalRefusal(readFailure(error))) return channelId;
          this.#places.delete(key);
          throw error;
        },
      );
    this.#places.set(key, place);
    if (this.#places.size > REMEMBERED) this.#places.delete(this.#places.keys().next().value as string);
    return place;
  }
}
