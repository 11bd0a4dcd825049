import { InvalidAgentDefinitionError, ValidationError } from '../../core/errors.js';
import { checkOptions } from '../../core/options.js';
import type { Extras } from '../../core/outgoing.js';
import { type IChatPlatform, platformSchema } from '../../core/platform.js';
import type { OutboundMiddleware } from '../../pipeline/outbound-context.js';
import { toPlainText } from '../../text/plain.js';
import { checkLimit } from './text-limit.js';

/** Sets `ctx.post`, to the platform's own post or else the adapter's. Later edits of `ctx.text` are not sent. */
export function prepare(platform?: IChatPlatform): OutboundMiddleware {
  checkOptions('prepare', platformSchema.optional(), platform);

  return async function prepare(ctx, next) {
    const { text } = ctx;
    if (typeof text !== 'string') {
      throw new InvalidAgentDefinitionError('Step "prepare" found no ctx.text. Put "render" before it, or set one.');
    }
    // A step may have added to the text since render.
    checkLimit(ctx, text);
    if (platform?.prepare) {
      if (ctx.partial) return;
      checkTextOnly(ctx.message);
      ctx.post = await platform.prepare({ ...ctx.target, text: toPlainText(text, ctx.message), key: ctx.message.key });
    } else ctx.post = ctx.adapterPost(text);
    await next();
  };
}

/** Refuses files and buttons, which `platform.prepare` would drop in silence. */
export function checkTextOnly({ files = [], buttons = [] }: Extras): void {
  const dropped = files.length > 0 ? 'files' : buttons.some((button) => 'id' in button) && 'buttons other than links';
  if (dropped)
    throw new ValidationError(`platform.prepare takes only text, so it cannot send ${dropped}; nothing was sent.`);
}
