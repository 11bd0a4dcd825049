/** The source of time for every delay and timeout. */
export interface Clock {
  now(): number;
  /** Returns a function that cancels the timer. */
  setTimeout(callback: () => void, ms: number): () => void;
}

/** Node fires a longer timer at once. */
export const TIMER_MAX_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  setTimeout(callback, ms) {
    const timer = setTimeout(callback, ms);
    return () => clearTimeout(timer);
  },
};

/** Waits on a clock. Resolves to false, early, if one of the signals aborts. */
export function sleep(clock: Clock, ms: number, ...signals: AbortSignal[]): Promise<boolean> {
  const isAborted = () => signals.some(({ aborted }) => aborted);
  if (isAborted()) return Promise.resolve(false);
  return new Promise((resolve) => {
    const end = () => {
      cancel();
      for (const signal of signals) signal.removeEventListener('abort', end);
      resolve(!isAborted());
    };
    const cancel = clock.setTimeout(end, ms);
    for (const signal of signals) signal.addEventListener('abort', end);
  });
}

export const TIMED_OUT = Symbol('timed out');

/** Settles as `work` does, or resolves to `TIMED_OUT` first. The work itself goes on. */
export function within<T>(clock: Clock, ms: number, work: Promise<T>): Promise<T | typeof TIMED_OUT> {
  return new Promise((resolve, reject) => {
    const cancel = clock.setTimeout(() => resolve(TIMED_OUT), ms);
    void work.then(resolve, reject).then(cancel);
  });
}
