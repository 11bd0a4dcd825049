import type { Surroundings } from '../surroundings.js';

export const surroundings: Surroundings = {};
