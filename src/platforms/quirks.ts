import type { Inbound } from './inbound.js';
import type { Interactions } from './interactions.js';
import type { Outbound } from './outbound.js';
import type { Surroundings } from './surroundings.js';

/** All that we know of one adapter. An unknown adapter has none of it. */
export type Quirks = Inbound & Interactions & Surroundings & Outbound;
