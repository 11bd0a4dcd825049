import type { Adapter, ChatInstance } from 'chat';
import { deferMarkdown, PARSER, type ParsesMarkdown } from '../lazy-markdown.js';
import type { Patches } from '../patches.js';
import { wrap } from '../wrap.js';
import { formOf, isAboutSent, isMessage, undelivered, withoutText } from './form.js';

interface Inside extends ParsesMarkdown {
  chat: ChatInstance | null;
  apiUrl?: string;
  phoneNumber?: string;
  webhookUrl?: unknown;
  webhookVerifier?: (request: Request, body: string) => unknown;
}

const TWILIO_ORIGIN = /^https:\/\/([a-z\d-]+\.)+twilio\.com$/;

export const patches: Patches<Inside> = {
  testedVersion: '4.31.0',
  needs: `${PARSER} chat apiUrl phoneNumber webhookUrl webhookVerifier fetchThread() logger`,

  apply(adapter) {
    deferMarkdown(adapter);
    takeMessagesWithoutText(adapter);
    wrap(adapter, 'handleWebhook', (handle) => (request, options) => {
      const isUsersCheck = adapter.webhookUrl || adapter.webhookVerifier;
      return handle(isUsersCheck ? request : asSigned(request), options);
    });
    // It names every chat after the bot's own number.
    wrap(adapter, 'fetchThread', (fetchThread) => async (threadId) => {
      const thread = await fetchThread(threadId);
      const { recipient } = thread.metadata;
      return typeof recipient === 'string' ? { ...thread, channelName: recipient } : thread;
    });
  },
  losesAnswers: true,
  parseBody: (body) => new URLSearchParams(body),
  countMessages: (form: URLSearchParams) => Number(isMessage(form)),
  undelivered,

  correct({ author, attachments, raw }, { apiUrl, phoneNumber }) {
    // It takes a status callback that repeats the text for a message, and its own number for a person's.
    author.isMe ||= author.userId === phoneNumber || isAboutSent(formOf(raw));
    // Its download sends the account's credentials to any URL.
    for (const attachment of attachments) {
      if (attachment.url && !isTwilio(attachment.url, apiUrl)) attachment.fetchData = undefined;
    }
  },
};

/** The adapter takes a message with no text, such as a picture, for a status callback, and drops it. */
function takeMessagesWithoutText(adapter: Adapter & Inside): void {
  // A verifier of the user's may return the body to go by, and then vouches for no other.
  const verifiedBodies = new WeakMap<Request, string>();
  wrap(adapter, 'webhookVerifier', (verify) => async (request, body) => {
    const verdict = await verify?.(request, body);
    if (typeof verdict === 'string') verifiedBodies.set(request, verdict);
    return verdict;
  });

  wrap(adapter, 'handleWebhook', (handle) => async (request, options) => {
    const body = await request.clone().text();
    const answer = await handle(request, options);
    const payload = answer.ok && withoutText(new URLSearchParams(verifiedBodies.get(request) ?? body));
    if (payload) {
      const message = adapter.parseMessage(payload);
      void adapter.chat?.processMessage(adapter, message.threadId, message, options);
    }
    return answer;
  });
}

/** Twilio signs the URL that it called. Behind a proxy that ends TLS, the request's own begins with `http:`. */
function asSigned(request: Request): Request {
  const wasSecure = request.headers.get('x-forwarded-proto')?.startsWith('https');
  return wasSecure ? new Request(request.url.replace(/^http:/, 'https:'), request) : request;
}

function isTwilio(url: string, apiUrl: string | undefined): boolean {
  if (!URL.canParse(url)) return false;
  const { origin } = new URL(url);
  return TWILIO_ORIGIN.test(origin) || (apiUrl !== undefined && origin === new URL(apiUrl).origin);
}
