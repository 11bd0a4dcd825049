import compose from 'koa-compose';
import { InvalidAgentDefinitionError } from '../core/errors.js';
import type { ChannelMessage, Extras } from '../core/outgoing.js';
import type { ChatPlatformPost } from '../core/platform.js';
import { checkNext } from './foreign-group.js';
import { runGroup } from './group.js';
import { LooseEnds } from './loose-ends.js';
import type { OutboundContext } from './outbound-context.js';
import type { Middleware, Slot } from './stack.js';

/** An outbound context as the steps share it: each gets a `send` of its own, and posts for the message it has. */
export type SharedOutboundContext = Omit<OutboundContext, 'send' | 'adapterPost'> & {
  adapterPost(text: string, message: ChannelMessage): ChatPlatformPost;
};
export type RunOutbound = (ctx: SharedOutboundContext) => Promise<void>;

/** Composes outbound steps so that the result waits for, and fails with, all that they started. */
export function composeOutbound(slots: Slot<OutboundContext>[], ...tail: RunOutbound[]): RunOutbound {
  const steps: Middleware<SharedOutboundContext>[] = [
    ...slots.map((slot, index) => underOutboundRules(slot, (ctx) => compose(steps.slice(index + 1))(ctx))),
    ...tail,
  ];
  return compose(steps);
}

function underOutboundRules({ name, step }: Slot<OutboundContext>, runRest: RunOutbound) {
  return async (ctx: SharedOutboundContext, next: () => Promise<void>): Promise<void> => {
    const started = new LooseEnds();
    let returned = false;

    const start = (call: string, work: () => Promise<void>) => {
      if (!returned) return started.watch(work());
      const problem = `Outbound step "${name}" called ${call} after it had returned, which does nothing. Await it.`;
      ctx.report(new InvalidAgentDefinitionError(problem));
      return Promise.resolve();
    };
    const send = (message: ChannelMessage) =>
      start('send()', () => runRest({ ...ctx, message, text: undefined, post: undefined, state: { ...ctx.state } }));
    const goOn = () => start('next()', next);
    const check = (given: unknown) => {
      if (given !== goOn) ctx.report(passedBy(name));
    };
    const group = (slots: Slot<OutboundContext>[], afterGroup: () => Promise<void>) =>
      composeOutbound(slots, (leaving) => {
        if (leaving === ctx) return afterGroup();
        check(afterGroup);
        return runRest(leaving);
      })(ctx);
    // A view, not an assignment: a later step may be running while this one sends.
    const view = new Proxy(ctx, {
      get(_, key) {
        if (key === 'send') return send;
        if (key === 'fits') return (text: string, like: Extras = ctx.message) => ctx.fits(text, like);
        if (key === 'adapterPost') return (text: string) => ctx.adapterPost(text, ctx.message);
        return key === runGroup ? group : key === checkNext ? check : Reflect.get(ctx, key);
      },
    });

    try {
      await step(view as OutboundContext, goOn);
    } finally {
      returned = true;
      if (started.remain) await started.settle();
    }
  };
}

function passedBy(name: string): Error {
  return new InvalidAgentDefinitionError(
    `Outbound step "${name}" groups steps in a way of its own, so what one of them sends passes the rest of that group by. Group them with chatlane's compose().`,
  );
}
