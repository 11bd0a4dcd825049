import { InvalidAgentDefinitionError } from '../../core/errors.js';
import { checkOptions } from '../../core/options.js';
import { type IChatPlatform, platformSchema } from '../../core/platform.js';
import type { OutboundMiddleware } from '../../pipeline/outbound-context.js';
import { toPlainText } from '../../text/plain.js';
import { checkLimit } from './text-limit.js';
import { checkTextOnly } from './text-only.js';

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
