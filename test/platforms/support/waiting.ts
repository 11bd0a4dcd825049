import { vi } from 'vitest';
import type { Bot } from './bot.js';

/** Waits for what loopback traffic brings about. The timeout only guards against a hang. */
export function until(condition: () => unknown): Promise<unknown> {
  return vi.waitUntil(condition, { interval: 2, timeout: 30_000 });
}

/** A promise and the function that resolves it. */
export function gate<Value = void>() {
  let open!: (value: Value) => void;
  const opened = new Promise<Value>((resolve) => (open = resolve));
  return { open, opened };
}

/** Fails the store through every retry of the messages that `work` hands over. */
export async function withStoreDown<Result>({ host }: Bot, work: () => Promise<Result>): Promise<Result> {
  const dispatch = vi.spyOn(host, 'dispatch').mockRejectedValue(new Error('The store is down.'));
  let settled = false;
  const working = work().finally(() => (settled = true));
  for (let failures = 0; ; await host.clock.advance(2000)) {
    await until(() => settled || dispatch.mock.calls.length > failures);
    if (settled) break;
    failures++;
  }
  dispatch.mockRestore();
  return working;
}

/** The error with which `sending` fails. */
export function failureOf(sending: Promise<unknown>) {
  return sending.then(
    () => Promise.reject(new Error('The send did not fail.')),
    (error) => error,
  );
}
