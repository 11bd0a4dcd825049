import { AsyncLocalStorage } from 'node:async_hooks';
import type { Adapter, StateAdapter } from 'chat';
import { notSent, ValidationError } from '../core/errors.js';
import { isFinalRefusal, readFailure } from '../core/failure.js';
import { ID_RULE, isId } from '../core/ids.js';
import type { ChatIncoming } from '../core/messages.js';
import type { IChatPlatform } from '../core/platform.js';
import type { TenantMembers, ThreadCall } from '../platforms/abilities.js';
import type { AdapterProfile } from '../platforms/profile.js';
import { wrap } from '../platforms/wrap.js';
import type { Hold } from './inbound/holding.js';

export type TenantProfile = AdapterProfile & TenantMembers & Required<Pick<TenantMembers, 'tenantOf' | 'asTenant'>>;

/** The adapter's methods that take a thread's id first, and call the platform. */
const THREAD_METHODS = [
  'postMessage',
  'editMessage',
  'deleteMessage',
  'addReaction',
  'removeReaction',
  'startTyping',
  'fetchMessages',
  'fetchThread',
] as const;

const CHATS_KEPT = 10_000;

/** An adapter's methods are wrapped once, and go by the Chat that initialized it last. */
const latest = new WeakMap<Adapter, Tenants>();
/** A message that is held passes intake many times. */
const routedFiles = new WeakSet<object>();

/**
 * Stores whose each chat is, and makes the calls for a chat as that tenant.
 * The Chat's state holds this, since adapters keep their tokens there: a worker that finds the one finds the other.
 */
export class Tenants {
  readonly #adapter: Adapter;
  readonly #profile: TenantProfile;
  /** The key of the chat whose tenant the running call already has. */
  readonly #current = new AsyncLocalStorage<string>();
  /** Leaves the caller's async context, which may be that of any tenant's webhook. */
  readonly #asNobody = AsyncLocalStorage.snapshot();
  /** The tenant of the latest call for a chat, by the chat's key. */
  readonly #lastUsed = new Map<string, string>();
  #state!: StateAdapter;

  constructor(adapter: Adapter, profile: TenantProfile) {
    this.#adapter = adapter;
    this.#profile = profile;
  }

  /** Called as the adapter is initialized. From then on, a step or a tool that calls it gets the tenant too. */
  open(state: StateAdapter): void {
    const adapter = this.#adapter;
    this.#state = state;
    for (const method of latest.has(adapter) ? [] : THREAD_METHODS) {
      wrap<Record<typeof method, ThreadCall>, typeof method>(adapter, method, (call) => (threadId, ...rest) => {
        return (latest.get(adapter) as Tenants).#callDirectly(threadId, () => call(threadId, ...rest));
      });
    }
    latest.set(adapter, this);
  }

  /** Stores a message's tenant, and has its files downloaded as that one. Resolves to why it is refused, if it is. */
  async admit({ threadId, channelId, message }: ChatIncoming, hold?: Hold): Promise<ValidationError | undefined> {
    // validateIds refuses it.
    if (!isId(threadId) || !isId(channelId)) return undefined;
    const tenant = this.#profile.tenantOf(message);
    if (tenant !== undefined) {
      if (!isId(tenant)) return new ValidationError(`A message was refused: what "tenantOf" gave is not ${ID_RULE}.`);
      const store = () => this.remember(threadId, tenant);
      const [first] = await (hold ? hold.call(store) : store());
      if (first !== tenant && !this.#profile.sharedChats) {
        return new ValidationError("A message was refused: its chat is another tenant's. Tenants cannot share an id.");
      }
    }
    for (const file of message.attachments ?? []) {
      const download = file.fetchData?.bind(file);
      if (!download || routedFiles.has(file)) continue;
      routedFiles.add(file);
      file.fetchData = () => (tenant ? this.#profile.asTenant(tenant, download) : this.call(threadId, download));
    }
    return undefined;
  }

  /** Adds a tenant to a chat that can take it. Resolves to all that are stored, the earliest first. */
  async remember(threadId: string, tenant: string): Promise<unknown[]> {
    const key = this.#keyOf(threadId);
    const stored = await this.#state.getList(key);
    if (this.#profile.sharedChats ? stored.includes(tenant) : stored.length > 0) return stored;
    await this.#state.appendToList(key, tenant);
    // Another tenant may have been quicker.
    return this.#state.getList(key);
  }

  /** Whose a chat is, if this process has lately made a call for it. */
  lastUsed(threadId: string): string | undefined {
    return this.#lastUsed.get(this.#keyOf(threadId));
  }

  /** Makes one of the channel's calls. For a chat with no tenant, it gets none from its caller either. */
  call<Result>(threadId: string, work: () => Promise<Result>): Promise<Result> {
    const keepsContext = this.#profile.sharedChats?.callerGaveToken();
    return this.#callAsStored(threadId, work, keepsContext ? work : () => this.#asNobody(work));
  }

  /** The adapter calls its own methods too: within one of the channel's calls, or in a new chat's webhook. */
  async #callDirectly<Result>(threadId: string, work: () => Promise<Result>): Promise<Result> {
    return this.#current.getStore() === this.#keyOf(threadId) ? work() : this.#callAsStored(threadId, work, work);
  }

  async #callAsStored<Result>(threadId: string, work: () => Promise<Result>, withNone: () => Promise<Result>) {
    const { sharedChats } = this.#profile;
    const key = this.#keyOf(threadId);
    const stored = await this.#state.getList<string>(key).catch((cause: unknown) => {
      throw notSent(`Adapter "${this.#adapter.name}": a chat's tenant could not be read from the Chat's state`, cause);
    });
    const tenants = sharedChats?.tenantsIn(stored, threadId) ?? stored.slice(0, 1);
    if (this.#lastUsed.size > CHATS_KEPT) this.#lastUsed.clear();
    for (const tenant of tenants) {
      this.#lastUsed.set(key, sharedChats?.idOf(tenant) ?? tenant);
      try {
        return await this.#callAs(tenant, () => this.#current.run(key, work));
      } catch (error) {
        if (tenant === tenants.at(-1) || !sharedChats?.isForAnother(error)) throw error;
      }
    }
    return withNone();
  }

  /** If `asTenant` fails before it makes the call, nothing was sent. That is waited out, unless it is a refusal. */
  async #callAs<Result>(tenant: string, work: () => Promise<Result>): Promise<Result> {
    let called = false;
    try {
      return await this.#profile.asTenant(tenant, () => {
        called = true;
        return work();
      });
    } catch (cause) {
      if (called) throw cause;
      const { status = readFailure(cause).status, temporary } = this.#profile.readError?.(Object(cause)) ?? {};
      if (isFinalRefusal({ status, temporary })) throw cause;
      throw notSent(`Adapter "${this.#adapter.name}": "asTenant" failed to get a tenant's token`, cause);
    }
  }

  #keyOf(threadId: string): string {
    const adapter = this.#adapter;
    if (this.#profile.sharedChats) return this.#profile.sharedChats.keyOf(threadId);
    // Erasure deletes each key that ends in the person's id. A group's gets a colon, in case its id is the same.
    const ending = adapter.isDM?.(threadId) ? '' : ':';
    return `chatlane:tenant:${adapter.name}:${adapter.channelIdFromThreadId(threadId)}${ending}`;
  }
}

/** A channel's `platform`, with the posts of its `prepare` made as the chat's tenant. */
export function postingAsTenant(
  platform: IChatPlatform | undefined,
  links: Map<string, { tenants?: Tenants }>,
): IChatPlatform | undefined {
  const prepare = platform?.prepare?.bind(platform);
  if (!prepare || ![...links.values()].some(({ tenants }) => tenants)) return platform;
  return {
    async prepare(send) {
      const post = await prepare(send);
      const tenants = links.get(send.adapter)?.tenants;
      return tenants && typeof post === 'function' ? (signal) => tenants.call(send.threadId, () => post(signal)) : post;
    },
  };
}
