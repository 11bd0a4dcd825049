import type { Interactions } from '../interactions.js';

export const interactions: Interactions = {};
