import {
  type CHAT_INTAKE_FAILED_ERROR_CODE,
  CHAT_REQUEST_ERROR_CODE,
  type CHAT_STOP_TIMEOUT_ERROR_CODE,
} from './constants.js';

export type ChatErrorCode =
  typeof CHAT_REQUEST_ERROR_CODE | typeof CHAT_INTAKE_FAILED_ERROR_CODE | typeof CHAT_STOP_TIMEOUT_ERROR_CODE;

/** What the caller of a failed send needs in order to decide on another try. */
export interface SendFailure {
  /** Whether the same send can succeed later. */
  retryable: boolean;
  /** The platform is away or busy for now, so the engine waits and spends no attempt. */
  outage?: boolean;
  /** The wait that the platform asked for. */
  retryAfterMs?: number;
  /** Whether the message may have arrived all the same, so that a retry could show it twice. */
  mayBeDelivered: boolean;
}

/** A send, an intake or a stop that failed. Its message holds no chat text, id or secret; its `cause` may. */
export class ChatError extends Error {
  override readonly name = 'ChatError';
  readonly code: ChatErrorCode;
  declare readonly retryable?: boolean;
  declare readonly outage?: boolean;
  declare readonly retryAfterMs?: number;
  declare readonly mayBeDelivered?: boolean;

  constructor(code: ChatErrorCode, message: string, options: { cause?: unknown } & Partial<SendFailure> = {}) {
    const { cause, ...failure } = options;
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    Object.assign(this, failure);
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

/** A send that stopped before anything went out, and can be tried again. */
export function notSent(reason: string, cause?: unknown): ChatError {
  return new ChatError(CHAT_REQUEST_ERROR_CODE, `${reason}; nothing was sent.`, {
    cause,
    retryable: true,
    outage: true,
    mayBeDelivered: false,
  });
}

/** For `catch`, where a `ValidationError` only means that there is no result. */
export function unlessInvalid(error: unknown): undefined {
  if (error instanceof ValidationError) return undefined;
  throw error;
}

export function toError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error('A value that is no Error was thrown.', { cause: thrown });
}
