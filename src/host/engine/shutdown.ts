import type { ChatChannel } from '../../channel/chat-channel.js';
import { type Clock, systemClock } from '../../core/clock.js';
import { Interruption } from '../../core/failure.js';
import type { Scheduler } from './queue/scheduler.js';
import type { StoreHandle } from './store-handle.js';

/** The end of `stopTimeoutMs` is kept for giving runs back and closing the store. */
const CLOSING_MS = 1000;

/** What an engine has started so far, and so has to stop. */
export interface Started {
  stopping: AbortController;
  channels: ChatChannel[];
  starting?: Promise<void>;
  store: StoreHandle;
  acceptsRuns?: boolean;
  scheduler?: Scheduler;
  stopped?: Promise<void>;
}

type Settings = { clock: Clock; stopTimeoutMs: number; report(error: Error): void };

/** Stops the runs, then the channels, then the store, all within `stopTimeoutMs`. */
export async function shutDown(started: Started, { clock, stopTimeoutMs, report }: Settings): Promise<void> {
  const late = `stop() reached stopTimeoutMs, ${stopTimeoutMs} ms`;
  const closingMs = Math.min(CLOSING_MS, stopTimeoutMs / 2);
  const hurry = new AbortController();
  let cancelTimer = () => {};
  const after = (clock: Clock, ms: number) =>
    new Promise<void>((resolve) => (cancelTimer = clock.setTimeout(resolve, ms)));

  const runsCutOff = after(clock, stopTimeoutMs - closingMs).then(() => {
    const runIds = started.scheduler?.cutOff(new Interruption(`${late}.`)) ?? [];
    const message = `${late}, and cut off these runs, which resume at the next start: ${runIds.join(', ')}.`;
    if (runIds.length > 0) report(Object.assign(new Error(message), { runIds }));
  });
  // From here on only I/O is waited for, so the time is real and not the engine's.
  const channelsGivenUp = runsCutOff.then(() => after(systemClock, closingMs * 0.8)).then(() => hurry.abort());
  const storeGivenUp = channelsGivenUp.then(() => after(systemClock, closingMs * 0.1));

  const unfinished = new Set<string>();
  const watch = (what: string, work: Promise<unknown> | undefined) => {
    if (work) unfinished.add(what);
    return work?.finally(() => unfinished.delete(what));
  };

  started.stopping.abort();
  try {
    const drained = watch("the store's answers", started.scheduler?.drain());
    await Promise.race([drained, runsCutOff]);
    const channels = started.channels.map((channel) => watch(`channel "${channel.name}"`, channel.stop()));
    await Promise.race([
      Promise.allSettled([drained, watch('start()', started.starting), ...channels]),
      channelsGivenUp,
    ]);
    const abandoned = [...unfinished].join(' and ') || 'the store to close';
    started.acceptsRuns = false;
    await Promise.race([started.store.close(hurry.signal), storeGivenUp]);
    if (hurry.signal.aborted) report(new Error(`${late}, and waited no longer for ${abandoned}.`));
  } finally {
    cancelTimer();
  }
}
