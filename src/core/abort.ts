/**
 * Aborts `controller` when `signal` does, and returns a function that unlinks them.
 * `AbortSignal.any` would keep a record of every use on a long-lived signal.
 */
export function forwardAbort(signal: AbortSignal | undefined, controller: Pick<AbortController, 'abort'>): () => void {
  const abort = () => controller.abort(signal?.reason);
  if (signal?.aborted) abort();
  else signal?.addEventListener('abort', abort);
  return () => signal?.removeEventListener('abort', abort);
}
