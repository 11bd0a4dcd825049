import type { Quirks } from './quirks.js';
import { telegram } from './telegram.js';

export const KNOWN_ADAPTERS = { telegram } satisfies Record<string, Quirks>;

/** An adapter whose quirks we know, by its default name. */
export type AdapterKind = keyof typeof KNOWN_ADAPTERS;

export function quirksOf(kind: string): Quirks {
  return Object.hasOwn(KNOWN_ADAPTERS, kind) ? KNOWN_ADAPTERS[kind as AdapterKind] : {};
}
