import { hash } from 'node:crypto';
import type { RunRequest } from '../../core/host.js';

/**
 * What an index holds in place of an id: 48 bits, so that many fit on a page. It is stored, so the recipe never changes.
 * Two ids may share one, so check what it finds against the request.
 */
export function lookupKey(id: unknown): number | null {
  return typeof id === 'string' ? hash('sha256', JSON.stringify(id), 'buffer').readIntBE(0, 6) : null;
}

/** The `author_key` and `address_key` of a request, however damaged. */
export function lookupKeys(request: Partial<RunRequest> | null): [number | null, number | null] {
  return [lookupKey(request?.input?.message?.author?.id), lookupKey(request?.address)];
}
