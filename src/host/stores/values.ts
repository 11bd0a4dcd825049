import { hash } from 'node:crypto';
import type { Clock } from '../../core/clock.js';
import { toError } from '../../core/errors.js';
import type { Values, Write } from '../../core/values.js';
import type { Store, StoredValue } from './store.js';

/** One fixed size for any key. Through JSON, so that lone surrogates stay distinct. */
const idOf = (key: string) => hash('sha256', JSON.stringify(key), 'base64url');

/** The values in a store that is open. `subjectOf` says whom a key may be about, for erasure. */
export function createValues(store: Store, clock: Clock, subjectOf?: (key: string) => number | undefined): Values {
  function read<T>(stored: StoredValue | undefined): T | undefined {
    return stored && (stored.expiresAt ?? Infinity) > clock.now() ? (JSON.parse(stored.json) as T) : undefined;
  }

  function toStored(key: string, { value, ttlMs }: Write<unknown>): StoredValue | undefined {
    const json = JSON.stringify(value) as string | undefined;
    const expiresAt = ttlMs === undefined ? undefined : clock.now() + ttlMs;
    return json === undefined ? undefined : { json, expiresAt, subject: subjectOf?.(key) };
  }

  return {
    get: async (key) => read(await store.getValue(idOf(key))),
    set: async (key, value, ttlMs) => store.setValue(idOf(key), toStored(key, { value, ttlMs })),
    async update(key, change) {
      let written = false;
      let failure: Error | undefined;
      await store.updateValue(idOf(key), (stored) => {
        try {
          const write = change(read(stored));
          written = write !== undefined;
          return write ? toStored(key, write) : stored;
        } catch (error) {
          // Thrown later, since it must not fail a commit that others share.
          failure = toError(error);
          return stored;
        }
      });
      if (failure) throw failure;
      return written;
    },
  };
}
