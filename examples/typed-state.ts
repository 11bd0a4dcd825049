import type { IntakeMiddleware } from 'chatlane';

type Plan = 'free' | 'paid';

declare module 'chatlane' {
  // Optional, since the state is empty until a step fills it.
  interface IntakeState {
    plan?: Plan;
  }
}

/** Looks the sender's plan up once, for the steps after it. */
export function loadPlan(planOf: (userId: string) => Promise<Plan>): IntakeMiddleware {
  return async function loadPlan(ctx, next) {
    ctx.state.plan = await planOf(ctx.payload.message.author.id);
    await next();
  };
}

/** Keeps group chats for paying users. */
export function groupsArePaid(): IntakeMiddleware {
  return async function groupsArePaid(ctx, next) {
    if (ctx.payload.event === 'direct' || ctx.state.plan === 'paid') await next();
  };
}
