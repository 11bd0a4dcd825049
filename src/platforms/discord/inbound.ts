import type { Inbound } from '../inbound.js';

export const inbound: Inbound = {
  // Its tasks are the Chat's handlers for interactions, whose answer Discord wants first.
  handsOverLate: () => false,
};
