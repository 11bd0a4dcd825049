import { z } from 'zod';
import { decodeAddress } from '../../../core/address.js';
import type { TranscriptEntry } from '../../../core/chats.js';
import { ValidationError } from '../../../core/errors.js';
import { checkOptions, countSchema, idSchema } from '../../../core/options.js';
import type { Content } from '../../../core/outgoing.js';
import { directPersonOf } from '../../stores/people.js';
import { requestAt, type TriggerParts } from '../admin/trigger.js';
import { isSoundRequest } from '../damage.js';
import { collect, readContent } from '../replies/content.js';
import { toSay } from './say.js';
import { ENTRY_ID, readTranscript } from './transcript.js';

export type PausedChat = { address: string; reason?: string; since: Date; until: Date };

/** The owner's view of the chats. It guards nothing, so never give it to a tool. */
export interface Chats {
  /** The latest `limit` entries (default 100), oldest first. With `after`, those before the entry with that id. */
  transcript(address: string, page?: { limit?: number; after?: string }): Promise<TranscriptEntry[]>;
  /**
   * Stores staff's words, to be sent at once, in their own order, and remembered. An agent's chat gets one message for each key.
   * `by` is a name. With several agents, `agent` says which one remembers.
   */
  say(
    address: string,
    content: Content,
    options: { key: string; by?: string; agent?: string },
  ): Promise<{ runId: string; deduplicated: boolean }>;
  /** Silences the bot at once. People's messages are stored and remembered but not answered, for `forMs` (default a day) from the last `say`. */
  pause(address: string, options?: { reason?: string; forMs?: number }): Promise<void>;
  /** Ends the pause. The bot then answers each person's last message, unless staff have. */
  resume(address: string): Promise<void>;
  /** The longest paused first. */
  paused(): Promise<PausedChat[]>;
}

const YEAR_MS = 365 * 24 * 60 * 60 * 1000;
const pageSchema = z.strictObject({
  limit: countSchema.max(10_000).optional(),
  after: z.string().regex(ENTRY_ID, "expected an entry's id").optional(),
});
const saySchema = z.strictObject({ key: idSchema, by: z.string().max(255).optional(), agent: z.string().optional() });
const pauseSchema = z.strictObject({ reason: z.string().optional(), forMs: countSchema.max(YEAR_MS).optional() });

export function createChats(parts: TriggerParts): Chats {
  const { use, clock, agents, channels, add, setAlarm } = parts;

  function checkReachable(address: string): void {
    const target = decodeAddress(address, Infinity);
    const problems = [...channels.values()].flatMap((channel) => {
      try {
        channel.to(target);
        return [];
      } catch (error) {
        return [error];
      }
    });
    if (problems.length > 0 && problems.length === channels.size) throw problems[0];
  }

  return {
    async transcript(address, page = {}) {
      checkOptions('chats.transcript', pageSchema, page, ValidationError);
      decodeAddress(address, Infinity);
      return use((store) => readTranscript(store, address, page.limit ?? 100, page.after));
    },
    async say(address, given, options) {
      checkOptions('chats.say', saySchema, options, ValidationError);
      const content = await collect(readContent('chats.say', given));
      const { say, files } = toSay(content, options.by);
      const { key, agent = agents.length === 1 ? agents[0]?.name : undefined } = options;
      return use(async (store) => {
        const wanted = { agent, address, text: content.body, key: ['say', address, key] };
        const stored = await add({ ...(await requestAt('chats.say', wanted, store, parts)), say }, { files });
        if (!stored.deduplicated) await store.extendPause(address, clock.now());
        return stored;
      });
    },
    async pause(address, options = {}) {
      checkOptions('chats.pause', pauseSchema, options, ValidationError);
      checkReachable(address);
      await use(async (store) => {
        const [latest] = await store.listRuns({ address, order: 'newest', limit: 1 });
        const person = latest && isSoundRequest(latest.request) ? directPersonOf(latest.request) : undefined;
        await store.pause({ ...options, address, person }, clock.now());
      });
      // A longer one is found by the next sweep.
      if (options.forMs) setAlarm(clock.now() + options.forMs);
    },
    async resume(address) {
      decodeAddress(address, Infinity);
      await use((store) => store.resume(address));
    },
    async paused() {
      return (await use((store) => store.pauses(clock.now()))).map(({ address, reason, since, until }) => ({
        address,
        ...(reason && { reason }),
        since: new Date(since),
        until: new Date(until),
      }));
    },
  };
}
