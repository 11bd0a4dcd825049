import type { Clock } from '../../core/clock.js';
import type { Part } from '../engine/attempt/journal.js';

export type Limits = { clock: Clock; signal: AbortSignal; stallMs?: number };

class StalledError extends Error {
  override readonly name = 'StalledError';
}

/** Hands each part of a stream to `onPart`. While a step's text is under way, a silence of `stallMs` rejects. */
export function readParts(
  stream: AsyncIterable<{ type: string }>,
  { clock, signal, stallMs }: Limits,
  onPart: (part: Part) => unknown,
): Promise<void> {
  return new Promise((resolve, reject) => {
    let [isWriting, stalled] = [false, false];
    let cancelTimer = () => {};
    function stall(): void {
      stalled = true;
      reject(new StalledError(`The model's stream was silent for stallMs, ${stallMs} ms.`));
    }
    async function read(): Promise<void> {
      for await (const part of stream) {
        cancelTimer();
        if (stalled) return;
        signal.throwIfAborted();
        await onPart(part);
        if (['text-delta', 'tool-call', 'finish-step'].includes(part.type)) isWriting = part.type === 'text-delta';
        if (isWriting && stallMs) cancelTimer = clock.setTimeout(stall, stallMs);
      }
    }
    // A stream may never notice that the attempt is over, and its timer would keep the process alive.
    const stopTimer = () => cancelTimer();
    signal.addEventListener('abort', stopTimer);
    read()
      .then(resolve, reject)
      .finally(() => {
        stopTimer();
        signal.removeEventListener('abort', stopTimer);
      });
  });
}

/** In mid-stream a provider has no status left to give, so it only names its trouble. */
export function streamError(cause: unknown): Error {
  if (cause instanceof Error) return cause;
  const outage = /overloaded|rate.?limit|unavailable/i.test(JSON.stringify(cause) ?? '');
  return Object.assign(new Error("The model's stream ended in an error.", { cause }), { outage });
}

export function endedEarly(): Error {
  return new Error("The model's stream ended before its answer did.");
}
