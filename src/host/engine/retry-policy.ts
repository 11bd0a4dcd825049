import { InvalidAgentDefinitionError, ValidationError } from '../../core/errors.js';

const FIRST_DELAY_MS = 1000;
const MAX_BACKOFF_MS = 5 * 60 * 1000;

/** The fields by which a failed send, a model's provider or agent code can steer a retry. */
interface RetryHints {
  retryable?: unknown;
  retryAfterMs?: unknown;
  isRetryable?: unknown;
  responseHeaders?: Record<string, string>;
}

/** How long to wait after a run's nth failure, or nothing if another try would fail the same way. */
export function retryDelayMs(error: unknown, failures: number): number | undefined {
  const hints = Object(error) as RetryHints;
  const permanent = error instanceof ValidationError || error instanceof InvalidAgentDefinitionError;
  if (permanent || hints.retryable === false || hints.isRetryable === false) return undefined;

  const askedMs = Number(hints.retryAfterMs ?? Number(hints.responseHeaders?.['retry-after']) * 1000);
  const backoffMs = Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), MAX_BACKOFF_MS);
  return Number.isSafeInteger(Math.ceil(askedMs)) ? Math.max(Math.ceil(askedMs), backoffMs) : backoffMs;
}
