import type { ChatChannel } from '../../channel/chat-channel.js';
import { type Clock, sleep } from '../../core/clock.js';
import { Interruption } from '../../core/failure.js';
import type { Values } from '../../core/values.js';
import type { ExecutionContext } from '../../pipeline/execution-context.js';
import type { Slot } from '../../pipeline/stack.js';
import type { Store } from '../stores/store.js';
import { DamagedError } from './damage.js';
import type { Crowd } from './queue/retry-policy.js';

/** What the parts of one started engine share. */
export interface Runtime {
  store: Store;
  clock: Clock;
  channels: Map<string, ChatChannel>;
  /** The execution stack. */
  steps: Slot<ExecutionContext>[];
  concurrency: number;
  maxAttempts: number;
  outageMs: number;
  /** Whether an outage of a platform or a model spends an attempt. */
  outagesCount: boolean;
  crowd: Crowd;
  values: Values;
  maxMessages: number;
  runTimeoutMs: number;
  stopTimeoutMs: number;
  retentionMs: number;
  stopping: AbortSignal;
  report(error: Error): void;
}

const STORE_RETRY_MS = 1000;

/** Calls the store until it answers, and reports an outage once. Throws if the engine stops first, or on damage. */
export async function persistently<T>({ clock, stopping, report }: Runtime, call: () => Promise<T>): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await call();
    } catch (cause) {
      if (cause instanceof DamagedError) throw cause;
      const outlook = stopping.aborted ? 'The engine is stopping.' : 'The engine keeps trying.';
      if (failures === 0) report(new Error(`The store failed. ${outlook}`, { cause }));
      if (!(await sleep(clock, STORE_RETRY_MS, stopping))) {
        throw new Interruption('The engine stopped while its store was away.', { cause });
      }
    }
  }
}
