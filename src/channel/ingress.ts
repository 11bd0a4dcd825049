import type { Adapter, ChatInstance } from 'chat';
import { z } from 'zod';
import { InvalidAgentDefinitionError } from '../core/errors.js';
import { checkOptions, functionSchema, idSchema } from '../core/options.js';
import { type AdapterKind, KNOWN_ADAPTERS, quirksOf } from '../platforms/index.js';
import type { Quirks } from '../platforms/quirks.js';
import { redirectInteractions } from './inbound/interactions.js';
import { Workarounds } from './inbound/workarounds.js';
import type { Link } from './link.js';
import { overlay } from './overlay.js';

/** The key under which a wrapped adapter has its `Link`. */
const wrapped = Symbol('link');

/** An adapter whose messages go to a channel's intake instead of the Chat's handlers. */
export type ChatIngress = Adapter & { readonly [wrapped]: unknown };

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
  if (linkOf(adapter)) {
    throw new InvalidAgentDefinitionError(`createChatIngressAdapter: adapter "${adapter.name}" is already wrapped.`);
  }
  const { kind = adapter.name, maxChars } = options;
  const known = {
    name: adapter.name,
    adapter: adapter as Adapter,
    quirks: { ...quirksOf(kind), ...adapter.abilities },
  };
  const link: Link = { ...known, kind, maxChars, workarounds: new Workarounds(known), openWebhooks: new Map() };
  return overlay(link.adapter as ChatIngress, {
    [wrapped]: link,
    initialize(chat) {
      checkFree(link);
      return link.adapter.initialize(redirect(chat, link));
    },
  });
}

export function linkOf(ingress: object): Link | undefined {
  return Reflect.get(ingress, wrapped) as Link | undefined;
}

/** Reserves a starting channel's adapters. Returns a function that releases them. */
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
  const { name, adapter, quirks, workarounds, handOver } = link;
  if (!handOver) {
    throw new InvalidAgentDefinitionError(`Adapter "${name}" belongs to no channel. Pass it to chatChannel first.`);
  }
  workarounds.checkMembers();
  const state = quirks.state
    ? overlay(chat.getState(), quirks.state(chat.getState(), adapter, workarounds))
    : chat.getState();
  return overlay(chat, {
    getState: () => state,
    processMessage: (_adapter, threadId, source, options) => handOver.take({ threadId, source }, options),
    handleIncomingMessage: (_adapter, threadId, source) => handOver.take({ threadId, source }),
    ...redirectInteractions(chat, link, handOver),
  });
}
