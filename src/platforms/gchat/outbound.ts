import { defuse, defuseEmoji } from '../../text/escapes.js';
import { keepAnswers, noteAnswer } from '../adapter-error.js';
import type { Outbound } from '../outbound.js';
import { wrap } from '../wrap.js';

interface Inside {
  handleGoogleChatError(error: unknown, context?: string): never;
}

export const outbound: Outbound<Inside> = {
  patchSending(adapter) {
    keepAnswers(adapter);
    wrap(adapter, 'handleGoogleChatError', (handle) => (error, context) => {
      noteAnswer(error);
      return handle(error, context);
    });
  },

  // `<users/all>` pings a whole space.
  escape: (text) => defuseEmoji(defuse(text, /<(?=users\/)/gi)),
};
