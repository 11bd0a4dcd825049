import type { Quirks } from '../quirks.js';
import { inbound } from './inbound.js';
import { outbound } from './outbound.js';

export const telegram: Quirks = { ...inbound, ...outbound };
