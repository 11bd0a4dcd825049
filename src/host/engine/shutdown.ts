import type { ChatChannel } from '../../channel/chat-channel.js';
import { Interruption } from '../../core/failure.js';
import { Deadline } from './deadline.js';
import type { Scheduler } from './queue/scheduler.js';
import type { Runtime } from './runtime.js';
import type { Hold } from './store-handle.js';

/** An engine's stretch from `start` to `stop`. */
export interface Life {
  stopping: AbortController;
  /** The channels that this engine began to start. */
  channels: ChatChannel[];
  starting?: Promise<void>;
  hold?: Hold;
  storeOpen?: boolean;
  scheduler?: Scheduler;
  stopped?: Promise<void>;
}

/** Ends the runs, then the channels, then the store, within `stopTimeoutMs`. `onQuiet` comes before the store closes. */
export async function endLife(
  life: Life,
  { clock, stopTimeoutMs, report }: Pick<Runtime, 'clock' | 'stopTimeoutMs' | 'report'>,
  onQuiet: () => void,
): Promise<void> {
  const late = `stop() reached stopTimeoutMs, ${stopTimeoutMs} ms`;
  const deadline = new Deadline(clock, stopTimeoutMs, () => {
    const runIds = life.scheduler?.cutOff(new Interruption(`${late}.`)) ?? [];
    const message = `${late}, and cut off these runs, which resume at the next start: ${runIds.join(', ')}.`;
    if (runIds.length > 0) report(Object.assign(new Error(message), { runIds }));
  });
  const unfinished = new Set<string>();
  const watch = (what: string, work: Promise<unknown> | undefined) => {
    unfinished.add(what);
    return work?.finally(() => unfinished.delete(what)) ?? unfinished.delete(what);
  };

  life.stopping.abort();
  try {
    const drained = watch("the store's answers", life.scheduler?.drain());
    await Promise.race([drained, deadline.cutOff]);
    const channels = life.channels.map((channel) => watch(`channel "${channel.name}"`, channel.stop()));
    const stopped = Promise.allSettled([drained, watch('start()', life.starting), ...channels]);
    await Promise.race([stopped, deadline.hurried]);
    const abandoned = [...unfinished];
    life.storeOpen = false;
    onQuiet();
    const closed = life.hold?.release(deadline.hurry);
    await Promise.race([closed, deadline.passed]);
    if (!deadline.hurry.aborted) return;
    report(new Error(`${late}, and waited no longer for ${abandoned.join(' and ') || 'the store to close'}.`));
  } finally {
    deadline.cancel();
  }
}
