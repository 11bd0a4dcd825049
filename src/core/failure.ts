import { InvalidAgentDefinitionError, ValidationError } from './errors.js';

/**
 * What an error means for another try.
 * An `outage` is waited out, an `ordinary` failure costs an attempt, and a `final` one is not retried.
 */
export interface Failure {
  kind: 'outage' | 'ordinary' | 'final';
  /** The HTTP status of the error, or of what caused it. */
  status?: number;
  /** The wait that was asked for. */
  retryAfterMs?: number;
}

/** What a platform's own error format says about a failed send. */
export interface PlatformFailure {
  /** The HTTP status that the platform's code stands for. */
  status?: number;
  /** The platform calls the failure temporary, whatever its status. */
  temporary?: boolean;
  /** The chat takes no message at all, as after an opt-out. So no apology is sent there. */
  closed?: boolean;
  /** The platform's own name or number for it. */
  code?: string | number;
  retryAfterMs?: number;
  /** The response's headers, if the error has them where `readFailure` does not look. */
  headers?: Record<string, string | undefined>;
  /** Replaces the advice that goes with the status. */
  advice?: string;
}

/** The store was away, or the engine stopped. That never costs a run an attempt. */
export class Interruption extends Error {
  override readonly name = 'Interruption';
}

/** The fields that the errors of adapters, providers, HTTP clients and agent code may have. */
interface Hints {
  name?: unknown;
  outage?: unknown;
  retryable?: unknown;
  isRetryable?: unknown;
  retryAfterMs?: unknown;
  /** In seconds. */
  retryAfter?: unknown;
  status?: unknown;
  statusCode?: unknown;
  code?: unknown;
  syscall?: unknown;
  headers?: unknown;
  responseHeaders?: unknown;
  response?: { status?: unknown; headers?: unknown };
  cause?: unknown;
  original?: unknown;
  originalError?: unknown;
}

const OUTAGE_STATUSES = new Set<unknown>([429, 502, 503, 529]);
/** All adapters' errors use these codes. `instanceof` would not work, since each has its own copy of the classes. */
const STATUS_BY_CODE = new Map<unknown, number>([
  ['VALIDATION_ERROR', 400],
  ['AUTH_FAILED', 401],
  ['PERMISSION_DENIED', 403],
  ['NOT_FOUND', 404],
  ['RATE_LIMITED', 429],
]);
/** Node's codes for failures that come before the first byte of a request: of the network, then of a certificate. */
const NO_CONNECTION = new Set<unknown>(
  `ECONNREFUSED ENOTFOUND EAI_AGAIN UND_ERR_CONNECT_TIMEOUT
   CERT_HAS_EXPIRED CERT_NOT_YET_VALID CERT_REVOKED CERT_REJECTED CERT_UNTRUSTED CERT_SIGNATURE_FAILURE CERT_CHAIN_TOO_LONG
   DEPTH_ZERO_SELF_SIGNED_CERT SELF_SIGNED_CERT_IN_CHAIN UNABLE_TO_GET_ISSUER_CERT UNABLE_TO_GET_ISSUER_CERT_LOCALLY
   UNABLE_TO_DECRYPT_CERT_SIGNATURE UNABLE_TO_VERIFY_LEAF_SIGNATURE ERROR_IN_CERT_NOT_BEFORE_FIELD
   ERROR_IN_CERT_NOT_AFTER_FIELD ERR_TLS_CERT_ALTNAME_INVALID ERR_TLS_CERT_ALTNAME_FORMAT`.split(/\s+/),
);
/** The AI SDK's errors for a provider that lacks its key or another setting. */
const NO_API_KEY = new Set<unknown>(['AI_LoadAPIKeyError', 'AI_LoadSettingError', 'GatewayAuthenticationError']);
const CAUSES_READ = 7;

/** Reads an error of a platform, a model or a store as the engine does. `now` is for a `retry-after` that is a date. */
export function readFailure(error: unknown, now = Date.now()): Failure {
  const chain = causesOf(error);
  const [top = {}] = chain;
  const status = chain.map(ownStatus).find((status) => status !== undefined);
  const wrong = error instanceof ValidationError || error instanceof InvalidAgentDefinitionError;
  if (wrong || top.retryable === false || top.isRetryable === false || NO_API_KEY.has(top.name))
    return { kind: 'final', status };

  const outage = error instanceof Interruption || chain.some(isOutage);
  return { kind: outage ? 'outage' : 'ordinary', status, retryAfterMs: askedDelayMs(error, now) };
}

/** The wait that an error, or what caused it, asks for. */
function askedDelayMs(error: unknown, now: number): number | undefined {
  for (const hints of causesOf(error)) {
    const headers = Object(hints.responseHeaders ?? hints.headers ?? hints.response?.headers) as object;
    const after = header(headers, 'retry-after');
    const asked = [hints.retryAfterMs, header(headers, 'retry-after-ms')].map((ms) => Number(ms ?? Number.NaN));
    if (typeof hints.retryAfter === 'number') asked.push(hints.retryAfter * 1000);
    if (after) asked.push(Number(after) * 1000, Date.parse(after) - now);
    const ms = asked.map(Math.ceil).find(Number.isSafeInteger);
    if (ms !== undefined) return Math.max(0, ms);
  }
  return undefined;
}

export function neverConnected(error: unknown): boolean {
  return causesOf(error).some(lacksConnection);
}

function isOutage(hints: Hints): boolean {
  const marked = hints.outage === true || hints.isRetryable === true;
  const limited = hints.code === 'chat_request' && hints.outage !== false && hints.retryAfterMs !== undefined;
  return marked || limited || OUTAGE_STATUSES.has(ownStatus(hints)) || lacksConnection(hints);
}

function lacksConnection({ syscall, code }: Hints): boolean {
  return syscall === 'connect' || NO_CONNECTION.has(code);
}

function ownStatus({ code, status, statusCode, response }: Hints): number | undefined {
  return [STATUS_BY_CODE.get(code), status, statusCode, response?.status].find((value) => typeof value === 'number');
}

function header(headers: object, name: string): string | undefined {
  const entries = Symbol.iterator in headers ? [...(headers as Headers)] : Object.entries(headers);
  const value: unknown = entries.find(([key]) => key.toLowerCase() === name)?.[1];
  return typeof value === 'string' || typeof value === 'number' ? String(value).trim() || undefined : undefined;
}

/** Each HTTP client has its own name for the error underneath. */
function causesOf(error: unknown): Hints[] {
  const chain: Hints[] = [];
  for (let link = error; link && typeof link === 'object' && chain.length < CAUSES_READ; ) {
    const hints = link as Hints;
    chain.push(hints);
    link = hints.originalError ?? hints.original ?? hints.cause;
  }
  return chain;
}

/** Whether the platform would refuse the same call again. */
export function isFinalRefusal({ status = 0, temporary }: PlatformFailure): boolean {
  return status >= 400 && status < 500 && status !== 408 && status !== 429 && !temporary;
}
