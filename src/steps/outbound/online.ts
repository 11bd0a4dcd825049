import { notSent } from '../../core/errors.js';
import { checkOptions } from '../../core/options.js';
import { type IChatPlatform, platformSchema } from '../../core/platform.js';
import type { OutboundMiddleware } from '../../pipeline/outbound-context.js';

/** Fails a send while the channel is stopping or the platform is offline. */
export function online(platform?: IChatPlatform): OutboundMiddleware {
  checkOptions('online', platformSchema.optional(), platform);

  return async function online(ctx, next) {
    if (ctx.stopping.aborted) throw notSent(`Channel "${ctx.channel.name}" is stopping`);
    if (platform?.online && !(await platform.online())) throw notSent(`Adapter "${ctx.target.adapter}" is offline`);
    await next();
  };
}
