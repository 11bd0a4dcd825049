const SIGNALS = ['SIGTERM', 'SIGINT'] as const;

/** Drains on the first signal and quits on a second. Returns the undo. */
export function drainOnSignal(drain: () => Promise<void>, report: (error: Error) => void): () => void {
  let draining = false;

  function onSignal(signal: NodeJS.Signals): void {
    if (draining) process.exit(1);
    draining = true;
    void drain()
      .catch((cause: unknown) => {
        report(new Error('The app did not stop cleanly.', { cause }));
        process.exitCode = 1;
      })
      // If the program listens for the signal too, ending the process is left to it.
      .then(() => process.listenerCount(signal) === 0 && process.exit());
  }

  for (const signal of SIGNALS) process.on(signal, onSignal);
  return () => {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  };
}
