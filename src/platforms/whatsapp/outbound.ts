import { defuseEmoji } from '../../text/escapes.js';
import { type AdapterError, readAdapterError } from '../adapter-error.js';
import type { Outbound } from '../outbound.js';

/** Meta's codes for trouble of its own, whatever status they come with. */
const OUTAGES = new Set([1, 2, 131000, 131016, 133004]);
const WINDOW_CLOSED = 131047;

export const outbound: Outbound = {
  escape: defuseEmoji,

  readError(error: AdapterError & { errorCode?: number }) {
    const code = error.errorCode;
    if (code === WINDOW_CLOSED) {
      return { code, status: 403, advice: 'The person has to write first: their last message is over 24 hours old' };
    }
    return code && OUTAGES.has(code) ? { code, status: 500 } : { code, ...readAdapterError(error) };
  },
};
