import type { Adapter, ChatInstance } from 'chat';
import { z } from 'zod';
import { InvalidAgentDefinitionError } from '../core/errors.js';
import { checkOptions, functionSchema, idSchema } from '../core/options.js';
import { mergeProfiles, type TenantChat, toAbilities } from '../platforms/abilities.js';
import { type AdapterKind, KNOWN_ADAPTERS, platformOf } from '../platforms/index.js';
import { forAdapter, type OwnState } from '../platforms/own-state.js';
import type { AdapterProfile } from '../platforms/profile.js';
import { profileSchema } from '../platforms/profile-schema.js';
import { redirectInteractions } from './inbound/interactions.js';
import { Workarounds } from './inbound/workarounds.js';
import type { Link } from './link.js';
import { overlay } from './overlay.js';
import { type TenantProfile, Tenants } from './tenants.js';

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
  /** The profile that an adapter brings along, so that its users need give none. */
  readonly chatlaneProfile?: AdapterProfile;
  /** For an input that can end, as a pipe does. A bot with no other source of messages then answers the rest, and stops. */
  inputEnded?(): Promise<void>;
}

type IngressOptions = { profile?: AdapterProfile; kind?: AdapterKind; maxChars?: number };

/** An adapter hands over to the Chat that initialized it last, so only one of its wrappers may be in use. */
const inUse = new WeakMap<Adapter, Link>();

const argumentsSchema = z.object({
  adapter: z.object({
    name: idSchema,
    initialize: functionSchema,
    handleWebhook: functionSchema,
    postMessage: functionSchema,
    chatlaneProfile: profileSchema.optional(),
  }),
  options: z.strictObject({
    kind: z.enum(Object.keys(KNOWN_ADAPTERS)).optional(),
    maxChars: z.int().min(1).optional(),
    profile: profileSchema.optional(),
  }),
});

/**
 * Wraps an adapter. Pass the result to both `Chat` and `chatChannel`.
 * `profile` says what its platform can do. On a known adapter, its members replace ours.
 * `kind` names a known adapter that runs under a custom name. `maxChars` is short for that member of a profile.
 */
export function createChatIngressAdapter(adapter: ChatAdapter, options: IngressOptions = {}): ChatIngress {
  checkOptions('createChatIngressAdapter', argumentsSchema, { adapter, options });
  if (linkOf(adapter)) {
    throw new InvalidAgentDefinitionError(`createChatIngressAdapter: adapter "${adapter.name}" is already wrapped.`);
  }
  const { misfit, ...platform } = platformOf(options.kind ?? adapter.name, adapter as Adapter);
  const link = createLink(adapter as Adapter, platform, options);
  return overlay(link.adapter as ChatIngress, {
    [wrapped]: link,
    initialize(chat) {
      if (misfit) throw new InvalidAgentDefinitionError(`Adapter "${link.name}" cannot be used: ${misfit}.`);
      checkFree(link);
      checkCanAnswer(link.adapter);
      return link.adapter.initialize(redirect(chat, link));
    },
  });
}

function createLink(
  adapter: Adapter & ChatAdapter,
  { patches, profile: known }: Pick<Link, 'patches'> & { profile: AdapterProfile },
  { kind, maxChars, profile }: IngressOptions,
): Link {
  const { name, chatlaneProfile: own } = adapter;
  const ours = { ...known, ...own };
  const merged = mergeProfiles(mergeProfiles(ours, profile ?? {}, adapter), { maxChars }, adapter);
  // An adapter that nobody has vouched for is as likely to lose them as most of those that we know.
  const losesAnswers = patches.losesAnswers ?? !(own || Object.hasOwn(KNOWN_ADAPTERS, kind ?? name));
  const tenants = merged.tenantOf && new Tenants(adapter, merged as TenantProfile);
  const abilities = toAbilities(merged, adapter, { declared: { ...own, ...profile }, losesAnswers, tenants });
  return { name, adapter, patches, profile: abilities, tenants, workarounds: new Workarounds(name) };
}

/** Known by its members, since it may have any name, and an adapter of one's own may be named `web`. */
function checkCanAnswer(adapter: Adapter): void {
  if (!['resolveUser', 'threadIdFor', 'persistMessageHistory'].every((member) => member in adapter)) return;
  throw new InvalidAgentDefinitionError(
    `Adapter "${adapter.name}" is @chat-adapter/web, which can answer only inside its request. A run is stored first and answered later, so no answer would arrive. Use createWebChatAdapter from chatlane/web.`,
  );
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
  const { name, adapter, patches, workarounds, tenants, handOver } = link;
  if (!handOver) {
    throw new InvalidAgentDefinitionError(`Adapter "${name}" belongs to no channel. Pass it to chatChannel first.`);
  }
  const own = (chat.getState() as Partial<OwnState>)[forAdapter]?.(name) ?? chat.getState();
  const state = patches.state ? overlay(own, patches.state(own, adapter, workarounds)) : own;
  tenants?.open(own);
  return overlay(chat as TenantChat, {
    rememberTenant: tenants?.remember.bind(tenants),
    report: (problem, cause) => workarounds.report(problem, cause),
    getState: () => state,
    processMessage: (_adapter, threadId, source, options) => handOver.take({ threadId, source }, options),
    handleIncomingMessage: (_adapter, threadId, source) => handOver.take({ threadId, source }),
    ...redirectInteractions(chat, link, handOver),
  });
}
