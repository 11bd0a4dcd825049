import type { ChatChannel } from 'chatlane';

/** Logs one line per message and one per send. */
export function addLogging(channel: ChatChannel, log: (line: string) => void = console.log): void {
  // In intake, next() never throws and always leaves an outcome.
  channel.intake.use(async function logMessage(ctx, next) {
    const start = ctx.clock.now();
    await next();
    log(`in ${ctx.incoming.adapter} ${ctx.outcome?.status} ${ctx.clock.now() - start} ms`);
  });

  // In outbound, errors travel up to the sender.
  channel.outbound.use(async function logSend(ctx, next) {
    try {
      await next();
      log(`out ${ctx.target.adapter} sent`);
    } catch (error) {
      log(`out ${ctx.target.adapter} failed`);
      throw error;
    }
  });
}
