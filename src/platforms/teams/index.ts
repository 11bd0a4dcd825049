import type { Quirks } from '../quirks.js';
import { inbound } from './inbound.js';
import { outbound, SENDS_WITH } from './outbound.js';

export const teams: Quirks = { ...inbound, ...outbound, reads: [...(inbound.reads ?? []), ...SENDS_WITH] };
