import { defuseEmoji, defuseMentions } from '../../text/escapes.js';
import { readAdapterError } from '../adapter-error.js';
import type { Outbound } from '../outbound.js';

export const outbound: Outbound = {
  // Telegram finds `@name` in plain text too.
  escape: (text) => defuseEmoji(defuseMentions(text)),
  readError: readAdapterError,
};
