import { statusOf } from '../../core/failure.js';
import { defuseEmoji, defuseHtml } from '../../text/escapes.js';
import { keepAnswers, noteAnswer } from '../adapter-error.js';
import type { Outbound } from '../outbound.js';
import { wrap } from '../wrap.js';

interface Inside {
  app?: { sendTo(...args: unknown[]): Promise<unknown> };
}

/** Microsoft asks for these to be retried, beside 429 and 502. */
const TEMPORARY = new Set<unknown>([412, 504]);

export const outbound: Outbound<Inside> = {
  patchSending(adapter) {
    keepAnswers(adapter);
    wrap(adapter.app, 'sendTo', (send) => async (...args) => {
      try {
        return await send(...args);
      } catch (error) {
        noteAnswer(error);
        throw error;
      }
    });
  },

  // A mention takes an entity beside the text, so no text pings.
  escape: (text) => defuseEmoji(defuseHtml(text)),
  readError: (error) => ({ temporary: TEMPORARY.has(statusOf(error)) }),
};
