import type { Statements } from '../driver.js';
import { SCHEMA } from '../schema.js';

export const OLDER_RELEASE =
  'an older release of chatlane is running on it. Restart that bot on this release, or stop it, and try again.';

/** Brings a database from a format to the current one, in one transaction. An empty one has format 0. */
export function* migrate(from: number, dialect: 'sqlite' | 'postgres'): Statements<void> {
  if (from > 0) throw new Error(`format ${from} cannot be read on ${dialect}.`);
  yield (tx) => tx.exec(SCHEMA);
}
