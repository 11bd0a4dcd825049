import type { Refusal } from './outbound.js';

/** The errors of all adapters share these codes, and each has its own copy of their classes. */
const STATUS_BY_CODE = new Map([
  ['VALIDATION_ERROR', 400],
  ['AUTH_FAILED', 401],
  ['PERMISSION_DENIED', 403],
  ['NOT_FOUND', 404],
  ['RATE_LIMITED', 429],
]);

export interface AdapterError {
  code?: string;
  message?: string;
  status?: number;
  /** In seconds. */
  retryAfter?: number;
  originalError?: AdapterError;
}

export function readAdapterError({ code = '', status, retryAfter, originalError }: AdapterError): Refusal {
  return { status: STATUS_BY_CODE.get(code) ?? status ?? originalError?.status, retryAfterMs: toMs(retryAfter) };
}

export function toMs(seconds: unknown): number | undefined {
  const ms = Math.ceil(Number(seconds) * 1000);
  return Number.isFinite(ms) ? Math.max(0, ms) : undefined;
}
