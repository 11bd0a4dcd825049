import { isSpanContextValid, type SpanContext } from '@opentelemetry/api';

// Not the global propagator: there may be none, and the process that reads a run may have another.
const TRACEPARENT = /^00-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})$/;

/** A span as a W3C `traceparent`. Without an SDK there is none. */
export function toTraceparent(span: SpanContext): string | undefined {
  const flags = span.traceFlags.toString(16).padStart(2, '0');
  return isSpanContextValid(span) ? `00-${span.traceId}-${span.spanId}-${flags}` : undefined;
}

export function fromTraceparent(stored: unknown): SpanContext | undefined {
  const [, traceId = '', spanId = '', flags = ''] = (typeof stored === 'string' && TRACEPARENT.exec(stored)) || [];
  const span = { traceId, spanId, traceFlags: Number.parseInt(flags, 16), isRemote: true };
  return isSpanContextValid(span) ? span : undefined;
}
