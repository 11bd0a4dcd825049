import { noteAnswer } from '../adapter-error.js';
import { downloadLimit } from '../downloads.js';
import { readObject } from '../json.js';
import { deferMarkdown, PARSER, type ParsesMarkdown } from '../lazy-markdown.js';
import type { Patches } from '../patches.js';
import { wrap } from '../wrap.js';
import { asAddOnEvent, type GoogleEvent, messageIn, ownMentions, type Push, unbatch } from './events.js';
import { handOverAtOnce, lookUpReaction, type ReactionsInside } from './reactions.js';

type Call = (request: { requestBody?: object; [parameter: string]: unknown }) => Promise<{ data: { name: string } }>;
type Click = { commonEventObject?: { invokedFunction?: string } };

/** Its own calls would expand `{{emoji:…}}` in code, send no text beside a card and no request id, and lose the headers of a 429. */
export interface Inside extends ParsesMarkdown, ReactionsInside {
  chatApi: ReactionsInside['chatApi'] & {
    media: { download(file: object, options: object): unknown };
    spaces: { messages: Record<'create' | 'update' | 'delete', Call> };
  };
  endpointUrl?: string;
  decodeThreadId(threadId: string): { spaceName: string; threadName?: string };
  assertMessageInSpace(threadId: string, messageId: string): void;
  handleGoogleChatError(error: unknown, context?: string): never;
  handlePubSubMessage(push: Push, options?: unknown): Response;
}

export const patches: Patches<Inside> = {
  testedVersion: '4.41.0',
  needs: `${PARSER} handleGoogleChatError() chat handlePubSubReactionEvent() chatApi.spaces.messages.create()
    chatApi.spaces.messages.update() chatApi.spaces.messages.delete() endpointUrl decodeThreadId()
    assertMessageInSpace() chatApi.spaces.messages.get() handlePubSubMessage() chatApi.media.download() logger`,

  apply(adapter) {
    deferMarkdown(adapter);
    handOverAtOnce(adapter);
    wrap(adapter, 'handlePubSubMessage', (handle) => (push, options) => {
      const answers = unbatch(push).map((single) => handle(single, options));
      return answers[0] ?? handle(push, options);
    });
    // An app's default syntax can be Markdown, but both the adapter and we write and escape Chat's own.
    for (const method of ['create', 'update'] as const) {
      wrap(adapter.chatApi.spaces.messages, method, (call) => (request, ...rest) => {
        const requestBody = { markupSyntax: 'MARKUP_SYNTAX_CHAT', ...request.requestBody };
        return call({ ...request, requestBody }, ...rest);
      });
    }
    // It reads a file of any length. Its client would try again after it has broken one off.
    wrap(adapter.chatApi.media, 'download', (download) => (file, options) => {
      return download(file, downloadLimit ? { ...options, size: downloadLimit, retry: false } : options);
    });
    // It ignores a classic app's events. Google's token does not cover the body, so the adapter verifies as before.
    wrap(adapter, 'handleWebhook', (handle) => async (request, options) => {
      if (request.method !== 'POST') return handle(request, options);
      const text = await request.text();
      const event = readObject(text);
      // Its time is all that tells one click from the next.
      const { eventTime } = (event ?? {}) as { eventTime?: unknown };
      const body = event ? JSON.stringify({ eventTime, ...asAddOnEvent(event) }) : text;
      return handle(new Request(request.url, { method: 'POST', headers: request.headers, body }), options);
    });
    wrap(adapter, 'handleGoogleChatError', (handle) => (error, context) => {
      noteAnswer(error);
      return handle(error, context);
    });
  },
  losesAnswers: true,
  lookUpReaction,

  batches: true,
  countMessages(body) {
    const { chat, message, commonEventObject } = asAddOnEvent(body) as GoogleEvent & Click;
    if (commonEventObject?.invokedFunction) return 0;
    const pushed = message?.attributes?.['ce-type'] ?? '';
    if (/\.message\.v1\.(created|batchCreated)$/.test(pushed)) return unbatch(body).length;
    return Number(chat?.messagePayload !== undefined);
  },

  correct(message, { botUserId }) {
    const { text } = messageIn(message.raw);
    if (text === undefined) return;
    // It rewrites a mention of the bot.
    message.text = text;
    // It never says what is a mention.
    message.isMention = ownMentions(message.raw, botUserId).length > 0;
  },
};
