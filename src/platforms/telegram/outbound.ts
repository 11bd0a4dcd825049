import { defuseEmoji, defuseMentions } from '../../text/escapes.js';
import { keepAnswers } from '../adapter-error.js';
import type { Outbound } from '../outbound.js';
import { wrap } from '../wrap.js';

interface Inside {
  throwTelegramApiError(method: string, status: number, body: { parameters?: { migrate_to_chat_id?: number } }): never;
}

export const outbound: Outbound<Inside> = {
  patchSending(adapter) {
    // A group that becomes a supergroup gets a new id. Telegram's refusal names it, and the adapter's error does not.
    wrap(adapter, 'throwTelegramApiError', (refuse) => (method, status, body) => {
      try {
        return refuse(method, status, body);
      } catch (error) {
        throw Object.assign(error as Error, { movedTo: body.parameters?.migrate_to_chat_id });
      }
    });
    wrap(adapter, 'postMessage', (post) => async (threadId, message, ...rest) => {
      try {
        return await post(threadId, message, ...rest);
      } catch (error) {
        const { movedTo } = Object(error) as { movedTo?: number };
        if (!movedTo) throw error;
        return post(`telegram:${movedTo}`, message);
      }
    });
    keepAnswers(adapter);
  },

  // Telegram finds `@name` in plain text too.
  escape: (text) => defuseEmoji(defuseMentions(text)),
};
