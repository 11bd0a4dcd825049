import type { ChannelHost, HostAgent, RunRequest } from '../core/host.js';
import { chat } from '../core/subscriptions.js';
import type { Values } from '../core/values.js';
import { createMemoryStore } from '../host/stores/memory.js';
import { createValues } from '../host/stores/values.js';
import { createTestClock, type TestClock } from './clock.js';
import { createFaults } from './faults.js';

export interface TestHost extends ChannelHost {
  readonly clock: TestClock;
  readonly values: Values;
  /** The stored runs, in order: one per agent and key. */
  readonly runs: RunRequest[];
  /** Makes the next dispatches throw. `Infinity` keeps them failing, and 0 ends that. */
  fail(times?: number, error?: unknown): void;
}

/** A host that stores runs in a list and executes none. Its default agent, `agent`, has `chat.on()`. */
export function createTestHost(options: { agents?: readonly HostAgent[]; clock?: TestClock } = {}): TestHost {
  const { agents = [{ name: 'agent', channels: [chat.on()] }], clock = createTestClock() } = options;
  const runs: RunRequest[] = [];
  const faults = createFaults('host');

  return {
    agents,
    clock,
    runs,
    values: createValues(createMemoryStore(), clock),
    fail: faults.fail,
    async dispatch(run) {
      faults.check();
      const stored = runs.findIndex(
        ({ agent, idempotencyKey }) => agent === run.agent && idempotencyKey === run.idempotencyKey,
      );
      if (stored !== -1) return { runId: `run-${stored + 1}`, deduplicated: true };
      return { runId: `run-${runs.push(JSON.parse(JSON.stringify(run)) as RunRequest)}`, deduplicated: false };
    },
  };
}
