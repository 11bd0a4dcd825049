import type { Adapter, ChatInstance } from 'chat';
import { z } from 'zod';
import { InvalidAgentDefinitionError } from '../core/errors.js';
import { checkOptions, functionSchema, idSchema } from '../core/options.js';
import { type AdapterKind, KNOWN_ADAPTERS, quirksOf } from '../platforms/index.js';
import type { Quirks } from '../platforms/quirks.js';
import type { Delivery } from './inbound/delivery.js';
import { Fit } from './inbound/fit.js';
import { type HandOver, redirectInteractions } from './inbound/interactions.js';
import { overlay } from './overlay.js';

declare const wrapped: unique symbol;

/** An adapter whose messages go to a channel's intake instead of the Chat's handlers. */
export type ChatIngress = Adapter & { readonly [wrapped]: true };

/** Any Chat SDK adapter. Each brings its own copy of `chat`, whose classes TypeScript tells apart from yours. */
export interface ChatAdapter {
  readonly name: string;
  initialize(chat: never): Promise<void>;
  handleWebhook(request: Request): Promise<Response>;
  postMessage(threadId: string, message: never): Promise<unknown>;
  channelIdFromThreadId(threadId: string): string;
  /** @internal The test kit's adapter brings its own. */
  readonly abilities?: Quirks;
}

/** What a channel knows of one wrapped adapter. */
export interface Link {
  readonly name: string;
  readonly adapter: Adapter;
  /** The known adapter that it is, or else its name. */
  readonly kind: string;
  readonly quirks: Quirks;
  /** The limit for one message that its user gave. */
  readonly maxChars?: number;
  readonly fit: Fit;
  /** The webhooks that an adapter which `passesOptions` has yet to answer, by their `waitUntil`. */
  readonly open: Map<unknown, Delivery>;
  /** Set by the channel that owns the adapter. */
  handOver?: HandOver;
}

const links = new WeakMap<object, Link>();
/** An adapter hands over to the Chat that initialized it last, so only one of its wrappers may be in use. */
const inUse = new WeakMap<Adapter, Link>();

const argumentsSchema = z.object({
  adapter: z.object({
    name: idSchema,
    initialize: functionSchema,
    handleWebhook: functionSchema,
    postMessage: functionSchema,
  }),
  options: z.strictObject({
    kind: z.enum(Object.keys(KNOWN_ADAPTERS)).optional(),
    maxChars: z.int().min(1).optional(),
  }),
});

/**
 * Wraps an adapter. Pass the result to both `Chat` and `chatChannel`.
 * `kind` names a known adapter that runs under a custom name, so that its workarounds still apply.
 * `maxChars` is the platform's limit for one message, where it is below 4,096 and we do not know it.
 */
export function createChatIngressAdapter(
  adapter: ChatAdapter,
  options: { kind?: AdapterKind; maxChars?: number } = {},
): ChatIngress {
  checkOptions('createChatIngressAdapter', argumentsSchema, { adapter, options });
  if (links.has(adapter)) {
    throw new InvalidAgentDefinitionError(`createChatIngressAdapter: adapter "${adapter.name}" is already wrapped.`);
  }
  const { kind = adapter.name, maxChars } = options;
  const known = {
    name: adapter.name,
    adapter: adapter as Adapter,
    quirks: { ...quirksOf(kind), ...adapter.abilities },
  };
  const link: Link = { ...known, kind, maxChars, fit: new Fit(known), open: new Map() };
  const ingress = overlay(link.adapter, {
    initialize(chat) {
      checkFree(link);
      return link.adapter.initialize(redirect(chat, link));
    },
  });
  links.set(ingress, link);
  return ingress as ChatIngress;
}

export function linkOf(ingress: object): Link | undefined {
  return links.get(ingress);
}

/** Keeps a channel's adapters for it alone. Returns the undo. */
export function reserve(wanted: readonly Link[]): () => void {
  for (const link of wanted) checkFree(link);
  for (const link of wanted) inUse.set(link.adapter, link);
  return () => {
    for (const { adapter } of wanted) inUse.delete(adapter);
  };
}

function checkFree(link: Link): void {
  if ((inUse.get(link.adapter) ?? link) === link) return;
  throw new InvalidAgentDefinitionError(
    `Adapter "${link.name}" is wrapped twice, and its other channel is started. Create an adapter for each channel.`,
  );
}

/** The Chat as the adapter sees it. Messages bypass its deduplication, which would drop a redelivery. */
function redirect(chat: ChatInstance, link: Link): ChatInstance {
  const { name, adapter, quirks, fit, handOver } = link;
  if (!handOver) {
    throw new InvalidAgentDefinitionError(`Adapter "${name}" belongs to no channel. Pass it to chatChannel first.`);
  }
  fit.checkMembers();
  const state = quirks.state ? overlay(chat.getState(), quirks.state(chat.getState(), adapter, fit)) : chat.getState();
  return overlay(chat, {
    getState: () => state,
    processMessage: (_adapter, threadId, source, options) => handOver.take({ threadId, source }, options),
    handleIncomingMessage: (_adapter, threadId, source) => handOver.take({ threadId, source }),
    ...redirectInteractions(chat, link, handOver),
  });
}
