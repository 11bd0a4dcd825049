import type { Adapter, Message } from 'chat';
import { sleep, systemClock } from '../../core/clock.js';
import { type OwnState, putAside } from '../own-state.js';
import { wrap } from '../wrap.js';
import { Backlog, backoffMs } from './backlog.js';
import type { Inside, PollingConfig } from './inside.js';
import type { Tell } from './problems.js';
import type { PolledUpdate } from './updates.js';

const MAX_HELD = 100_000;
/** How much longer than its own timeout a poll may take. */
const POLL_MARGIN_MS = 30_000;

const backlogs = new WeakMap<Adapter, Backlog>();

/**
 * The adapter's loop polls again only when every update has its outcome, so one download holds up all chats.
 * Ours puts slow updates aside and polls on. That is safe only with a state that is known to last.
 */
export function pollPastSlowChats(adapter: Inside, tell: Tell): void {
  wrap(adapter, 'pollingLoop', (ownLoop) => (config) => {
    return putAside in adapter.chat.getState() ? poll(adapter, config, tell) : ownLoop(config);
  });
}

export function checkNotErased({ raw }: Message, adapter: Adapter): Promise<void> | undefined {
  return backlogs.get(adapter)?.checkNotErased(raw);
}

async function poll(adapter: Inside, config: PollingConfig, tell: Tell): Promise<void> {
  const { allowedUpdates: allowed_updates, limit, timeout, retryDelayMs } = config;
  // `stopPolling` aborts it.
  const { signal } = (adapter.pollingAbortController = new AbortController());
  let backlog: Backlog | undefined;
  let offset: number | undefined;
  let failures = 0;
  while (adapter.pollingActive && !signal.aborted) {
    try {
      await adapter.ensureBotIdentity();
      backlog ??= new Backlog({
        rows: (adapter.chat.getState() as OwnState)[putAside](`${adapter.name}:polling:${adapter.webhookScope}`),
        stopped: signal,
        albumOf: (update) => adapter.pollingGroup(update),
        handOver: (updates) => adapter.processPollingUpdates(updates, new Set()),
        tell,
      });
      backlogs.set(adapter, backlog);
      if (offset === undefined) await backlog.open();
      // A poll makes Telegram forget the updates below its offset.
      await backlog.save();
      if (backlog.size >= MAX_HELD) throw new RangeError(`${MAX_HELD} updates are slow or failing.`);
      const request = { signal, timeoutMs: timeout * 1000 + POLL_MARGIN_MS };
      const answer = await adapter.telegramFetch('getUpdates', { allowed_updates, limit, offset, timeout }, request);
      const updates = answer as unknown as PolledUpdate[];
      // With none, all have been confirmed. An old offset would not do: after an idle week the ids begin anew.
      offset = (updates.at(-1)?.update_id ?? -1) + 1;
      await backlog.take(updates);
      failures = 0;
    } catch (error) {
      // The adapter's own errors are told where it makes its requests.
      if (!signal.aborted && !('adapter' in Object(error))) tell('paused', error);
      await sleep(systemClock, backoffMs(retryDelayMs, ++failures), signal);
    }
  }
  await backlog?.idle();
}
