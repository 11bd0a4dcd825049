import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const CALLERS = 64;

/** Does a piece of work `count` times, 64 at once, and returns how many were done a second. */
export async function ratePerSecond(count: number, work: (index: number) => unknown, finish?: () => unknown) {
  let next = 0;
  const start = performance.now();
  const caller = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: CALLERS }, caller));
  await finish?.();
  return count / ((performance.now() - start) / 1000);
}

/** A side that skipped work must not look fast. */
export function checkCount(done: number, expected: number): void {
  if (done !== expected) throw new Error(`${done} of ${expected} were done.`);
}

export function heapMegabytes(): number {
  gc!();
  gc!();
  return process.memoryUsage().heapUsed / 1e6;
}

export async function inTempFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'chatlane-bench-'));
  return work(folder).finally(() => rmSync(folder, { recursive: true, maxRetries: 3 }));
}

export function hold() {
  let release!: () => void;
  return { released: new Promise<void>((resolve) => (release = resolve)), release };
}
