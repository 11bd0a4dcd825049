import compose from 'koa-compose';
import { InvalidAgentDefinitionError } from '../core/errors.js';
import type { ChannelMessage } from '../core/outgoing.js';
import { runGroup } from './group.js';
import { LooseEnds } from './loose-ends.js';
import type { OutboundContext } from './outbound-context.js';
import type { Middleware, Slot } from './stack.js';

/** An outbound context as the steps share it: each gets a `send` of its own. */
export type SharedOutboundContext = Omit<OutboundContext, 'send'>;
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
    const group = (slots: Slot<OutboundContext>[], afterGroup: () => Promise<void>) =>
      composeOutbound(slots, (leaving) => (leaving === ctx ? afterGroup() : runRest(leaving)))(ctx);
    // A view, not an assignment: a later step may be running while this one sends.
    const view = new Proxy(ctx, {
      get: (_, key) => (key === 'send' ? send : key === runGroup ? group : Reflect.get(ctx, key)),
    });

    try {
      await step(view as OutboundContext, () => start('next()', next));
    } finally {
      returned = true;
      await started.settle();
    }
  };
}
