import { hash } from 'node:crypto';
import { z } from 'zod';
import type { ChatChannel } from '../../../channel/chat-channel.js';
import { decodeAddress } from '../../../core/address.js';
import type { Clock } from '../../../core/clock.js';
import { ValidationError } from '../../../core/errors.js';
import type { RunRequest, StoredFile } from '../../../core/host.js';
import { checkOptions, idSchema } from '../../../core/options.js';
import type { Meta } from '../../../core/run.js';
import { directPersonOf } from '../../stores/people.js';
import type { Store } from '../../stores/store.js';
import type { Agent } from '../agent.js';
import { timeSchema } from '../chats/schedule.js';
import { isSoundRequest } from '../damage.js';
import type { UseStore } from '../store-handle.js';

export interface Trigger {
  agent: string;
  /** The chat that the run replies to. */
  address: string;
  /** What the agent gets in place of a message. It counts as the owner's and passes no intake step, so put nothing untrusted in it. */
  text: string;
  /** An agent gets one run for each key. */
  key: string;
  /** Default: that of the agent's latest run at the address, or the engine's only one. */
  channel?: string;
  /** When it is due: a date, or milliseconds by the clock. Default: at once, as is a time that has passed. */
  at?: Date | number;
  /** What steps and the agent get as `meta`. */
  meta?: Meta;
}

/** Intake refuses an id with a control character, so no real sender can have this one. */
const TRIGGER_AUTHOR = { id: '\u0001trigger', name: '(trigger)' };

const triggerSchema = z.strictObject({
  agent: z.string(),
  address: z.string(),
  text: z.string().regex(/\S/, 'expected a text'),
  key: idSchema,
  channel: z.string().optional(),
  at: timeSchema.optional(),
  meta: z.record(z.string(), z.json()).optional(),
});

type Stored = { runId: string; deduplicated: boolean };

/** What the owner's calls need of an engine. */
export interface TriggerParts {
  agents: readonly Agent[];
  channels: Map<string, ChatChannel>;
  clock: Clock;
  use: UseStore;
  add(this: void, request: RunRequest, options: { files?: StoredFile[]; at?: Date | number }): Promise<Stored>;
  /** Has a started engine look for what is due at this time. */
  setAlarm(this: void, at: number): void;
}

export async function trigger(given: Trigger, parts: TriggerParts): Promise<Stored> {
  checkOptions('trigger', triggerSchema, given, ValidationError);
  const { key, at, meta } = given;
  return parts.use(async (store) => {
    const request = await requestAt('trigger', { ...given, key: ['trigger', key] }, store, parts);
    return parts.add({ ...request, ...(meta && { meta }) }, { at });
  });
}

/** The request for a run that no message started. It shares the memory and the queue of the latest run at its address. */
export async function requestAt(
  caller: string,
  wanted: Pick<Trigger, 'address' | 'text' | 'channel'> & { agent?: string; key: string[] },
  store: Store,
  { agents, channels }: TriggerParts,
): Promise<RunRequest> {
  const { address, text, key } = wanted;
  const agent = agents.find(({ name }) => name === wanted.agent);
  if (!agent) {
    throw new ValidationError(`${caller}: "agent" is not one of: ${agents.map(({ name }) => name).join(', ')}.`);
  }
  const target = decodeAddress(address, Infinity);
  const [found] = await store.listRuns({ agent: agent.name, address, order: 'newest', limit: 1 });
  const latest = found && isSoundRequest(found.request) ? found.request : undefined;
  const channel = chooseChannel(caller, channels, wanted.channel, latest?.channel);
  // Throws for a chat that the channel cannot reach.
  channel.to(target);

  const person = latest && directPersonOf(latest);
  const request: RunRequest = {
    agent: agent.name,
    channel: channel.name,
    subscriptionId: 'trigger',
    triggered: true,
    ...(person && { about: { id: person.authorId } }),
    address,
    idempotencyKey: hash('sha256', JSON.stringify(key)),
    // The text is the owner's, and so trusted. Loading the memory adds that memory's taint.
    taint: [],
    input: {
      ...target,
      event: latest && latest.input.event !== 'direct' ? 'mention' : 'direct',
      channelId: latest?.input.channelId ?? channel.actionsAt(address)?.channelId() ?? target.threadId,
      message: { id: '', text, author: TRIGGER_AUTHOR },
    },
  };
  if (agent.conversation && latest?.conversation) return { ...request, conversation: { ...latest.conversation, text } };
  return { ...request, concurrency: latest?.concurrency ?? { key: `${channel.name}:${address}`, maxRuns: 1 } };
}

function chooseChannel(caller: string, channels: Map<string, ChatChannel>, asked?: string, latest = ''): ChatChannel {
  const only = channels.size === 1 ? [...channels.values()][0] : undefined;
  const channel = asked === undefined ? (channels.get(latest) ?? only) : channels.get(asked);
  if (channel) return channel;
  throw new ValidationError(`${caller}: "channel" has to be one of: ${[...channels.keys()].join(', ')}.`);
}
