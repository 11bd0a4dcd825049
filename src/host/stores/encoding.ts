import { hash } from 'node:crypto';

export function toJsonText(value: unknown): string | null {
  return JSON.stringify(value) ?? null;
}

/** Damaged text gives `null`, so that one row cannot fail a read of many. The engine checks what it gets. */
export function fromJsonText<T>(text: string | null): T {
  try {
    return (text === null ? undefined : JSON.parse(text)) as T;
  } catch {
    return null as T;
  }
}

/**
 * What an index holds in place of an id: 48 bits, so that many fit on a page. It is stored, so the recipe never changes.
 * Two ids may share one, so check what it finds.
 */
export function lookupKey(id: unknown): number | null {
  if (typeof id !== 'string') return null;
  const bits = Number.parseInt(hash('sha256', JSON.stringify(id)).slice(0, 12), 16);
  return bits < 2 ** 47 ? bits : bits - 2 ** 48;
}

/** What is outside any thread has the key 0. */
export const threadKey = (threadId: string | undefined) => lookupKey(threadId) ?? 0;
