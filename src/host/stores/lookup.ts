import { hash } from 'node:crypto';
import type { RunRequest } from '../../core/host.js';

/**
 * What an index holds in place of an id: 48 bits, so that many fit on a page. It is stored, so the recipe never changes.
 * Two ids may share one, so check what it finds against the request.
 */
export function lookupKey(id: unknown): number | null {
  if (typeof id !== 'string') return null;
  // Through hex, since a digest as a Buffer takes an allocation outside the heap.
  return Buffer.from(hash('sha256', JSON.stringify(id)), 'hex').readIntBE(0, 6);
}

/** The `author_key` and `address_key` of a request, however damaged. */
export function lookupKeys(request: Partial<RunRequest> | null): [number | null, number | null] {
  return [lookupKey(request?.input?.message?.author?.id), lookupKey(request?.address)];
}
