import type { Quirks } from './quirks.js';

export const telegram: Quirks = {
  // The adapter claims each update before handing it over, and would then drop the redelivery that a 503 asks for.
  state: (state, adapter) => ({
    setIfNotExists: async (key, value, ttlMs) =>
      key.startsWith(`${adapter.name}:webhook-update:`) || state.setIfNotExists(key, value, ttlMs),
  }),
  // Its other task is the "typing" call.
  oneMessagePerWebhook: true,
};
