import { z } from 'zod';
import {
  CHAT_REQUEST_ERROR_CODE,
  ChatError,
  checkOptions,
  type ExecutionContext,
  type IntakeContext,
  type Middleware,
  type OutboundContext,
} from '../public.js';

type AnyContext = IntakeContext | ExecutionContext | OutboundContext;
type Level = 'info' | 'warn' | 'error';
type Fields = Record<string, string | number | undefined>;

interface LoggerOptions {
  /** A pino-style logger. Default: the console. */
  log?: Record<Level, (fields: Fields, message: string) => unknown>;
  /** Adds the ids of the thread, the message and its author. */
  ids?: boolean;
  /** Adds the message's text. */
  text?: boolean;
}

/** One line of the log. `ids` and `text` are private, and logged only on request. */
interface Entry {
  channel?: string;
  adapter: string;
  outcome: string;
  details: Fields;
  ids: Fields;
  text: string;
}

const optionsSchema = z.strictObject({
  log: z.object({ info: z.function(), warn: z.function(), error: z.function() }).optional(),
  ids: z.boolean().optional(),
  text: z.boolean().optional(),
});

/**
 * Logs one line for each message, attempt or send, with no text or ids unless asked.
 *
 * @example channel.intake.use(logger());
 * @example engine.execution.use(logger());
 * @example channel.outbound.use(logger({ log: pino() }));
 */
export function logger(options: LoggerOptions = {}): Middleware<AnyContext> {
  checkOptions('logger', optionsSchema, options);

  return async function logger(ctx, next) {
    const startedAt = ctx.clock.now();
    let failure: { error: unknown } | undefined;
    try {
      await next();
    } catch (error) {
      failure = { error };
    }
    // Not awaited, so a slow or broken log changes nothing for the message.
    write(ctx, failure, ctx.clock.now() - startedAt, options).catch((cause: unknown) =>
      ctx.report(new ChatError(CHAT_REQUEST_ERROR_CODE, 'Step "logger" could not write its line.', { cause })),
    );
    if (failure) throw failure.error;
  };
}

async function write(
  ctx: AnyContext,
  failure: { error: unknown } | undefined,
  durationMs: number,
  options: LoggerOptions,
): Promise<unknown> {
  const entry = describe(ctx);
  const retried = failure && ctx.stack === 'execution' && ctx.willRetry(failure.error);
  const outcome = retried ? 'retrying' : failure ? 'failed' : entry.outcome;
  const fields = Object.entries({
    channel: entry.channel,
    adapter: entry.adapter,
    outcome,
    ...entry.details,
    ...(failure && describeError(failure.error)),
    durationMs,
    ...(options.ids && entry.ids),
    ...(options.text && { text: entry.text }),
  }).filter(([, value]) => value !== undefined);

  const level = outcome === 'failed' ? 'error' : outcome === 'refused' || retried ? 'warn' : 'info';
  const heading = `chatlane ${ctx.stack}`;
  const { log = console } = options;
  // The console would spread an object over several lines.
  if (log === console) {
    return console[level]([heading, ...fields.map(([name, value]) => `${name}=${quote(value)}`)].join(' '));
  }
  const safe = fields.map(([name, value]) => [name, typeof value === 'number' ? value : escapeControls(`${value}`)]);
  return log[level](Object.fromEntries(safe) as Fields, heading);
}

function describe(ctx: AnyContext): Entry {
  if (ctx.stack === 'intake') return describeMessage(ctx);
  return ctx.stack === 'execution' ? describeAttempt(ctx) : describeSend(ctx);
}

function describeMessage({ incoming: { adapter, event, threadId, message }, outcome, channel }: IntakeContext): Entry {
  return {
    channel: channel.name,
    adapter,
    outcome: outcome?.status ?? 'none',
    details: {
      event,
      ...(outcome?.status === 'skipped'
        ? { reason: outcome.reason }
        : { runs: outcome?.runs?.length, runId: outcome?.runs?.map(({ runId }) => runId).join() || undefined }),
      ...(outcome && 'error' in outcome && describeError(outcome.error)),
    },
    ids: { threadId, messageId: message.id, authorId: message.author.userId },
    text: message.text,
  };
}

function describeAttempt({ input, agent, runId, attempt, halted, skipped, usage }: ExecutionContext): Entry {
  const { adapter, threadId, message } = input;
  return {
    adapter,
    outcome: halted ?? (skipped === undefined ? 'done' : 'skipped'),
    details: { agent, runId, attempt, reason: skipped, tokens: usage?.totalTokens },
    ids: { threadId, messageId: message.id, authorId: message.author.id },
    text: message.text,
  };
}

function describeSend({ channel, target, message: { kind, key, body }, runId }: OutboundContext): Entry {
  return {
    channel: channel.name,
    adapter: target.adapter,
    outcome: 'sent',
    details: { kind, runId },
    ids: { threadId: target.threadId, key },
    text: body,
  };
}

/** An error's message may quote the chat or a token, so only its kind is logged. */
function describeError(error: unknown): Fields {
  if (error instanceof ChatError) return { error: error.code, retryAfterMs: error.retryAfterMs };
  return { error: error instanceof Error ? error.name : typeof error };
}

function quote(value: unknown): string {
  const text = String(value);
  return /^[\w.:-]+$/.test(text) ? text : escapeControls(JSON.stringify(text));
}

/** Spells out whatever can end a line, steer a terminal or reverse the text after it. */
function escapeControls(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
