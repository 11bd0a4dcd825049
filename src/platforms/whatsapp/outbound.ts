import { defuseEmoji } from '../../text/escapes.js';
import { keepAnswers, withAnswer } from '../adapter-error.js';
import type { Outbound } from '../outbound.js';
import { relyOn } from '../wrap.js';
import { buttonProblem, toInteractive } from './buttons.js';
import { fileProblem, uploadType } from './files.js';
import { toWhatsApp } from './markdown.js';

interface Inside {
  phoneNumberId: string;
  sendSingleTextMessage(threadId: string, to: string, text: string): Promise<{ id: string }>;
  sendInteractiveMessage(threadId: string, to: string, interactive: object): Promise<{ id: string }>;
  graphApiRequest(path: string, body: object): Promise<unknown>;
}

/** Meta's codes count for more than the status that they come with. The adapter knows those of the rate limits. */
const STATUS_BY_CODE = new Map<unknown, number>([
  // Unknown errors.
  [1, 500],
  [131000, 500],
  // Down, overloaded, or in maintenance.
  [2, 503],
  [131016, 503],
  [131057, 503],
  [133004, 503],
]);
const WINDOW_CLOSED = 131047;

export const outbound: Outbound<Inside> = {
  patchSending(adapter) {
    keepAnswers(adapter);
    relyOn(adapter, 'sendSingleTextMessage', 'sendInteractiveMessage', 'graphApiRequest');
  },
  escape: defuseEmoji,
  markdown: (blocks) => ({ text: toWhatsApp(blocks) }),

  // Past the adapter's `postMessage`, which rewrites code and cuts what goes with buttons.
  post(adapter, threadId, { text, buttons }) {
    const { userWaId } = adapter.decodeThreadId(threadId) as { userWaId: string };
    return withAnswer(() =>
      buttons.length > 0
        ? adapter.sendInteractiveMessage(threadId, userWaId, toInteractive(text, buttons))
        : adapter.sendSingleTextMessage(threadId, userWaId, text),
    );
  },

  files: {
    problem: fileProblem,
    upload(adapter, threadId, file) {
      const files = [{ filename: file.name, data: Buffer.from(file.data), mimeType: uploadType(file) }];
      return adapter.postMessage(threadId, { raw: '', files });
    },
  },
  buttons: { links: false, maxChars: 1024, problem: buttonProblem },

  react: (adapter, threadId, messageId, emoji) => withAnswer(() => adapter.addReaction(threadId, messageId, emoji)),
  // The adapter's own looks for the message in the Chat's history, which stays empty.
  typing: (adapter, _, messageId) =>
    withAnswer(() =>
      adapter.graphApiRequest(`/${adapter.phoneNumberId}/messages`, {
        messaging_product: 'whatsapp',
        status: 'read',
        message_id: messageId,
        typing_indicator: { type: 'text' },
      }),
    ),

  readError({ errorCode: code }: { errorCode?: number }) {
    if (code === WINDOW_CLOSED) {
      return { code, status: 403, advice: 'The person has to write first: their last message is over 24 hours old' };
    }
    return { code, status: STATUS_BY_CODE.get(code) };
  },
};
