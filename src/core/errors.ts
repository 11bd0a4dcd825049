import { CHAT_REQUEST_ERROR_CODE } from './constants.js';

type Code = 'chat_request' | 'chat_intake_failed' | 'chat_stop_timeout';
/** What the caller of a failed send needs in order to decide on another try. */
type SendFailure = Pick<ChatError, 'retryable' | 'outage' | 'retryAfterMs' | 'mayBeDelivered' | 'closedThreadId'>;

/** A send, an intake or a stop that failed. Its message holds no chat text, id or secret; its `cause` may. */
export class ChatError extends Error {
  override readonly name = 'ChatError';
  readonly code: Code;
  /** Whether the same send can succeed later. */
  declare readonly retryable?: boolean;
  /** The platform is away or busy for now, so the engine waits and spends no attempt. */
  declare readonly outage?: boolean;
  /** The wait that the platform asked for. */
  declare readonly retryAfterMs?: number;
  /** Whether the message may have arrived all the same, so that a retry could show it twice. */
  declare readonly mayBeDelivered?: boolean;
  /** The thread that was sent to, if it takes no message at all. */
  declare readonly closedThreadId?: string;

  constructor(code: Code, message: string, options: ErrorOptions & SendFailure = {}) {
    const { cause, closedThreadId, ...failure } = options;
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    Object.assign(this, failure);
    // Not enumerable, so that no log prints it.
    if (closedThreadId) Object.defineProperty(this, 'closedThreadId', { value: closedThreadId });
  }
}

/** Wrong input, which no retry can fix. Thrown in intake, it refuses the message. */
export class ValidationError extends Error {
  override readonly name = 'ValidationError';
  /** Set if a message was refused for its content: it has no text, or a file that cannot be taken. */
  declare readonly unreadable?: boolean;

  constructor(message?: string, options?: ErrorOptions & { unreadable?: boolean }) {
    super(message, options);
    // Not enumerable, like `cause`.
    if (options?.unreadable) Object.defineProperty(this, 'unreadable', { value: true });
  }
}

/** A wrong option or definition, found at construction. */
export class InvalidAgentDefinitionError extends Error {
  override readonly name = 'InvalidAgentDefinitionError';
}

export function requestError(message: string, details?: ErrorOptions & SendFailure): ChatError {
  return new ChatError(CHAT_REQUEST_ERROR_CODE, message, details);
}

/** A send that stopped before anything went out, and can be tried again. */
export function notSent(reason: string, cause?: unknown): ChatError {
  return requestError(`${reason}; nothing was sent.`, { cause, retryable: true, outage: true, mayBeDelivered: false });
}

/** For `catch`, where a `ValidationError` only means that there is no result. */
export function unlessInvalid(error: unknown): undefined {
  if (error instanceof ValidationError) return undefined;
  throw error;
}

export function toError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error('A value that is no Error was thrown.', { cause: thrown });
}

/** Hides the user and the password of each URL in a text, and the values of its query, which may be keys. */
export function withoutCredentials(text: string): string {
  return text.replace(/:\/\/\S+/g, (url) =>
    url.replace(/^:\/\/([^/:]*:.*|[^/]*)@/, '://***@').replace(/([?&#][^?&#=]*=)[^&#]+/g, '$1***'),
  );
}
