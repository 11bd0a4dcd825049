import { defuse, defuseEmoji } from '../../text/escapes.js';
import { readAdapterError } from '../adapter-error.js';
import type { Outbound } from '../outbound.js';

export const outbound: Outbound = {
  // `<users/all>` pings a whole space.
  escape: (text) => defuseEmoji(defuse(text, /<(?=users\/)/gi)),
  readError: readAdapterError,
};
