import type { Adapter } from 'chat';
import { z } from 'zod';
import type { RateLimit } from './allowance.js';
import { createEndpoint, RESUME_PATH, threadId } from './endpoint.js';
import type { User } from './post.js';
import { idSchema } from './posted.js';
import { type ChatAdapter, checkOptions, ValidationError } from './public.js';

export type { WebChatData, WebChatMetadata } from './messages.js';

export interface WebChatOptions {
  /** Who sends a request, by its cookie or token. Nothing gets a 401. */
  getUser(request: Request): User | null | undefined | Promise<User | null | undefined>;
  /** The longest message, in UTF-16 code units. Default 10,000. */
  maxMessageChars?: number;
  /** The size of all of one message's files. Default 5 MiB. */
  maxFileBytes?: number;
  /** One user's new messages, clicks and retries on one worker. Default 30 in 60 seconds. */
  rateLimit?: RateLimit | false;
  /** The same for their other requests. A load counts once for each 100,000 characters. Default 300 in 60 seconds. */
  readLimit?: RateLimit | false;
  /** How many streams one user may have open on one worker. Default 5. */
  maxStreams?: number;
  /** How long a stream stays open. Its run goes on. Default 5 minutes. */
  maxStreamMs?: number;
}

export interface WebChatAdapter extends ChatAdapter {
  /** The thread of one of a user's chats, for `channel.to`. */
  threadId(userId: string, chatId: string): string;
}

const MIB = 2 ** 20;
const count = z.int().min(1);
const rate = z.union(
  [z.literal(false), z.strictObject({ points: count, duration: count })],
  'expected false or { points, duration }',
);
const optionsSchema = z.strictObject({
  getUser: z.custom((value) => typeof value === 'function', 'expected a function that says who sends a request'),
  maxMessageChars: count.default(10_000),
  maxFileBytes: z
    .int()
    .min(0)
    .max(100 * MIB)
    .default(5 * MIB),
  rateLimit: rate.default({ points: 30, duration: 60 }),
  readLimit: rate.default({ points: 300, duration: 60 }),
  maxStreams: count.default(5),
  maxStreamMs: count.default(300_000),
});
const userSchema = z.object({ id: idSchema, name: z.string().nullish() });

/**
 * A chat for a web page that uses the AI SDK's `useChat`, at `/channels/chat/web`.
 *
 * @example createBot({ adapters: [createWebChatAdapter({ getUser })], allowMessage: () => true, agent, http: {} });
 */
export function createWebChatAdapter(options: WebChatOptions): WebChatAdapter {
  checkOptions('createWebChatAdapter', optionsSchema, options);
  const limits = optionsSchema.parse(options);
  const answer = createEndpoint(limits);

  const adapter: WebChatAdapter & Pick<Adapter, 'userName' | 'isDM'> = {
    name: 'web',
    userName: 'bot',
    threadId,
    chatlaneProfile: {
      async serve(request, context) {
        const user = await options.getUser(request);
        if (user) checkOptions("getUser's result", userSchema, user);
        const response = user
          ? await answer(request, user, context)
          : new Response('Sign in to use this chat.', { status: 401 });
        // One URL gives each user another chat.
        response.headers.set('cache-control', 'no-store, no-transform');
        response.headers.set('x-content-type-options', 'nosniff');
        return response;
      },
      serves: {
        methods: ['GET', 'POST', 'DELETE'],
        subpaths: RESUME_PATH,
        // The files are in base64.
        bodyLimitBytes: MIB + Math.ceil((limits.maxFileBytes * 4) / 3),
      },
      // A page takes any length, and cutting Markdown is slow. A longer text is still cut, so that its parse can pause.
      maxChars: 32_768,
      markdown: (text) => text,
      // The engine writes each send to the transcript, so nothing is left to post.
      post: async (_threadId, _draft, key) => ({ id: key }),
      edits: { everyMs: 200, appendOnly: true, async edit() {}, async remove() {} },
      buttons: {},
      rate: false,
    },
    async initialize() {},
    isDM: () => true,
    channelIdFromThreadId: (id) => id,
    handleWebhook: async () => new Response('The web chat is served by its channel.', { status: 404 }),
    postMessage: () => Promise.reject(new ValidationError('The web chat shows only what runs and intake steps send.')),
  };
  return adapter;
}
