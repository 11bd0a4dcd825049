import { z } from 'zod';
import { CHAT_CHANNEL_NAME, DEFAULT_CHAT_EVENTS } from './constants.js';
import type { ChatEvent, ChatPayload, Interaction } from './messages.js';
import { checkOptions, countSchema, functionSchema, idSchema } from './options.js';

export interface ChatSubscriptionOptions {
  /** Only this adapter's messages. */
  adapter?: string;
  /** Default `['direct', 'mention']`. Empty for an agent that takes only interactions. */
  events?: readonly ChatEvent[];
  /** The clicks (`action`), slash commands, edits and reactions to get as well. Default: none. */
  interactions?: readonly Interaction['type'][];
  /** Stored with each run. Default: made of the adapter, events and interactions, such as `chat:direct,mention`. */
  id?: string;
  /** A throw refuses the message for this agent. */
  filter?: (payload: ChatPayload) => boolean | Promise<boolean>;
  /** How many of one chat's runs may execute at once. Default 1, which keeps their order. An agent with memory can have only 1. */
  concurrencyMaxRuns?: number;
}

/** Which of a channel's messages an agent wants. */
export interface ChannelSubscription<Payload = ChatPayload> {
  readonly channel: string;
  readonly id: string;
  readonly adapter?: string;
  readonly events: readonly ChatEvent[];
  readonly interactions?: readonly Interaction['type'][];
  readonly filter?: (payload: Payload) => boolean | Promise<boolean>;
  readonly concurrencyMaxRuns?: number;
}

const optionsSchema = z
  .strictObject({
    adapter: idSchema.optional(),
    events: z.array(z.enum(['direct', 'mention', 'message'])).optional(),
    interactions: z.array(z.enum(['action', 'command', 'edit', 'reaction'])).optional(),
    id: idSchema.optional(),
    filter: functionSchema.optional(),
    concurrencyMaxRuns: countSchema.optional(),
  })
  .refine(({ events, interactions }) => events?.length !== 0 || Boolean(interactions?.length), {
    path: ['events'],
    error: 'expected at least one, unless there are "interactions"',
  });

export function subscribe(channel: string, options: ChatSubscriptionOptions = {}): ChannelSubscription {
  checkOptions('on', optionsSchema, options);
  const events = [...new Set(options.events ?? DEFAULT_CHAT_EVENTS)];
  const scope = options.adapter ? `${options.adapter}:` : '';
  const interactions = [...new Set(options.interactions)];
  const id = options.id ?? `chat:${scope}${[...events, ...interactions].join(',')}`;
  return { ...options, channel, events, ...(options.interactions && { interactions }), id };
}

/** Subscribes to the channel named `chat`, for an agent defined where the channel is not at hand. */
export const chat = {
  on: (options?: ChatSubscriptionOptions): ChannelSubscription<ChatPayload> => subscribe(CHAT_CHANNEL_NAME, options),
};
