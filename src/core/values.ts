/** What to store under a key: any JSON, for `ttlMs` or for good. A `value` of `undefined` deletes. */
export type Write<T> = { value: T | undefined; ttlMs?: number };

/** Keys and values that expire, kept by a host for its steps. An expired value reads as `undefined`. */
export interface Values {
  get<T>(key: string): Promise<T | undefined>;
  set(key: string, value: unknown, ttlMs?: number): Promise<void>;
  /** Reads and writes as one step, across processes too. Resolves to false if `change` returned nothing to write. */
  update<T>(key: string, change: (value: T | undefined) => Write<T> | undefined): Promise<boolean>;
}
