import type { IntakeMiddleware } from 'chatlane';
import { type RateLimiterAbstract, RateLimiterRes } from 'rate-limiter-flexible';

const REMEMBERED_MESSAGES = 10_000;

/** Skips a sender's messages beyond the limiter's points. Add it with `channel.intake.after('allowMessage', …)`. */
export function limitSenders(limiter: RateLimiterAbstract): IntakeMiddleware {
  // A redelivery gets the first delivery's verdict, even while that is still being decided.
  const verdicts = new Map<string, Promise<boolean>>();

  async function count(sender: string, id: string): Promise<boolean> {
    try {
      await limiter.consume(sender);
      return true;
    } catch (error) {
      if (error instanceof RateLimiterRes) return false;
      // The limiter's store is down. The throw asks for a redelivery, which is counted anew.
      verdicts.delete(id);
      throw error;
    }
  }

  return async function limitSenders(ctx, next) {
    const { adapter, threadId, message } = ctx.incoming;
    const sender = JSON.stringify([adapter, message.author.userId]);
    const id = JSON.stringify([sender, threadId, message.id]);
    if (!verdicts.has(id)) verdicts.set(id, count(sender, id));
    if (verdicts.size > REMEMBERED_MESSAGES) verdicts.delete(verdicts.keys().next().value!);

    if (await verdicts.get(id)) await next();
    else ctx.outcome = { status: 'skipped', reason: 'too many messages' };
  };
}
