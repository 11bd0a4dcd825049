import { defuseEmoji, defuseHtml } from '../../text/escapes.js';
import { readAdapterError } from '../adapter-error.js';
import type { Outbound } from '../outbound.js';

export const outbound: Outbound = {
  // A mention takes an entity beside the text, so no text pings.
  escape: (text) => defuseEmoji(defuseHtml(text)),
  readError: readAdapterError,
};
