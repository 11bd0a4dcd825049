import { noteAnswer } from '../adapter-error.js';
import { downloadLimit } from '../downloads.js';
import { deferMarkdown, PARSER, type ParsesMarkdown } from '../lazy-markdown.js';
import type { Patches } from '../patches.js';
import { keepLogPrivate, type Logs } from '../private-log.js';
import { wrap } from '../wrap.js';
import { readHtml, readPlain } from './html.js';
import { isFromBot } from './sender.js';

interface Activities {
  update(id: string, activity: object): Promise<unknown>;
  delete(id: string): Promise<unknown>;
}

/** Its own calls send all text as Markdown, expand `{{emoji:…}}` in code, and lose the answer's status and headers. */
export interface Inside extends ParsesMarkdown {
  bridgeAdapter: Logs;
  graphReader: { deps: Logs };
  app: {
    api: { http: { get(url: string, options?: object): unknown } };
    sendTo(...args: unknown[]): Promise<{ id: string }>;
    apiFor(serviceUrl: string): { conversations: { activities(conversationId: string): Activities } };
  };
  decodeThreadId(threadId: string): { conversationId: string; serviceUrl: string };
}

export const patches: Patches<Inside> = {
  testedVersion: '4.41.0',
  needs: `${PARSER} app.sendTo() app.apiFor() decodeThreadId() logger bridgeAdapter.logger graphReader.deps.logger
    app.api.http.get()`,
  apply(adapter) {
    deferMarkdown(adapter, readHtml);
    keepLogPrivate(adapter.bridgeAdapter, adapter.graphReader.deps);
    // It reads a picture of any length.
    wrap(
      adapter.app.api.http,
      'get',
      (get) => (url, options) => get(url, { maxContentLength: downloadLimit, ...options }),
    );
    wrap(adapter.app, 'sendTo', (send) => async (...args) => {
      try {
        return await send(...args);
      } catch (error) {
        noteAnswer(error);
        throw error;
      }
    });
  },
  losesAnswers: true,
  // A thread id holds the conversation's id and the service's URL, and is encoded twice over.
  channel: { addressMaxChars: 1024 },
  // A click on a card comes as a message too.
  countMessages: ({ type, value }: { type?: string; value?: { actionId?: string } }) =>
    Number(type === 'message' && !value?.actionId),

  correct(message) {
    // It marks nobody as a bot.
    message.author.isBot = isFromBot(message.raw);
    // It reads even plain text as HTML.
    const { text, textFormat } = (message.raw ?? {}) as { text?: string; textFormat?: string };
    if (text !== undefined && textFormat === 'plain') message.text = readPlain(text);
  },
};
