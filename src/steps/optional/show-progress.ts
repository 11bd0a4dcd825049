import { z } from 'zod';
import { checkOptions, type ExecutionContext, type ExecutionMiddleware, type ToolCall } from '../public.js';

const MOST_LINES = 10;
const LABEL_MAX_CHARS = 80;

interface ProgressOptions {
  /** How long a run's tools may take, together, before the message is posted. Default 3 s. */
  afterMs?: number;
  /** A call's line, as plain text. Default, and for `undefined`: the tool's `title`, or else its name. */
  label?: (call: ToolCall) => string | undefined;
}

const optionsSchema = z.strictObject({
  afterMs: z.int().min(0).max(3_600_000).optional(),
  label: z.custom((value) => typeof value === 'function', 'expected a function').optional(),
});

/**
 * Lists a slow run's latest tool calls in one message, which is deleted when the run ends or waits.
 *
 * @example engine.execution.use(showProgress());
 */
export function showProgress(options: ProgressOptions = {}): ExecutionMiddleware {
  checkOptions('showProgress', optionsSchema, options);
  const { afterMs = 3000, label } = options;

  return function showProgress(ctx, next) {
    let [ended, leftMs, isShown] = [[] as string[], afterMs, false];
    ctx.aroundTool(async (call, next) => {
      const [text, began] = [labelOf(ctx, call, label), ctx.clock.now()];
      const cancel = ctx.clock.setTimeout(
        () => {
          isShown = true;
          ctx.showTemporary([...ended, `⏳ ${text}`].slice(-MOST_LINES).join('\n'));
        },
        Math.max(leftMs, 0),
      );
      await next().finally(cancel);
      leftMs -= ctx.clock.now() - began;
      if (call.outcome) ended = [...ended, `${call.outcome === 'done' ? '✓' : '✗'} ${text}`].slice(-MOST_LINES);
      if (isShown) ctx.showTemporary(ended.join('\n'));
    });
    return next();
  };
}

function labelOf(ctx: ExecutionContext, call: ToolCall, label: ProgressOptions['label']): string {
  try {
    return oneLine(label?.(call)) || oneLine(call.title) || call.name;
  } catch (cause) {
    ctx.report(new Error('showProgress: "label" failed, so the name of the tool is shown.', { cause }));
    return call.name;
  }
}

function oneLine(text = ''): string {
  const chars = Array.from(
    text
      .trim()
      .slice(0, 4 * LABEL_MAX_CHARS)
      .replace(/\s+/g, ' '),
  );
  return chars.length > LABEL_MAX_CHARS ? `${chars.slice(0, LABEL_MAX_CHARS - 1).join('')}…` : chars.join('');
}
