import { readFailure } from '../../core/failure.js';
import { defuseEmoji, defuseHtml } from '../../text/escapes.js';
import type { Block } from '../../text/markdown/tree.js';
import { keepAnswers, noteAnswer } from '../adapter-error.js';
import type { Draft, Outbound } from '../outbound.js';
import { reactionName } from '../reaction-names.js';
import { sentText } from '../sent-text.js';
import { relyOn, wrap } from '../wrap.js';
import { buttonsProblem, toCard } from './card.js';
import { toMarkdown } from './markdown.js';

interface Activities {
  update(id: string, activity: object): Promise<unknown>;
  delete(id: string): Promise<unknown>;
}

/** Its own calls would expand `{{emoji:…}}` in code, and their errors lose the answer's status and headers. */
interface Inside {
  app: {
    sendTo(...args: unknown[]): Promise<{ id: string }>;
    apiFor(serviceUrl: string): { conversations: { activities(conversationId: string): Activities } };
  };
  decodeThreadId(threadId: string): { conversationId: string; serviceUrl: string };
}

const PICTURE = /^image\/(png|jpeg|gif)$/i;
const PICTURE_MAX_BYTES = 1024 * 1024;
const REACTIONS = {
  '👍': 'like',
  '❤': 'heart',
  '😆': 'laugh',
  '😮': 'surprised',
  '🤔': 'think',
  '🚀': 'launch',
  '👀': '1f440_eyes',
  '📌': '1f4cc_pushpin',
  '✅': '2705_whiteheavycheckmark',
  '❌': '274c_crossmark',
};
/** Microsoft asks for these to be retried, beside 429 and 502. */
const TEMPORARY = new Set<unknown>([412, 504]);

export const outbound: Outbound<Inside> = {
  patchSending(adapter) {
    keepAnswers(adapter);
    relyOn(adapter, 'decodeThreadId');
    relyOn(adapter.app, 'apiFor');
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
  markdown: (blocks) => ({ text: toMarkdown(blocks), markup: blocks }),
  post: async (adapter, threadId, draft) => send(adapter, threadId, await toActivity(draft)),

  edits: {
    edit: async (adapter, threadId, id, draft) => activities(adapter, threadId).update(id, await toActivity(draft)),
    remove: async (adapter, threadId, id) => activities(adapter, threadId).delete(id),
    // A bot gets 1,800 calls an hour in one chat.
    everyMs: () => 2000,
  },

  files: {
    problem: ({ data, mimeType = '' }) =>
      PICTURE.test(mimeType) && data.length <= PICTURE_MAX_BYTES
        ? undefined
        : 'Teams shows only pictures of up to 1 MB whose mimeType is image/png, image/jpeg or image/gif, so send a link',
    upload(adapter, threadId, { name, data, mimeType }) {
      const contentUrl = `data:${mimeType};base64,${Buffer.from(data).toString('base64')}`;
      return send(adapter, threadId, { type: 'message', attachments: [{ name, contentType: mimeType, contentUrl }] });
    },
  },

  buttons: { links: true, problem: buttonsProblem },
  react: async (adapter, threadId, messageId, emoji) =>
    adapter.addReaction(threadId, messageId, reactionName(REACTIONS, emoji)),
  typing: (adapter, threadId) => adapter.startTyping(threadId),
  readError: (error) => ({ temporary: TEMPORARY.has(readFailure(error).status) }),
};

async function toActivity(draft: Draft): Promise<object> {
  const text = await sentText(draft, 'teams');
  if (draft.buttons.length === 0) return { type: 'message', textFormat: 'markdown', text };
  const blocks = (draft.markup as Block[] | undefined) ?? [{ type: 'paragraph', spans: [{ text }] }];
  return { type: 'message', attachments: [toCard(blocks, draft.buttons)] };
}

function send(adapter: Inside, threadId: string, activity: object): Promise<{ id: string }> {
  return adapter.app.sendTo(adapter.decodeThreadId(threadId), activity);
}

function activities(adapter: Inside, threadId: string): Activities {
  const { conversationId, serviceUrl } = adapter.decodeThreadId(threadId);
  return adapter.app.apiFor(serviceUrl).conversations.activities(conversationId);
}
