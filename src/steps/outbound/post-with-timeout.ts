import { z } from 'zod';
import { forwardAbort, LazyAbort, type SignalLike } from '../../core/abort.js';
import { CHAT_TIMEOUT_MS } from '../../core/constants.js';
import { ChatError, InvalidAgentDefinitionError, notSent, requestError } from '../../core/errors.js';
import { checkOptions, timeoutSchema } from '../../core/options.js';
import type { AdapterPost } from '../../core/platform.js';
import type { OutboundContext, OutboundMiddleware } from '../../pipeline/outbound-context.js';
import { sendFailure } from './send-failure.js';

/** On the signal of a post under way: stops its timeout, and returns a function that begins it anew. */
const pauseTimeout = Symbol('pauseTimeout');
type PostSignal = SignalLike & { [pauseTimeout]?: () => () => void };

/** Keeps a wait of our own, during which nothing is on its way to the platform, from timing a post out. */
export function untimed<T>(signal: PostSignal, waiting: Promise<T>): Promise<T> {
  return waiting.finally(signal[pauseTimeout]?.());
}

/** Calls `ctx.post` once, unless its key was sent before, and waits for it at most `timeoutMs`. */
export function postWithTimeout(options: { timeoutMs?: number } = {}): OutboundMiddleware {
  checkOptions('postWithTimeout', z.strictObject({ timeoutMs: timeoutSchema.optional() }), options);
  const { timeoutMs = CHAT_TIMEOUT_MS } = options;

  return async function postWithTimeout(ctx, next) {
    // Only the default post can edit what it posted, so any other gets just a stream's final text.
    if (ctx.partial && !isDefault(ctx.post)) return;
    if (!(await ctx.sent.has(ctx.message.key))) {
      await post(ctx, timeoutMs);
      await recordSent(ctx);
    }
    await next();
  };
}

function isDefault(post: unknown): post is AdapterPost {
  return typeof post === 'function' && 'isDefault' in post;
}

async function post(ctx: OutboundContext, timeoutMs: number): Promise<void> {
  const { post, lazySignal: sending = ctx.signal } = ctx;
  if (typeof post !== 'function') {
    throw new InvalidAgentDefinitionError('Step "postWithTimeout" found no ctx.post. Step "prepare" must set one.');
  }
  if (sending.aborted) throw notSent('The send was aborted', sending.reason);

  const waiting = new LazyAbort();
  // Any other post may pass its signal to fetch, which needs a real one.
  const signal: PostSignal = isDefault(post) ? waiting : waiting.signal;
  const unlink = forwardAbort(sending, waiting);
  const startTimer = () =>
    ctx.clock.setTimeout(() => waiting.abort(new DOMException('Timed out', 'TimeoutError')), timeoutMs);
  let cancel = startTimer();
  signal[pauseTimeout] = () => {
    cancel();
    return () => {
      if (signal[pauseTimeout]) cancel = startTimer();
    };
  };
  let posting: unknown;
  try {
    await new Promise<unknown>((resolve, reject) => {
      waiting.addEventListener('abort', () => resolve(undefined));
      posting = post(signal as AbortSignal);
      Promise.resolve(posting).then(resolve, reject);
    });
  } catch (error) {
    throw sendFailure(ctx, error);
  } finally {
    signal[pauseTimeout] = undefined;
    cancel();
    unlink();
  }
  if (!signal.aborted) return;

  void reportLateOutcome(ctx, posting, signal);
  const ending = sending.aborted ? 'was aborted' : `timed out after ${timeoutMs} ms`;
  throw sendError(ctx, `${ending}; the message may still be delivered`, signal.reason);
}

async function reportLateOutcome(ctx: OutboundContext, posting: unknown, signal: SignalLike) {
  try {
    await posting;
    ctx.report(sendError(ctx, 'completed late, after its sender was told that it failed'));
    await recordSent(ctx);
  } catch (error) {
    // A post that rejects with the signal's reason has cancelled its request, which is no news.
    if (error !== signal.reason) ctx.report(sendError(ctx, 'failed late, after the wait for it had ended', error));
  }
}

/** The message has arrived, so failing the send now would only get it sent twice. */
async function recordSent(ctx: OutboundContext): Promise<void> {
  try {
    await ctx.sent.add(ctx.message.key);
  } catch (error) {
    ctx.report(sendError(ctx, 'arrived but could not be recorded, so a retry may repeat it', error));
  }
}

function sendError({ channel, target }: OutboundContext, ending: string, cause?: unknown): ChatError {
  const message = `Channel "${channel.name}", adapter "${target.adapter}": a send ${ending}.`;
  return requestError(message, { cause, retryable: true, mayBeDelivered: true });
}
