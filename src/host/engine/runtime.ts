import type { ChatChannel } from '../../channel/chat-channel.js';
import { type Clock, sleep } from '../../core/clock.js';
import { ValidationError } from '../../core/errors.js';
import { Interruption } from '../../core/failure.js';
import type { RunRequest } from '../../core/host.js';
import type { Values } from '../../core/values.js';
import type { ExecutionContext } from '../../pipeline/execution-context.js';
import type { Slot } from '../../pipeline/stack.js';
import type { Store } from '../stores/store.js';
import { createValues } from '../stores/values.js';
import type { Followers } from './chats/followers.js';
import type { Limits } from './options.js';
import { RetryPolicy } from './queue/retry-policy.js';

interface Parts extends Limits {
  store: Store;
  clock: Clock;
  channels: Map<string, ChatChannel>;
  /** The execution stack. */
  steps: Slot<ExecutionContext>[];
  followers: Followers;
  stopping: AbortSignal;
  report(error: Error): void;
  /** Whether `conversations.authorize` lets a run use its memory. */
  authorize(request: RunRequest): Promise<boolean>;
}

/** What the parts of one started engine share. */
export interface Runtime extends Parts {
  /** Each of its calls goes through `retryStore`. */
  store: Store;
  /** For the calls that should fail while the store is away. */
  directStore: Store;
  values: Values;
  retries: RetryPolicy;
  /** Tells the owner once for each conversation. */
  reportDamagedTurn(conversation: string): void;
}

const STORE_RETRY_MS = 1000;

export function createRuntime(parts: Parts): Runtime {
  const { store: directStore, clock, report } = parts;
  const methods = directStore as unknown as Record<string, (...args: unknown[]) => Promise<unknown>>;
  const store = Object.fromEntries(
    Object.keys(methods).map((name) => [
      name,
      (...args: unknown[]) => retryStore(parts, () => methods[name]?.(...args)),
    ]),
  ) as unknown as Store;
  const damaged = new Set<string>();
  function reportDamagedTurn(conversation: string): void {
    if (damaged.has(conversation)) return;
    damaged.add(conversation);
    report(new Error(`Conversation ${conversation} has a damaged turn in the store, which is left out.`));
  }
  const retries = new RetryPolicy(parts, clock);
  return { ...parts, store, directStore, values: createValues(store, clock), retries, reportDamagedTurn };
}

/** Calls the store until it answers, and reports an outage once. Throws an `Interruption` if the engine stops first. */
async function retryStore<T>({ clock, stopping, report }: Parts, call: () => T): Promise<Awaited<T>> {
  for (let failures = 0; ; failures++) {
    try {
      return await call();
    } catch (cause) {
      const outlook = stopping.aborted ? 'The engine is stopping.' : 'The engine keeps trying.';
      if (failures === 0) report(new Error(`The store failed. ${outlook}`, { cause }));
      if (!(await sleep(clock, STORE_RETRY_MS, stopping))) {
        throw new Interruption('The engine stopped while its store was away.', { cause });
      }
    }
  }
}

export function findChannel({ channels }: Runtime, name: string): ChatChannel {
  const channel = channels.get(name);
  if (channel) return channel;
  throw new ValidationError(`The engine has no such channel. It has: ${[...channels.keys()].join(', ')}.`);
}
