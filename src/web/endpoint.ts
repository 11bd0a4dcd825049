import { hash } from 'node:crypto';
import { unescape } from 'node:querystring';
import { z } from 'zod';
import { Allowance, type RateLimit } from './allowance.js';
import { Answer } from './answer.js';
import { follow, limitLife } from './follow.js';
import { findUnderWay, load } from './load.js';
import { type Streamed, take, type User } from './post.js';
import { idSchema, readPosted } from './posted.js';
import { checkOptions, type ServeContext, ValidationError } from './public.js';
import { Refusal } from './refusal.js';

export type Limits = Record<'maxMessageChars' | 'maxFileBytes' | 'maxStreams' | 'maxStreamMs', number> &
  Record<'rateLimit' | 'readLimit', RateLimit | false>;

export const RESUME_PATH = /^([^/]+)\/stream$/;
/** A long load counts as several. */
const CHARS_PER_READ = 100_000;
const querySchema = z.object({ id: idSchema });

/** Addresses are stored, so this recipe never changes. Erasure takes `web:<user id>` for that user's, hence the prefix. */
export function threadId(userId: string, chatId: string): string {
  return `web-chat:${hash('sha256', JSON.stringify([userId, chatId]), 'base64url')}`;
}

/** Answers the requests of users who are known, within their limits. */
export function createEndpoint(limits: Limits) {
  const messages = new Allowance(limits.rateLimit, 'messages');
  const reads = new Allowance(limits.readLimit, 'requests');
  const openStreams = new Map<string, number>();

  function countStream({ id }: User, change: 1 | -1): void {
    const open = (openStreams.get(id) ?? 0) + change;
    if (open > 0) openStreams.set(id, open);
    else openStreams.delete(id);
  }

  /** Holds one of the user's streams while `find` says what to stream, so that no message is stored that could get none. */
  async function stream(user: User, context: ServeContext, find: () => Promise<Streamed | undefined>) {
    if ((openStreams.get(user.id) ?? 0) >= limits.maxStreams) {
      throw Refusal.of(
        429,
        `Too many answers are under way: the limit is ${limits.maxStreams}. Nothing was stored.`,
        1,
      );
    }
    let found: Streamed | undefined;
    countStream(user, 1);
    try {
      found = await find();
    } finally {
      if (!found) countStream(user, -1);
    }
    if (!found) return new Response(null, { status: 204 });
    const answer = new Answer(found.messageId);
    answer.needsReload = found.needsReload ?? false;
    answer.ended.addEventListener('abort', () => countStream(user, -1));
    context.waitUntil(Promise.all([follow(answer, found, context), limitLife(answer, limits.maxStreamMs, context)]));
    return answer.response;
  }

  async function post(request: Request, user: User, context: ServeContext): Promise<Response> {
    // A browser sends this type from another site only after a preflight, which is refused.
    if (!/^application\/json\s*(;|$)/i.test(request.headers.get('content-type') ?? '')) {
      throw Refusal.of(415, 'The content type has to be application/json.');
    }
    return stream(user, context, async () => {
      // Before the body is parsed, so that a flood costs little.
      const setCost = messages.spend(user.id, context.clock);
      const posted = readPosted(context.body, limits);
      const taken = await take(posted, user, threadId(user.id, posted.chatId), context).catch((error: unknown) => {
        // The page will send it again.
        if (!(error instanceof Refusal) || error.status === 503) setCost(0);
        throw error;
      });
      if (!taken.startsWork) {
        reads.spend(user.id, context.clock);
        setCost(0);
      }
      return taken;
    });
  }

  async function route(request: Request, user: User, context: ServeContext): Promise<Response> {
    const { method, headers, url } = request;
    if (headers.get('sec-fetch-site') === 'cross-site' && headers.get('sec-fetch-mode') !== 'cors') {
      throw Refusal.of(403, "Another site's form, link or image cannot use this chat.");
    }
    const resumed = RESUME_PATH.exec(context.subpath)?.[1];
    if (resumed && method !== 'GET') throw Refusal.of(404, 'A stream is resumed with GET.');
    if (method === 'POST') return post(request, user, context);

    const setCost = reads.spend(user.id, context.clock);
    const id = resumed ? unescape(resumed) : new URL(url).searchParams.get('id');
    checkOptions(resumed ? 'The path' : 'The query', querySchema, { id }, Refusal);
    const thread = threadId(user.id, id as string);
    if (resumed) return stream(user, context, () => findUnderWay(thread, context));
    if (method === 'GET') return load(request, thread, context, (chars) => setCost(Math.ceil(chars / CHARS_PER_READ)));
    // A cancellation is kept on record, so one with nothing to cancel is not made.
    const isIdle = (await context.status(thread)).state === 'idle';
    return Response.json({ cancelled: isIdle ? 0 : await context.cancel(thread, user.id) });
  }

  return (request: Request, user: User, context: ServeContext): Promise<Response> =>
    route(request, user, context).catch((error: unknown) => {
      if (error instanceof Refusal) return error.toResponse();
      if (error instanceof ValidationError) return new Response(error.message, { status: 400 });
      return new Response('The chat could not be read. Try again shortly.', { status: 503 });
    });
}
