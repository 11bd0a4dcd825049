import type { ChatIncoming, Json } from '../../core/messages.js';
import { checkOptions, functionSchema } from '../../core/options.js';
import type { IntakeMiddleware } from '../../pipeline/intake-context.js';

export type InvokerResolver = (incoming: ChatIncoming) => Json | undefined | Promise<Json | undefined>;

/** Sets `ctx.invoker`, on whose behalf the runs act. With no resolver it changes nothing. */
export function resolveInvoker(resolver?: InvokerResolver): IntakeMiddleware {
  checkOptions('resolveInvoker', functionSchema.optional(), resolver);
  return function resolveInvoker(ctx, next) {
    if (!resolver) return next();
    return Promise.resolve(resolver(ctx.incoming)).then((invoker) => {
      ctx.invoker = invoker;
      return next();
    });
  };
}
