import type { Adapter, Author, Message, WebhookOptions } from 'chat';
import type { Interaction } from '../core/messages.js';
import type { Abilities } from '../platforms/abilities.js';
import type { Patches } from '../platforms/patches.js';
import type { Workarounds } from './inbound/workarounds.js';
import type { Tenants } from './tenants.js';

/** Links one wrapped adapter to its channel. */
export interface Link {
  readonly name: string;
  readonly adapter: Adapter;
  readonly profile: Abilities;
  readonly patches: Patches;
  readonly workarounds: Workarounds;
  /** Only for a profile with `tenantOf`. */
  readonly tenants?: Tenants;
  /** Set by the channel that owns the adapter. */
  handOver?: HandOver;
}

/** How an adapter gives its channel a message or an interaction. */
export interface HandOver {
  /** Rejects if the message failed; resolves if it was only refused. */
  take(arrival: Arrival, options?: WebhookOptions): Promise<void>;
  /** Whether an interaction is for intake. The others go to the Chat's own handlers. */
  wants(interaction: Wanted): boolean;
}

/** As much of an interaction as decides whether it is for intake. */
export type Wanted = { type: 'action'; id: string } | { type: Exclude<Interaction['type'], 'action'> };

/** A message, an edit of one, or an act. With `lookUp`, its `threadId` only says which chat's order it keeps. */
export type Arrival = { threadId: string } & (
  | { source: Message | (() => Promise<Message>); interaction?: { type: 'edit' } }
  | Act
  | { lookUp: () => Promise<Act>; interaction: { type: 'reaction' } }
);

/** A click, a command or a reaction. */
export interface Act {
  threadId: string;
  interaction: Interaction;
  eventId?: string;
  user: Author;
  raw: unknown;
}
