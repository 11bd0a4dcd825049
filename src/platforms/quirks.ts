import type { Inbound } from './inbound.js';
import type { Outbound } from './outbound.js';

/** All that we know of one adapter. An unknown adapter has none of it. */
export type Quirks = Inbound & Outbound;
