import { SpanStatusCode, type Tracer } from '@opentelemetry/api';
import type { IntakeMiddleware, OutboundMiddleware } from 'chatlane';

/** One span for each incoming message. Add it with `channel.intake.use`. */
export function traceIntake(tracer: Tracer): IntakeMiddleware {
  return function traceIntake(ctx, next) {
    const attributes = { 'chat.channel': ctx.channel.name, 'chat.adapter': ctx.incoming.adapter };
    return tracer.startActiveSpan('chat intake', { attributes }, async (span) => {
      await next();
      span.setAttributes({ 'chat.outcome': ctx.outcome?.status });
      if (ctx.outcome?.status === 'failed') span.setStatus({ code: SpanStatusCode.ERROR });
      span.end();
    });
  };
}

/** One span for each send. Add it with `channel.outbound.use`. */
export function traceOutbound(tracer: Tracer): OutboundMiddleware {
  return function traceOutbound(ctx, next) {
    const attributes = { 'chat.channel': ctx.channel.name, 'chat.adapter': ctx.target.adapter };
    return tracer.startActiveSpan('chat send', { attributes }, async (span) => {
      try {
        await next();
      } catch (error) {
        // Not recordException: an error's message may quote the chat.
        span.setStatus({ code: SpanStatusCode.ERROR });
        throw error;
      } finally {
        span.end();
      }
    });
  };
}
