import type { Quirks } from '../quirks.js';
import { inbound } from './inbound.js';
import { interactions } from './interactions.js';
import { outbound } from './outbound.js';
import { surroundings } from './surroundings.js';

export const gchat: Quirks = { ...inbound, ...interactions, ...surroundings, ...outbound };
