import { useSyncExternalStore } from 'react';
import type { Message, Status } from './api.js';

/** A message in the outbox. */
export interface Unsent {
  key: number;
  message: Message;
  /** Why it will never be taken. */
  refusal?: string;
}

/** What the page shows besides the messages, which `useChat` holds. */
interface State {
  isLoaded: boolean;
  hasEarlier: boolean;
  status: Status;
  /** The answers that have just been finished, for a screen reader. */
  news: Message[];
  outbox: Unsent[];
  /** Why the outbox is waiting. */
  delay?: string;
  /** Why the chat cannot be read. */
  outage?: string;
  /** Why the visitor's last action failed. */
  error?: string;
}

export let state: State = { isLoaded: false, hasEarlier: false, status: { state: 'idle' }, news: [], outbox: [] };
const listeners = new Set<() => void>();

export function update(change: Partial<State>): void {
  state = { ...state, ...change };
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export const usePageState = () => useSyncExternalStore(subscribe, () => state);

/** Does `work` for ever, with the pause that it returns. The result ends the pause, and aborts the work's signal. */
export function repeat(work: (woken: AbortSignal) => Promise<number>): () => void {
  let turn: AbortController;
  void (async () => {
    for (;;) {
      const { signal } = (turn = new AbortController());
      const pauseMs = await work(signal);
      if (signal.aborted) continue;
      await new Promise((resolve) => {
        signal.onabort = resolve;
        setTimeout(resolve, pauseMs);
      });
    }
  })();
  const wake = () => turn.abort();
  addEventListener('online', wake);
  addEventListener('visibilitychange', wake);
  return wake;
}
