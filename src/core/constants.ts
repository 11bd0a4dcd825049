/** A channel's name unless it is given another. */
export const CHAT_CHANNEL_NAME = 'chat';
/** The longest text of one send, in UTF-16 code units. A platform may allow less. */
export const CHAT_TEXT_MAX_CHARS = 4096;
/** How long one send may take. */
export const CHAT_TIMEOUT_MS = 30_000;
/** The largest webhook body. */
export const CHAT_BODY_LIMIT_BYTES = 1_048_576;
/** How long a webhook's answer waits for its messages to be stored. */
export const CHAT_WEBHOOK_TIMEOUT_MS = 30_000;
/** How long `stop` waits for work in flight. */
export const CHAT_STOP_TIMEOUT_MS = 30_000;

export const CHAT_REQUEST_ERROR_CODE = 'chat_request';
export const CHAT_INTAKE_FAILED_ERROR_CODE = 'chat_intake_failed';
export const CHAT_STOP_TIMEOUT_ERROR_CODE = 'chat_stop_timeout';

/** The events of a subscription that names none. */
export const DEFAULT_CHAT_EVENTS = Object.freeze(['direct', 'mention'] as const);
